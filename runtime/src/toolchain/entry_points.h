#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenure::toolchain {

/// The symbols of the kernels that an ELF or SPIR-V object file from clang defines.
std::vector<std::string> entryPoints(std::string_view object);

} // namespace tenure::toolchain
