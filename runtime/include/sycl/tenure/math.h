// The built-in functions, on scalars and on each element of a `vec` or an `marray`. They call
// <cmath>, for which `tenure-c++` brings in each target's own library.
#pragma once

#include "sycl/tenure/vec.h"

namespace sycl {
namespace detail {

template <class T> struct Is {
  using type = T;
};

/// The type of a result: a vector among the arguments, or else the type that their sum has.
template <class First, class... Rest> constexpr auto common() {
  if constexpr (isVector<First>)
    return Is<typename First::plain_type>();
  else if constexpr (!isNumber<First> && !std::is_enum_v<First>)
    return Is<void>();
  else if constexpr ((std::is_same_v<First, Rest> && ...))
    return Is<First>();
  else {
    using Others = typename decltype(common<Rest...>())::type;
    if constexpr (isNumber<Others> || std::is_enum_v<Others>)
      return Is<decltype(First() + Others())>();
    else
      return Is<Others>();
  }
}

template <class... A> using Common = typename decltype(common<A...>())::type;
template <class... A> using Real = std::enable_if_t<isReal<Element<Common<A...>>>, Common<A...>>;
template <class... A>
using Whole = std::enable_if_t<std::is_integral_v<Element<Common<A...>>>, Common<A...>>;
template <class... A>
using Number = std::enable_if_t<isNumber<Element<Common<A...>>>, Common<A...>>;

/// What elements are computed in.
template <class T>
using Wide = std::conditional_t<std::is_same_v<Element<T>, half>, float, Element<T>>;

template <class Result, class Compute, class... A>
Result map(const Compute &compute, const A &...arguments) {
  if constexpr (isVector<Result>)
    return Result::each(
        [&](size_t i) { return compute(static_cast<Wide<Result>>(elementAt(arguments, i))...); });
  else
    return static_cast<Result>(compute(static_cast<Wide<Result>>(arguments)...));
}

/// A `bool` for scalars, and a mask for vectors.
template <class Of, class Holds, class... A> auto test(const Holds &holds, const A &...arguments) {
  const auto at = [&](size_t i) -> bool {
    return holds(static_cast<Wide<Of>>(elementAt(arguments, i))...);
  };
  if constexpr (isVector<Of>)
    return Of::where(at);
  else
    return at(0);
}

template <class T> inline constexpr T pi = static_cast<T>(M_PI);
template <class T> inline constexpr int bits = sizeof(T) * 8;
template <class T> auto unsign(T value) { return static_cast<std::make_unsigned_t<T>>(value); }

template <class T> T highProduct(T a, T b) {
  if constexpr (sizeof(T) < 8)
    return static_cast<T>(
        (static_cast<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(a) *
         b) >>
        bits<T>);
  else
    return static_cast<T>(
        (static_cast<std::conditional_t<std::is_signed_v<T>, __int128_t, __uint128_t>>(a) * b) >>
        64);
}

} // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the arguments are names.
#define TENURE_OF_1(Kind, name, ...)                                                               \
  template <class X, class R = detail::Kind<X>> R name(const X &a) {                               \
    using T [[maybe_unused]] = detail::Wide<R>;                                                    \
    return detail::map<R>([](T x) { return __VA_ARGS__; }, a);                                     \
  }
#define TENURE_OF_2(Kind, name, ...)                                                               \
  template <class X, class Y, class R = detail::Kind<X, Y>> R name(const X &a, const Y &b) {       \
    using T = detail::Wide<R>;                                                                     \
    return detail::map<R>([](T x, T y) { return __VA_ARGS__; }, a, b);                             \
  }
#define TENURE_OF_3(Kind, name, ...)                                                               \
  template <class X, class Y, class Z, class R = detail::Kind<X, Y, Z>>                            \
  R name(const X &a, const Y &b, const Z &c) {                                                     \
    using T = detail::Wide<R>;                                                                     \
    return detail::map<R>([](T x, T y, T z) { return __VA_ARGS__; }, a, b, c);                     \
  }
#define TENURE_C_1(name) TENURE_OF_1(Real, name, std::name(x))
#define TENURE_C_2(name) TENURE_OF_2(Real, name, std::name(x, y))
#define TENURE_TEST_1(name)                                                                        \
  template <class X, class R = detail::Real<X>> auto name(const X &a) {                            \
    return detail::test<R>([](auto x) { return std::name(x); }, a);                                \
  }
#define TENURE_TEST_2(name, ...)                                                                   \
  template <class X, class Y, class R = detail::Real<X, Y>> auto name(const X &a, const Y &b) {    \
    return detail::test<R>([](auto x, auto y) { return __VA_ARGS__; }, a, b);                      \
  }

// clang-format off
TENURE_C_1(acos) TENURE_C_1(acosh) TENURE_C_1(asin) TENURE_C_1(asinh) TENURE_C_1(atan)
TENURE_C_1(atanh) TENURE_C_1(cbrt) TENURE_C_1(ceil) TENURE_C_1(cos) TENURE_C_1(cosh)
TENURE_C_1(erf) TENURE_C_1(erfc) TENURE_C_1(exp) TENURE_C_1(exp2) TENURE_C_1(expm1)
TENURE_C_1(fabs) TENURE_C_1(floor) TENURE_C_1(lgamma) TENURE_C_1(log) TENURE_C_1(log10)
TENURE_C_1(log1p) TENURE_C_1(log2) TENURE_C_1(logb) TENURE_C_1(rint) TENURE_C_1(round)
TENURE_C_1(sin) TENURE_C_1(sinh) TENURE_C_1(sqrt) TENURE_C_1(tan) TENURE_C_1(tanh)
TENURE_C_1(tgamma) TENURE_C_1(trunc)
TENURE_C_2(atan2) TENURE_C_2(copysign) TENURE_C_2(fdim) TENURE_C_2(fmax) TENURE_C_2(fmin)
TENURE_C_2(fmod) TENURE_C_2(hypot) TENURE_C_2(nextafter) TENURE_C_2(pow) TENURE_C_2(remainder)

TENURE_OF_1(Real, rsqrt, 1 / std::sqrt(x))
TENURE_OF_1(Real, exp10, std::pow(T(10), x))
TENURE_OF_1(Real, sinpi, std::sin(detail::pi<T> * std::remainder(x, T(2))))
TENURE_OF_1(Real, cospi, std::cos(detail::pi<T> * std::remainder(x, T(2))))
TENURE_OF_1(Real, degrees, x * (180 / detail::pi<T>))
TENURE_OF_1(Real, radians, x * (detail::pi<T> / 180))
TENURE_OF_1(Real, sign, std::isnan(x) ? T(0) : std::copysign(T(x != 0), x))
TENURE_OF_2(Real, powr, std::pow(x, y))
TENURE_OF_2(Real, pown, std::pow(x, y))
TENURE_OF_2(Real, ldexp, std::ldexp(x, static_cast<int>(y)))
TENURE_OF_2(Real, step, y < x ? T(0) : T(1))
TENURE_OF_3(Real, fma, std::fma(x, y, z))
TENURE_OF_3(Real, mad, (x * y) + z)
TENURE_OF_3(Real, mix, x + ((y - x) * z))
TENURE_OF_3(Real, smoothstep, (z = std::fmin(std::fmax((z - x) / (y - x), T(0)), T(1)), z * z * (3 - (2 * z))))

TENURE_OF_1(Number, abs, x <= 0 ? T(0) - x : x)
TENURE_OF_2(Number, min, y < x ? y : x)
TENURE_OF_2(Number, max, x < y ? y : x)
TENURE_OF_3(Number, clamp, min(max(x, y), z))

TENURE_OF_1(Whole, clz, __builtin_clzg(detail::unsign(x), detail::bits<T>))
TENURE_OF_1(Whole, ctz, __builtin_ctzg(detail::unsign(x), detail::bits<T>))
TENURE_OF_1(Whole, popcount, __builtin_popcountg(detail::unsign(x)))
TENURE_OF_2(Whole, abs_diff, detail::unsign(max(x, y)) - detail::unsign(min(x, y)))
TENURE_OF_2(Whole, add_sat, __builtin_elementwise_add_sat(x, y))
TENURE_OF_2(Whole, sub_sat, __builtin_elementwise_sub_sat(x, y))
TENURE_OF_2(Whole, hadd, (x >> 1) + (y >> 1) + (x & y & 1))
TENURE_OF_2(Whole, rhadd, (x >> 1) + (y >> 1) + ((x | y) & 1))
TENURE_OF_2(Whole, mul24, x * y)
TENURE_OF_2(Whole, mul_hi, detail::highProduct(x, y))
TENURE_OF_2(Whole, rotate, __builtin_elementwise_fshl(detail::unsign(x), detail::unsign(x), detail::unsign(y)))
TENURE_OF_3(Whole, mad24, (x * y) + z)
TENURE_OF_3(Whole, mad_hi, detail::highProduct(x, y) + z)
TENURE_OF_3(Whole, bitselect, (x & ~z) | (y & z))

TENURE_TEST_1(isfinite) TENURE_TEST_1(isinf) TENURE_TEST_1(isnan) TENURE_TEST_1(isnormal)
TENURE_TEST_1(signbit)
TENURE_TEST_2(isequal, x == y) TENURE_TEST_2(isnotequal, x != y) TENURE_TEST_2(isgreater, x > y)
TENURE_TEST_2(isgreaterequal, x >= y) TENURE_TEST_2(isless, x < y) TENURE_TEST_2(islessequal, x <= y)
TENURE_TEST_2(isordered, !std::isunordered(x, y)) TENURE_TEST_2(isunordered, std::isunordered(x, y))

/// As precise as the ordinary functions, and no faster.
namespace native {
using sycl::cos, sycl::exp, sycl::exp10, sycl::exp2, sycl::log, sycl::log10, sycl::log2, sycl::powr,
    sycl::rsqrt, sycl::sin, sycl::sqrt, sycl::tan;
TENURE_OF_1(Real, recip, 1 / x)
TENURE_OF_2(Real, divide, x / y)
} // namespace native
namespace half_precision = native;
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

#undef TENURE_TEST_2
#undef TENURE_TEST_1
#undef TENURE_C_2
#undef TENURE_C_1
#undef TENURE_OF_3
#undef TENURE_OF_2
#undef TENURE_OF_1

template <class X, class Pointer, class R = detail::Real<X>> R sincos(const X &x, Pointer cosine) {
  *cosine = cos(x);
  return sin(x);
}

template <class X, class Pointer, class R = detail::Real<X>> R modf(const X &x, Pointer whole) {
  *whole = trunc(x);
  return detail::map<R>(
      [](auto y) { return std::copysign(std::isinf(y) ? 0 : y - std::trunc(y), y); }, x);
}

template <class X, class Pointer, class R = detail::Real<X>> R fract(const X &x, Pointer below) {
  *below = floor(x);
  using T = detail::Wide<R>;
  return detail::map<R>(
      [](T y) {
        if (!std::isfinite(y))
          return std::isnan(y) ? y : std::copysign(T(0), y);
        return std::fmin(y - std::floor(y),
                         1 - (T(std::numeric_limits<detail::Element<R>>::epsilon()) / 2));
      },
      x);
}

template <class X, class Pointer, detail::If<detail::isReal<X>> = 0>
X frexp(X x, Pointer exponent) {
  return std::frexp(static_cast<detail::Wide<X>>(x), &*exponent);
}

template <class X, detail::If<detail::isReal<X>> = 0> int ilogb(X x) {
  return std::ilogb(static_cast<detail::Wide<X>>(x));
}

/// Of a `vec`, an element counts if its highest bit is set.
template <class X, class R = detail::Whole<X>> bool any(const X &x) {
  bool found = false;
  for (size_t i = 0; i < detail::Parts<R>::count; ++i)
    found = found || (detail::elementAt(x, i) >> (std::is_same_v<detail::Element<R>, bool>
                                                      ? 0
                                                      : detail::bits<detail::Element<R>> - 1)) != 0;
  return found;
}

template <class X, class R = detail::Whole<X>> bool all(const X &x) {
  for (size_t i = 0; i < detail::Parts<R>::count; ++i)
    if (!any(detail::elementAt(x, i)))
      return false;
  return true;
}

template <class X, class Mask, class R = detail::Number<X>>
R select(const X &ifNot, const X &ifSo, const Mask &mask) {
  if constexpr (detail::isVector<R>)
    return R::each([&](size_t i) { return any(mask[i]) ? ifSo[i] : ifNot[i]; });
  else
    return mask ? ifSo : ifNot;
}

template <class X, class Y, class R = detail::Real<X, Y>>
detail::Element<R> dot(const X &x, const Y &y) {
  detail::Element<R> sum = 0;
  for (size_t i = 0; i < detail::Parts<R>::count; ++i)
    sum += detail::elementAt(x, i) * detail::elementAt(y, i);
  return sum;
}

template <class X, class Y, class R = detail::Real<X, Y>> R cross(const X &x, const Y &y) {
  return R::each([&](size_t i) -> detail::Element<R> {
    if (i == 3)
      return 0;
    return (x[(i + 1) % 3] * y[(i + 2) % 3]) - (x[(i + 2) % 3] * y[(i + 1) % 3]);
  });
}

template <class X, class R = detail::Real<X>> auto length(const X &x) { return sqrt(dot(x, x)); }
template <class X, class Y, class R = detail::Real<X, Y>> auto distance(const X &x, const Y &y) {
  return length(x - y);
}
template <class X, class R = detail::Real<X>> R normalize(const X &x) {
  const auto norm = length(x);
  return norm == 0 ? R(x) : R(x / norm);
}
template <class X> auto fast_length(const X &x) { return length(x); }
template <class X> auto fast_distance(const X &x, const X &y) { return distance(x, y); }
template <class X> auto fast_normalize(const X &x) { return normalize(x); }

} // namespace sycl
