#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

namespace tenure::compiler {

using FunctionSet = llvm::SetVector<llvm::Function *>;

/// Those with an instruction that uses `value`, which may be null.
FunctionSet functionsUsing(llvm::Value *value);

/// `functions`, and those that use one of them, however indirectly.
FunctionSet withCallers(FunctionSet functions);

/// Whether it calls one of them, or takes its address.
bool usesAny(llvm::Instruction &instruction, const FunctionSet &functions);

/// Inlines the `wanted` functions into their callers, innermost first, as far as a limit on size
/// allows. Barriers and the marks of sycl/tenure/mock_support.h stay calls. The variables of each
/// caller are then put in registers, again for as long as `simplify` returns true.
void flatten(llvm::Module &module, const FunctionSet &wanted, bool smallOnesToo,
             llvm::function_ref<bool(llvm::Function &)> simplify);

} // namespace tenure::compiler
