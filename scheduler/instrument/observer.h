// What the compiler's callbacks (`callbacks.cpp`) tell. The scheduler's hooks listen to it; in
// `libtenure-instrument.so`, with which a program runs alone, nothing does.
#pragma once

#include "tenure/scheduler/memory.h"

namespace tenure::scheduler::observer {

void libraryLoaded();
void enterFunction(const void *returnAddress);
void leaveFunction();
/// `site` is the callback's return address. A null one leaves `caller.site` as it is.
void access(const void *site, const volatile void *address, std::size_t size, bool writes);
void beforeAtomic(const void *site, const volatile void *address);
/// Returns the value that the operation is to have read.
AtomicValue afterAtomic(const AtomicOperation &operation);
void fence(std::memory_order order);
/// For the annotations with which code describes its own synchronisation.
void acquire(const volatile void *object);
void release(const volatile void *object);

} // namespace tenure::scheduler::observer
