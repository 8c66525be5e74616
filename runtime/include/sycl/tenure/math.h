// The built-in functions, on scalars and on each element of a `vec` or an `marray`. They call
// <cmath>, for which `tenure-c++` brings in each target's own library.
#pragma once

#include "sycl/tenure/scalar_math.h"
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

/// The same, for a function whose second argument is an `int`, which a `float` could not hold.
template <class Result, class Compute, class X, class N>
Result mapWithInt(const Compute &compute, const X &x, const N &n) {
  const auto at = [&](size_t i) {
    return compute(static_cast<Wide<Result>>(elementAt(x, i)), static_cast<int>(elementAt(n, i)));
  };
  if constexpr (isVector<Result>)
    return Result::each(at);
  else
    return static_cast<Result>(at(0));
}

/// An `int` for each element of `x`.
template <class X, class Compute> auto mapToInt(const Compute &compute, const X &x) {
  return compute(static_cast<Wide<X>>(x));
}
template <class T, int Count, class Compute>
auto mapToInt(const Compute &compute, const vec<T, Count> &x) {
  return vec<int, Count>::each([&](size_t i) { return mapToInt(compute, x[i]); });
}
template <class T, size_t Count, class Compute>
auto mapToInt(const Compute &compute, const marray<T, Count> &x) {
  return marray<int, Count>::each([&](size_t i) { return mapToInt(compute, x[i]); });
}

/// The elements of a scalar or a vector, in the type that they are computed in.
template <class R, class X> auto widen(const X &x) {
  return marray<Wide<R>, Parts<R>::count>::each([&](size_t i) { return elementAt(x, i); });
}

template <class T, size_t Count>
T sumOfProducts(const marray<T, Count> &x, const marray<T, Count> &y) {
  T sum = x[0] * y[0];
  for (size_t i = 1; i < Count; ++i)
    sum += x[i] * y[i];
  return sum;
}

/// The power of two by which `x` must be multiplied for its squares to neither overflow nor
/// underflow.
template <class T, size_t Count> T safeScale(const marray<T, Count> &x) {
  using Limits = std::numeric_limits<T>;
  constexpr auto large = static_cast<T>(sizeof(T) == 4 ? 0x1p100 : 0x1p600);
  const T sum = sumOfProducts(x, x);
  if (sum > Limits::max())
    return 1 / large;
  return sum < Limits::min() / Limits::epsilon() ? large : 1;
}

