// The `atomic` of SYCL 1.2.1, which accessors of `access_mode::atomic` give.
#pragma once

#include "sycl/tenure/atomic.h"
#include "sycl/tenure/multi_ptr.h"

namespace sycl {

template <class T, access::address_space Space = access::address_space::global_space> class atomic {
  static constexpr memory_order relaxed = memory_order::relaxed;

public:
  template <class U, access::decorated Decorated>
  atomic(multi_ptr<U, Space, Decorated> address) : object_(address.get()) {}

  void store(T value, memory_order order = relaxed) const { ref().store(value, order); }
  T load(memory_order order = relaxed) const { return ref().load(order); }
  bool compare_exchange_strong(T &expected, T desired, memory_order success = relaxed,
                               memory_order failure = relaxed) const {
    return ref().compare_exchange_strong(expected, desired, success, failure);
  }

#define TENURE_UPDATES(X)                                                                          \
  X(exchange)                                                                                      \
  X(fetch_add) X(fetch_sub) X(fetch_and) X(fetch_or) X(fetch_xor) X(fetch_min) X(fetch_max)
#define TENURE_MEMBER(name)                                                                        \
  T name(T operand, memory_order order = relaxed) const { return ref().name(operand, order); }
  TENURE_UPDATES(TENURE_MEMBER) // NOLINT(readability-identifier-naming): SYCL's names.
#undef TENURE_MEMBER

private:
  auto ref() const { return atomic_ref<T, relaxed, memory_scope::device, Space>(*object_); }

  T *object_;
};

#define TENURE_FUNCTION(name)                                                                      \
  template <class T, access::address_space Space>                                                  \
  auto atomic_##name(atomic<T, Space> object, detail::Exactly<T> operand,                          \
                     memory_order order = memory_order::relaxed) {                                 \
    return object.name(operand, order);                                                            \
  }
TENURE_UPDATES(TENURE_FUNCTION)
TENURE_FUNCTION(store)
#undef TENURE_FUNCTION
#undef TENURE_UPDATES

template <class T, access::address_space Space>
T atomic_load(atomic<T, Space> object, memory_order order = memory_order::relaxed) {
  return object.load(order);
}

template <class T, access::address_space Space>
bool atomic_compare_exchange_strong(atomic<T, Space> object, T &expected,
                                    detail::Exactly<T> desired,
                                    memory_order success = memory_order::relaxed,
                                    memory_order failure = memory_order::relaxed) {
  return object.compare_exchange_strong(expected, desired, success, failure);
}

} // namespace sycl
