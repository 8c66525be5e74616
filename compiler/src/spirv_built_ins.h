// The functions by which Khronos' translator names SPIR-V's instructions, on the mock.
#pragma once

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// Rewrites each call of a `__spirv_` function into instructions, or into calls of the C library
/// and of `spirVSupportSource`. Throws `Unsupported`, naming one that it does not know.
void lowerSpirVBuiltIns(llvm::Module &module);

/// Source text for `Toolchain::compile`, with the functions that need the work-item.
extern const std::string_view spirVSupportSource;

} // namespace tenure::compiler
