// How clang is asked for device code, by the runtime and by `tenure-c++`.
#pragma once

#include "tenure/target.h"

#include <vector>

namespace tenure::toolchain {

/// Selects `target`.
std::vector<std::string> targetOptions(const Target &target);
/// The same, for the device pass over a SYCL source.
std::vector<std::string> deviceOptions(const Target &target);
/// Asks for an object file; for NVIDIA, whose assembler is another tool, for PTX.
const char *outputOption(const Target &target);

/// C text that registers `container` as its library loads, and unregisters it as that unloads.
std::string registrationSource(std::string_view container);

} // namespace tenure::toolchain
