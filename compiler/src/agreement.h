// The host pass and a device pass compile one source apart, and can see different programs. Nothing
// at run time would notice, so they are compared when the source is compiled.
#pragma once

#include "tenure/target.h"

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// Throws a `SourceError` unless each kernel that `host` launches is in `device`, with the same
/// function object in the same layout, and with captures that a device can use. Both modules need
/// full debug information. Notes in `device` where each kernel is defined.
void checkKernelsAgree(const llvm::Module &host, llvm::Module &device, const Target &target);

/// `FILE:LINE` of the kernel's function object. Empty for an object of release 0.1.0.
std::string sourceOf(const llvm::Function &kernel);

/// Of a kernel: the offset of each pointer that it captures, with a comma after it. Objects of
/// release 0.1.0 do not have it.
inline constexpr const char *pointersAttribute = "tenure-pointers";

/// For diagnostics: its name and where it is defined.
std::string describeKernel(const llvm::Function &kernel);

inline bool isKernel(const llvm::Function &function) {
  return function.hasKernelCallingConv() && !function.isDeclaration();
}

} // namespace tenure::compiler