template <class T, size_t Count> T scaledLength(marray<T, Count> x) {
  const T scale = safeScale(x);
  x *= scale;
  return std::sqrt(sumOfProducts(x, x)) / scale;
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
// libclc gives these +0 for -0.
#define TENURE_KEEPS_SIGN(name) TENURE_OF_1(Real, name, x == 0 ? x : std::name(x))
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
TENURE_C_1(acos) TENURE_C_1(acosh) TENURE_C_1(asinh) TENURE_C_1(atanh) TENURE_C_1(ceil)
TENURE_C_1(cos) TENURE_C_1(cosh) TENURE_C_1(erfc) TENURE_C_1(exp) TENURE_C_1(exp2) TENURE_C_1(fabs)
TENURE_C_1(floor) TENURE_C_1(log) TENURE_C_1(log10) TENURE_C_1(log1p) TENURE_C_1(log2)
TENURE_C_1(logb) TENURE_C_1(rint) TENURE_C_1(round)  TENURE_C_1(sinh)
TENURE_C_1(sqrt) TENURE_C_1(tanh) TENURE_C_1(trunc)
TENURE_C_2(atan2) TENURE_C_2(copysign) TENURE_C_2(fdim) TENURE_C_2(fmax) TENURE_C_2(fmin)
TENURE_C_2(fmod) TENURE_C_2(hypot) 
TENURE_KEEPS_SIGN(asin) TENURE_KEEPS_SIGN(atan) TENURE_KEEPS_SIGN(erf) TENURE_KEEPS_SIGN(expm1)
TENURE_KEEPS_SIGN(sin) TENURE_KEEPS_SIGN(tan)

TENURE_OF_1(Real, lgamma, detail::scalar::lgamma(x))
TENURE_OF_1(Real, tgamma, detail::scalar::tgamma(x))
TENURE_OF_2(Real, remainder, detail::scalar::remainder(x, y))
TENURE_OF_2(Real, pow, detail::scalar::pow(x, y))
TENURE_OF_1(Real, rsqrt, 1 / std::sqrt(x))
TENURE_OF_1(Real, cbrt, detail::scalar::cbrt(x))
TENURE_OF_1(Real, exp10, detail::scalar::exp10(x))
TENURE_OF_1(Real, sinpi, std::copysign(T(1), x) * detail::scalar::sinOfHalfTurns(std::fabs(x), 0))
TENURE_OF_1(Real, cospi, detail::scalar::sinOfHalfTurns(std::fabs(x), 1))
TENURE_OF_1(Real, degrees, x * T(57.295779513082320877))
TENURE_OF_1(Real, radians, x * T(0.017453292519943295769))
TENURE_OF_1(Real, sign, std::isnan(x) ? T(0) : std::copysign(T(x != 0), x))
TENURE_OF_2(Real, powr, detail::scalar::powr(x, y))
TENURE_OF_2(Real, nextafter, detail::scalar::nextafter<detail::Element<R>>(x, y))
TENURE_OF_2(Real, step, y < x ? T(0) : T(1))
TENURE_OF_3(Real, fma, detail::scalar::fma<detail::Element<R>>(x, y, z))
TENURE_OF_3(Real, mad, (x * y) + z)
TENURE_OF_3(Real, mix, x + ((y - x) * z))
TENURE_OF_3(Real, smoothstep, (z = std::fmin(std::fmax((z - x) / (y - x), T(0)), T(1)), z * z * (3 - (2 * z))))

TENURE_OF_1(Number, abs, x <= 0 ? T(0) - x : x)
TENURE_OF_2(Number, min, y < x ? y : x)
TENURE_OF_2(Number, max, x < y ? y : x)
TENURE_OF_3(Number, clamp, detail::scalar::clamp(x, y, z))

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

TENURE_TEST_1(isfinite) TENURE_TEST_1(isinf) TENURE_TEST_1(isnan) TENURE_TEST_1(signbit)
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
#undef TENURE_KEEPS_SIGN
#undef TENURE_C_1
#undef TENURE_OF_3
#undef TENURE_OF_2
#undef TENURE_OF_1

template <class X, class R = detail::Real<X>> auto isnormal(const X &x) {
  using T = detail::Wide<R>;
  constexpr T least = std::numeric_limits<detail::Element<R>>::min();
  return detail::test<R>([](T y) { return std::isfinite(y) && std::fabs(y) >= least; }, x);
}

template <class X, class N, class R = detail::Real<X, N>> R pown(const X &x, const N &n) {
  return detail::mapWithInt<R>([](auto y, int k) { return detail::scalar::pown(y, k); }, x, n);
}

template <class X, class N, class R = detail::Real<X, N>> R ldexp(const X &x, const N &n) {
  return detail::mapWithInt<R>([](auto y, int k) { return detail::scalar::ldexp(y, k); }, x, n);
}

// These four read `x` before they write through the pointer, which may point to it.

template <class X, class Pointer, class R = detail::Real<X>> R sincos(const X &x, Pointer cosine) {
  const R sine = sin(x);
  *cosine = cos(x);
  return sine;
}

template <class X, class Pointer, class R = detail::Real<X>> R modf(const X &x, Pointer whole) {
  const R fraction = detail::map<R>(
      [](auto y) { return std::copysign(std::isinf(y) ? 0 : y - std::trunc(y), y); }, x);
  *whole = trunc(x);
  return fraction;
}

template <class X, class Pointer, class R = detail::Real<X>> R fract(const X &x, Pointer below) {
  const R fraction =
      detail::map<R>([](auto y) { return detail::scalar::fract<detail::Element<R>>(y); }, x);
  *below = floor(x);
  return fraction;
}

template <class X, class Pointer, class R = detail::Real<X>> R frexp(const X &x, Pointer exponent) {
  const R fraction = detail::map<R>([](auto y) { return detail::scalar::frexp(y).first; }, x);
  *exponent = detail::mapToInt([](auto y) { return detail::scalar::frexp(y).second; }, R(x));
  return fraction;
}

template <class X, class R = detail::Real<X>> auto ilogb(const X &x) {
  return detail::mapToInt([](auto y) { return detail::scalar::ilogb(y); }, R(x));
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

template <class X, class Y, class Mask, class R = detail::Number<X, Y>>
R select(const X &ifNot, const Y &ifSo, const Mask &mask) {
  if constexpr (detail::isVector<R>)
    return R::each([&](size_t i) { return any(mask[i]) ? ifSo[i] : ifNot[i]; });
  else
    return mask ? ifSo : ifNot;
}

template <class X, class Y, class R = detail::Real<X, Y>>
detail::Element<R> dot(const X &x, const Y &y) {
  return detail::sumOfProducts(detail::widen<R>(x), detail::widen<R>(y));
}

template <class X, class Y, class R = detail::Real<X, Y>> R cross(const X &a, const Y &b) {
  const auto x = detail::widen<R>(a), y = detail::widen<R>(b);
  return R::each([&](size_t i) {
    return i == 3 ? 0 : (x[(i + 1) % 3] * y[(i + 2) % 3]) - (x[(i + 2) % 3] * y[(i + 1) % 3]);
  });
}

template <class X, class R = detail::Real<X>> detail::Element<R> length(const X &x) {
  return detail::scaledLength(detail::widen<R>(x));
}

template <class X, class Y, class R = detail::Real<X, Y>>
detail::Element<R> distance(const X &x, const Y &y) {
  return detail::scaledLength(detail::widen<R>(x) - detail::widen<R>(y));
}

template <class X, class R = detail::Real<X>> R normalize(const X &x) {
  using T = detail::Wide<R>;
  auto parts = detail::widen<R>(x);
  if (any(isinf(parts))) // Beside an infinite element, each finite one counts as 0.
    for (T &part : parts)
      part = std::isinf(part) ? std::copysign(T(1), part) : 0 * part;
  const T scale = detail::safeScale(parts);
  const auto scaled = parts * scale;
  // Scaling down comes last, or it would flush the small elements.
  if (const T norm = std::sqrt(detail::sumOfProducts(scaled, scaled)); norm != 0)
    parts = scale < 1 ? parts / norm * scale : scaled / norm;
  if constexpr (detail::isVector<R>)
    return R::each([&](size_t i) { return parts[i]; });
  else
    return parts[0];
}

template <class X> auto fast_length(const X &x) { return length(x); }
template <class X, class Y> auto fast_distance(const X &x, const Y &y) { return distance(x, y); }
template <class X> auto fast_normalize(const X &x) { return normalize(x); }

} // namespace sycl
