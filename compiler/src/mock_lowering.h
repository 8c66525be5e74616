#pragma once

#include <llvm/IR/Module.h>

namespace tenure::compiler {

/// Gives a linked image for the mock what tenure/mock_code.h describes. A kernel's function may be
/// replaced by another of its name.
void lowerForTheMock(llvm::Module &module, bool instruments);

} // namespace tenure::compiler
