// Rewrites of linked device code into what a target has.
#pragma once

#include "tenure/target.h"

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// Gives each call of `tenureLocalMemory` a variable in local memory.
void lowerLocalMemory(llvm::Module &module, const Target &target);

/// Whether <math.h> has a function for doubles of this name that kernels may call.
bool isMathFunction(llvm::StringRef name);

/// Whether `function` is one of the C library's that kernels may call.
bool isBuiltIn(const llvm::Function &function);

/// Points those calls at the target's own functions, and links in what has to be.
void lowerBuiltIns(llvm::Module &module, const Target &target);

/// For SPIR-V: has each kernel ask for the sub-group size that the runtime reports, and return
/// after a failed assert, since SPIR-V has no other way to end a work-item. It also keeps
/// compare-and-exchange from the code generator, which can get it wrong.
void lowerKernelsForSpirV(llvm::Module &module, const Target &target);

/// For NVIDIA: has each kernel take its closure aligned to at most 16 bytes, and copy it if it
/// needs more. `ptxas` would put padding before such a parameter, which a launch cannot know of.
void lowerKernelsForNvidia(llvm::Module &module);

/// Makes a function that has no body stop the kernel.
void defineAsTrap(llvm::Function &function);

/// Throws if the module cannot be read or linked.
std::unique_ptr<llvm::Module> readModule(std::string_view bitcode, llvm::LLVMContext &context);
std::string writeModule(const llvm::Module &module);
void linkInto(llvm::Module &module, std::unique_ptr<llvm::Module> other, unsigned flags = 0);

} // namespace tenure::compiler
