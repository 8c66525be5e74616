// What device code cannot use: the host's functions and variables, exceptions, and the heap.
#pragma once

#include <llvm/IR/Module.h>

#include <span>

namespace tenure::compiler {

/// Throws a `SourceError` if `roots` reach such a thing. It names the root, the line of the user's
/// code that is nearest to the use, and the calls that lead there.
void checkUsable(std::span<llvm::GlobalValue *const> roots);

} // namespace tenure::compiler
