// `tenure-c++`. Compiling a source puts its device code, as bitcode, in a section of the object.
// Linking joins the bitcode that the host's linker took, builds it, and adds one fat binary.
#pragma once

#include <span>

namespace tenure::compiler {

/// Returns the exit status.
int drive(std::span<const char *const> arguments);

} // namespace tenure::compiler
