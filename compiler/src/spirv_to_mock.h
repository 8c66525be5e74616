#pragma once

#include "workspace.h"

namespace tenure::compiler {

/// The kernels and globals of a SPIR-V module, as an x86-64 image that the mock runs. Each kernel
/// takes its parameters packed as a struct would have them, and has beside it the table that
/// mockoffload/src/spirv_code.cpp reads. Throws `ToolNotFound` without Khronos' translator.
std::string translateForTheMock(Workspace &workspace, const std::string &spirV);

} // namespace tenure::compiler
