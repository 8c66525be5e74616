// Every target has a generic address space, so a multi_ptr is a plain pointer.
#pragma once

#include "sycl/tenure/access.h"

#include <iterator>

namespace sycl {

using addrspace = access::address_space;
inline constexpr addrspace addrspace_global = addrspace::global_space;
inline constexpr addrspace addrspace_local = addrspace::local_space;
inline constexpr addrspace addrspace_private = addrspace::private_space;
inline constexpr addrspace addrspace_generic = addrspace::generic_space;

template <class T> struct remove_decoration {
  using type = T;
};
template <class T> using remove_decoration_t = typename remove_decoration<T>::type;

namespace detail {

/// Whether every address of the space `inner` is one of `outer`.
constexpr bool isWithin(addrspace inner, addrspace outer) {
  return inner == outer || outer == addrspace_generic ||
         (outer == addrspace_global && inner > addrspace_generic);
}

} // namespace detail

template <class T, access::address_space Space,
          access::decorated Decorated = access::decorated::legacy>
class multi_ptr {
public:
  static constexpr bool is_decorated = Decorated == access::decorated::yes;
  static constexpr access::address_space address_space = Space;
  using value_type = T;
  using element_type = T;
  using pointer = T *;
  using reference = std::add_lvalue_reference_t<T>;
  using iterator_category = std::random_access_iterator_tag;
  using difference_type = std::ptrdiff_t;
  using pointer_t = T *;
  using const_pointer_t = const T *;
  using reference_t = reference;
  using const_reference_t = std::add_lvalue_reference_t<const T>;

  multi_ptr() = default;
  multi_ptr(T *address) : address_(address) {}
  template <class Null, detail::If<std::is_null_pointer_v<Null>> = 0> multi_ptr(Null /*null*/) {}
  template <class U, addrspace From, access::decorated Other,
            detail::If<std::is_convertible_v<U *, T *> && detail::isWithin(From, Space)> = 0>
  multi_ptr(multi_ptr<U, From, Other> other) : address_(other.get()) {}
  /// From `void`, or from a wider space.
  template <
      class U, addrspace From, access::decorated Other,
      detail::If<std::is_convertible_v<U *, T *> ? From != Space && detail::isWithin(Space, From)
                                                 : std::is_void_v<U> && From == Space> = 0,
      class = decltype(static_cast<T *>(std::declval<U *>()))>
  explicit multi_ptr(multi_ptr<U, From, Other> other) : address_(static_cast<T *>(other.get())) {}
  template <
      class U, int Dimensions,
      detail::If<std::is_convertible_v<U *, T *> && detail::isWithin(addrspace_local, Space)> = 0>
  multi_ptr(const local_accessor<U, Dimensions> &local) : address_(local.begin()) {}
  template <class U, int Dimensions, access_mode Mode, target Target, access::placeholder Unused,
            detail::If<std::is_convertible_v<std::remove_const_t<U> *, T *>> = 0>
  multi_ptr(const accessor<U, Dimensions, Mode, Target, Unused> &from)
      : address_(from.get_pointer()) {}

  T *get() const { return address_; }
  T *get_raw() const { return address_; }
  T *get_decorated() const { return address_; }
  T *operator->() const { return address_; }
  reference operator*() const { return *address_; }
  /// Indexing, comparing and subtracting go through this.
  operator T *() const { return address_; }
  void prefetch(size_t /*count*/) const {}

  // A plain pointer has no order with `nullptr`.
  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define TENURE_WITH_NULL(op)                                                                       \
  template <class Null, detail::If<std::is_null_pointer_v<Null>> = 0>                              \
  friend bool operator op(const multi_ptr &a, Null) {                                              \
    return reinterpret_cast<std::uintptr_t>(a.address_) op std::uintptr_t{};                       \
  }                                                                                                \
  template <class Null, detail::If<std::is_null_pointer_v<Null>> = 0>                              \
  friend bool operator op(Null, const multi_ptr &b) {                                              \
    return std::uintptr_t {}                                                                       \
    op reinterpret_cast<std::uintptr_t>(b.address_);                                               \
  }
  TENURE_WITH_NULL(<)
  TENURE_WITH_NULL(>)
  TENURE_WITH_NULL(<=)
  TENURE_WITH_NULL(>=)
#undef TENURE_WITH_NULL
  // NOLINTEND(bugprone-macro-parentheses)

  template <class N, detail::If<std::is_integral_v<N>> = 0> multi_ptr operator+(N count) const {
    return address_ + count;
  }
  template <class N, detail::If<std::is_integral_v<N>> = 0> multi_ptr operator-(N count) const {
    return address_ - count;
  }
  multi_ptr &operator+=(difference_type count) { return *this = *this + count; }
  multi_ptr &operator-=(difference_type count) { return *this = *this - count; }
  multi_ptr &operator++() { return *this += 1; }
  multi_ptr &operator--() { return *this -= 1; }
  multi_ptr operator++(int) { return address_++; }
  multi_ptr operator--(int) { return address_--; }

private:
  T *address_ = nullptr;
};

template <class T, int Dimensions>
multi_ptr(local_accessor<T, Dimensions>)
    -> multi_ptr<T, access::address_space::local_space, access::decorated::no>;
template <class T, int Dimensions, access_mode Mode, access::placeholder Unused>
multi_ptr(accessor<T, Dimensions, Mode, target::device, Unused>)
    -> multi_ptr<detail::Accessed<T, Mode>, access::address_space::global_space,
                 access::decorated::no>;
template <class T, int Dimensions, access::placeholder Unused>
multi_ptr(accessor<T, Dimensions, access_mode::read, target::constant_buffer, Unused>)
    -> multi_ptr<const T, addrspace::constant_space, access::decorated::no>;
template <class T, int Dimensions, access_mode Mode, access::placeholder Unused>
multi_ptr(accessor<T, Dimensions, Mode, target::local, Unused>)
    -> multi_ptr<T, addrspace_local, access::decorated::no>;

template <access::address_space Space, access::decorated Decorated, class T>
multi_ptr<T, Space, Decorated> address_space_cast(T *address) {
  return address;
}

template <class T, access::address_space Space,
          access::decorated Decorated = access::decorated::legacy>
multi_ptr<T, Space, Decorated> make_ptr(T *address) {
  return address;
}

#define TENURE_POINTERS(space)                                                                     \
  template <class T, access::decorated Decorated = access::decorated::legacy>                      \
  using space##_ptr = multi_ptr<T, access::address_space::space##_space, Decorated>;               \
  template <class T> using raw_##space##_ptr = space##_ptr<T, access::decorated::no>;              \
  template <class T> using decorated_##space##_ptr = space##_ptr<T, access::decorated::yes>
TENURE_POINTERS(global);
TENURE_POINTERS(local);
TENURE_POINTERS(private);
TENURE_POINTERS(generic);
#undef TENURE_POINTERS
template <class T> using constant_ptr = multi_ptr<T, access::address_space::constant_space>;

namespace ext::intel {
template <class T, access::decorated Decorated = access::decorated::legacy>
using device_ptr = multi_ptr<T, addrspace::ext_intel_global_device_space, Decorated>;
template <class T, access::decorated Decorated = access::decorated::legacy>
using host_ptr = multi_ptr<T, addrspace::ext_intel_global_host_space, Decorated>;
} // namespace ext::intel

} // namespace sycl
