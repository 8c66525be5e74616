// What only kernels on the mock need: marks that `tenure-c++` knows by name, and a scan that suits
// work-items which take turns.
#pragma once

#include "tenure/work_item.h"

#include <cstddef>

/// `tenure-c++` turns each call into a variable in local memory, after inlining what must be.
extern "C" void *tenureLocalMemory(std::size_t size, std::size_t alignment);

#ifdef TENURE_ON_THE_MOCK
extern "C" {
inline const volatile void *tenureMarkElement(const volatile void *element, std::size_t, bool) {
  return element;
}
inline const volatile void *tenureMarkArray(const volatile void *first, std::size_t) {
  return first;
}
inline void tenureMarkAtomic(unsigned, unsigned) {}
}
#define TENURE_MARKED(pointer, mark) static_cast<decltype(pointer)>(const_cast<void *>(mark))
#else
#define TENURE_MARKED(pointer, mark) pointer
#endif

namespace tenure::on_device {

/// Gives `element` back. Unless it is `inside` its accessor's range, an access to it is a mistake.
template <class T> T *markElement(T *element, [[maybe_unused]] bool inside) {
  return TENURE_MARKED(element, tenureMarkElement(element, sizeof(T), inside));
}

/// Gives `first` back. What is derived from it must stay within `count` elements.
template <class T> T *markArray(T *first, [[maybe_unused]] std::size_t count) {
  return TENURE_MARKED(first, tenureMarkArray(first, count * sizeof(T)));
}

/// Gives the order and the scope of the next fence or atomic operation, which x86-64 code loses.
template <class Order, class Scope>
void markAtomic([[maybe_unused]] Order order, [[maybe_unused]] Scope scope) {
#ifdef TENURE_ON_THE_MOCK
  tenureMarkAtomic(static_cast<unsigned>(order), static_cast<unsigned>(scope));
#endif
}

/// The indices of a range that the work-items share out. Where the mock must tell one index from
/// another, it gives them out itself.
inline std::size_t firstIndex() { return globalId(0); }
inline std::size_t nextIndex(std::size_t index) {
  return index + (std::size_t{groupCount(0)} * groupSize(0));
}

#ifdef TENURE_ON_THE_MOCK
/// The combination of the work-items' values up to this one, before it, and of all. After a
/// barrier the mock runs the first work-item first, so that one can do the work for the others.
template <bool WholeGroup, class T, class Operation>
void scanInTurn(T &inclusive, T &exclusive, T &total, const Operation &operation) {
  constexpr std::size_t most = 1024;
  T *const given = static_cast<T *>(tenureLocalMemory(2 * most * sizeof(T), alignof(T)));
  T *const scanned = given + most;
  const unsigned mine = linearLocalId();
  const unsigned first = WholeGroup ? 0 : mine & -fullSubGroupSize();
  const unsigned last = first + (WholeGroup ? linearGroupSize() : subGroupSize()) - 1;
#define TENURE_COPY(to, from)                                                                      \
  __builtin_memcpy(static_cast<void *>(__builtin_addressof(to)),                                   \
                   static_cast<const void *>(__builtin_addressof(from)), sizeof(T))
  TENURE_COPY(given[mine], inclusive);
  WholeGroup ? barrier() : subGroupBarrier();
  if (mine == first) {
    TENURE_COPY(scanned[first], inclusive);
    for (unsigned next = first + 1; next <= last; ++next) {
      TENURE_COPY(exclusive, given[next]);
      inclusive = static_cast<T>(operation(inclusive, exclusive));
      TENURE_COPY(scanned[next], inclusive);
    }
  }
  TENURE_COPY(inclusive, scanned[mine]);
  TENURE_COPY(exclusive, scanned[mine == first ? mine : mine - 1]);
  TENURE_COPY(total, scanned[last]);
#undef TENURE_COPY
}
#endif

} // namespace tenure::on_device

#undef TENURE_MARKED
