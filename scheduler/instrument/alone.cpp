// Outside a search, nothing observes instrumented code.
#include "observer.h"

namespace tenure::scheduler::observer {

void libraryLoaded() {}
void enterFunction(const void * /*returnAddress*/) {}
void leaveFunction() {}
void access(const void * /*site*/, const volatile void * /*address*/, std::size_t /*size*/,
            bool /*writes*/) {}
void beforeAtomic(const void * /*site*/, const volatile void * /*address*/) {}
AtomicValue afterAtomic(const AtomicOperation &operation) { return operation.before; }
void fence(std::memory_order /*order*/) {}
void acquire(const volatile void * /*object*/) {}
void release(const volatile void * /*object*/) {}

} // namespace tenure::scheduler::observer
