// The function objects that reductions and group algorithms know the identities of.
#pragma once

#include "sycl/tenure/vec.h"

#include <functional>
#include <limits>

namespace sycl {

template <class T = void> using plus = std::plus<T>;
template <class T = void> using multiplies = std::multiplies<T>;
template <class T = void> using bit_and = std::bit_and<T>;
template <class T = void> using bit_or = std::bit_or<T>;
template <class T = void> using bit_xor = std::bit_xor<T>;
template <class T = void> using logical_and = std::logical_and<T>;
template <class T = void> using logical_or = std::logical_or<T>;

namespace detail {

template <bool Greater, class T> constexpr T extreme(const T &a, const T &b) {
  if constexpr (isVector<T>)
    return T::each([&](auto i) { return extreme<Greater>(a[i], b[i]); });
  else
    return (Greater ? a < b : b < a) ? b : a;
}

template <bool Greater, class T> struct Extreme {
  constexpr T operator()(const T &a, const T &b) const { return extreme<Greater>(a, b); }
};
template <bool Greater> struct Extreme<Greater, void> {
  template <class A, class B> constexpr auto operator()(const A &a, const B &b) const {
    return extreme<Greater, std::common_type_t<A, B>>(a, b);
  }
};

} // namespace detail

template <class T = void> struct minimum : detail::Extreme<false, T> {};
template <class T = void> struct maximum : detail::Extreme<true, T> {};

namespace detail {

template <template <class> class Family, class Operation> inline constexpr bool isA = false;
template <template <class> class Family, class T>
inline constexpr bool isA<Family, Family<T>> = true;

/// Returns nothing if there is none.
template <class Operation, class T> constexpr auto identityOf() {
  using Scalar = Element<T>;
  using Limits = std::numeric_limits<Scalar>;
  constexpr bool bits = std::is_integral_v<Scalar>;
  if constexpr (!isNumber<Scalar>)
    return;
  else if constexpr (isA<std::plus, Operation> || isA<std::logical_or, Operation> ||
                     (bits && (isA<std::bit_or, Operation> || isA<std::bit_xor, Operation>)))
    return T(Scalar(0));
  else if constexpr (isA<std::multiplies, Operation> || isA<std::logical_and, Operation>)
    return T(Scalar(1));
  else if constexpr (bits && isA<std::bit_and, Operation>)
    return T(static_cast<Scalar>(-1));
  else if constexpr (isA<minimum, Operation>)
    return T(Limits::has_infinity ? Limits::infinity() : Limits::max());
  else if constexpr (isA<maximum, Operation>)
    return T(Limits::has_infinity ? Scalar(-Limits::infinity()) : Limits::lowest());
}

} // namespace detail

template <class Operation, class T>
struct has_known_identity
    : std::negation<std::is_void<decltype(detail::identityOf<Operation, std::remove_cv_t<T>>())>> {
};
template <class Operation, class T>
inline constexpr bool has_known_identity_v = has_known_identity<Operation, T>::value;

template <class Operation, class T> struct known_identity {
  static constexpr T value = detail::identityOf<Operation, std::remove_cv_t<T>>();
};
template <class Operation, class T>
inline constexpr T known_identity_v = known_identity<Operation, T>::value;

namespace ext::oneapi {
using sycl::maximum;
using sycl::minimum;
using sycl::plus;
} // namespace ext::oneapi

} // namespace sycl
