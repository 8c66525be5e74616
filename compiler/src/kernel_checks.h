// The instrumentation of kernels for the mock.
//
// It is done before any optimisation, which would drop reads, merge lines, and turn the copy of a
// struct into reads of its padding. ThreadSanitizer's callbacks, which the host's code has, come
// after that, and tell neither an atomic's scope nor the pointer that an address was derived from.
#pragma once

#include "flatten.h"

namespace tenure::compiler {

/// Puts a mark before each access, fence and barrier.
void markAccesses(llvm::Module &module);

/// Removes the marks of accesses that are now seen to be to the work-item's own memory or to a
/// constant. Returns whether there were any.
bool dropPrivateMarks(llvm::Function &function);

/// Whether it has no mark of an atomic operation, a fence or a barrier.
bool hasOnlyPlainAccesses(llvm::Function &function);
FunctionSet functionsWithMarks(llvm::Module &module);

/// Turns the marks that are left into calls of `MockGroup::check`, and lists the device globals.
void callChecker(llvm::Module &module, const FunctionSet &runningRows);

} // namespace tenure::compiler
