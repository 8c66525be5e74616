#pragma once

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// LLVM's linker may give one class two types of the same shape, one in a function and one in
/// another source's call of it. Such a call counts as indirect: it is never inlined, and `ptxas`
/// can crash on it. This gives each the type of its function.
void unifyCallTypes(llvm::Module &module);

} // namespace tenure::compiler
