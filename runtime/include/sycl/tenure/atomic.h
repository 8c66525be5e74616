#pragma once

#include "sycl/tenure/base.h"
#include "sycl/tenure/mock_support.h"

namespace sycl {
namespace detail {

constexpr int scopeOf(memory_scope scope) {
  if (scope == memory_scope::system)
    return __MEMORY_SCOPE_SYSTEM;
  return scope == memory_scope::device ? __MEMORY_SCOPE_DEVICE : __MEMORY_SCOPE_WRKGRP;
}

} // namespace detail

inline void atomic_fence(memory_order order, memory_scope scope) {
  if (order != memory_order::relaxed)
    ::tenure::on_device::markAtomic(order, scope);
  if (order == memory_order::seq_cst)
    __scoped_atomic_thread_fence(__ATOMIC_SEQ_CST, detail::scopeOf(scope));
  else if (order != memory_order::relaxed)
    __scoped_atomic_thread_fence(__ATOMIC_ACQ_REL, detail::scopeOf(scope));
}

// NOLINTBEGIN(modernize-avoid-c-style-cast): it takes the builtins' own conversions for casts.
template <class T, memory_order DefaultOrder, memory_scope DefaultScope,
          access::address_space Space = access::address_space::generic_space>
class atomic_ref {
  static_assert(
      (std::is_arithmetic_v<T> || std::is_pointer_v<T>) && (sizeof(T) == 4 || sizeof(T) == 8),
      "atomic_ref takes an integer, a floating-point number or a pointer of 4 or 8 bytes");
  static constexpr bool splits = DefaultOrder == memory_order::acq_rel;

public:
  using value_type = T;
  using difference_type = std::conditional_t<std::is_pointer_v<T>, std::ptrdiff_t, T>;
  static constexpr size_t required_alignment = sizeof(T);
  static constexpr bool is_always_lock_free = true;
  static constexpr memory_order default_read_order = splits ? memory_order::acquire : DefaultOrder;
  static constexpr memory_order default_write_order = splits ? memory_order::release : DefaultOrder;
  static constexpr memory_order default_read_modify_write_order = DefaultOrder;
  static constexpr memory_scope default_scope = DefaultScope;

  explicit atomic_ref(T &object) : object_(&object) {}
  atomic_ref(const atomic_ref &) noexcept = default;
  atomic_ref &operator=(const atomic_ref &) = delete;

  bool is_lock_free() const noexcept { return true; }

  void store(T value, memory_order order = default_write_order,
             memory_scope scope = DefaultScope) const noexcept {
    const Ordered ordered(order, scope);
    __scoped_atomic_store(object_, &value, __ATOMIC_RELAXED, detail::scopeOf(scope));
  }

  T load(memory_order order = default_read_order,
         memory_scope scope = DefaultScope) const noexcept {
    const Ordered ordered(order, scope);
    T value;
    __scoped_atomic_load(object_, &value, __ATOMIC_RELAXED, detail::scopeOf(scope));
    return value;
  }

  T exchange(T value, memory_order order = DefaultOrder,
             memory_scope scope = DefaultScope) const noexcept {
    const Ordered ordered(order, scope);
    T old;
    __scoped_atomic_exchange(object_, &value, &old, __ATOMIC_RELAXED, detail::scopeOf(scope));
    return old;
  }

  bool compare_exchange_strong(T &expected, T desired, memory_order order = DefaultOrder,
                               memory_scope scope = DefaultScope) const noexcept {
    const Ordered ordered(order, scope);
    return __scoped_atomic_compare_exchange(object_, &expected, &desired, false, __ATOMIC_RELAXED,
                                            __ATOMIC_RELAXED, detail::scopeOf(scope));
  }
  bool compare_exchange_strong(T &expected, T desired, memory_order success, memory_order failure,
                               memory_scope scope = DefaultScope) const noexcept {
    const bool weaker = failure == memory_order::relaxed || failure == success;
    return compare_exchange_strong(expected, desired, weaker ? success : memory_order::seq_cst,
                                   scope);
  }
  template <class... Orders>
  bool compare_exchange_weak(T &expected, T desired, Orders... orders) const noexcept {
    return compare_exchange_strong(expected, desired, orders...);
  }

  // NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the arguments are names
  // and operators.
#define TENURE_FETCH(name)                                                                         \
  T fetch_##name(difference_type operand, memory_order order = DefaultOrder,                       \
                 memory_scope scope = DefaultScope) const noexcept {                               \
    const Ordered ordered(order, scope);                                                           \
    return __scoped_atomic_fetch_##name(object_, inBytes(operand), __ATOMIC_RELAXED,               \
                                        detail::scopeOf(scope));                                   \
  }
#define TENURE_UPDATE(name, op)                                                                    \
  TENURE_FETCH(name)                                                                               \
  T operator op## = (difference_type operand) const noexcept {                                     \
    return fetch_##name(operand) op operand;                                                       \
  }
  TENURE_UPDATE(add, +)
  TENURE_UPDATE(sub, -)
  TENURE_FETCH(min)
  TENURE_FETCH(max)
#undef TENURE_UPDATE
#undef TENURE_FETCH
  // In C++, `and`, `or` and `xor` are operators, which cannot be pasted into a name.
#define TENURE_BITS(name, op)                                                                      \
  T name(T operand, memory_order order = DefaultOrder, memory_scope scope = DefaultScope)          \
      const noexcept {                                                                             \
    const Ordered ordered(order, scope);                                                           \
    return __scoped_atomic_##name(object_, operand, __ATOMIC_RELAXED, detail::scopeOf(scope));     \
  }                                                                                                \
  T operator op## = (T operand) const noexcept { return name(operand) op operand; }
  TENURE_BITS(fetch_and, &)
  TENURE_BITS(fetch_or, |)
  TENURE_BITS(fetch_xor, ^)
#undef TENURE_BITS
  // NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

  T operator=(T value) const noexcept { return store(value), value; }
  operator T() const noexcept { return load(); }
  T operator++() const noexcept { return *this += 1; }
  T operator--() const noexcept { return *this -= 1; }
  T operator++(int) const noexcept { return fetch_add(1); }
  T operator--(int) const noexcept { return fetch_sub(1); }

private:
  /// Fences around a relaxed operation, which every target's code generator honours.
  struct Ordered {
    Ordered(memory_order order, memory_scope scope) : order(order), scope(scope) {
      if (order != memory_order::acquire)
        atomic_fence(order == memory_order::acq_rel ? memory_order::release : order, scope);
      ::tenure::on_device::markAtomic(memory_order::relaxed, scope);
    }
    ~Ordered() {
      if (order != memory_order::release)
        atomic_fence(order == memory_order::acq_rel ? memory_order::acquire : order, scope);
    }
    memory_order order;
    memory_scope scope;
  };

  static difference_type inBytes(difference_type operand) {
    if constexpr (std::is_pointer_v<T>)
      return operand * static_cast<std::ptrdiff_t>(sizeof(std::remove_pointer_t<T>));
    else
      return operand;
  }

  T *object_;
};
// NOLINTEND(modernize-avoid-c-style-cast)

} // namespace sycl
