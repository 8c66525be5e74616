// The built-in functions, on scalars and on each element of a `vec` or an `marray`. They call
// <cmath>, for which `tenure-c++` brings in each target's own library.
#pragma once

#include "sycl/tenure/math_arguments.h"
#include "sycl/tenure/scalar_math.h"

namespace sycl {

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
#define TENURE_C_1(name) TENURE_OF_1(RealResult, name, std::name(x))
// libclc gives these +0 for -0.
#define TENURE_KEEPS_SIGN(name) TENURE_OF_1(RealResult, name, x == 0 ? x : std::name(x))
#define TENURE_C_2(name) TENURE_OF_2(RealResult, name, std::name(x, y))
#define TENURE_TEST_1(name)                                                                        \
  template <class X, class R = detail::RealResult<X>> auto name(const X &a) {                      \
    return detail::test<R>([](auto x) { return std::name(x); }, a);                                \
  }
#define TENURE_TEST_2(name, ...)                                                                   \
  template <class X, class Y, class R = detail::RealResult<X, Y>>                                  \
  auto name(const X &a, const Y &b) {                                                              \
    return detail::test<R>([](auto x, auto y) { return __VA_ARGS__; }, a, b);                      \
  }

// clang-format off
TENURE_C_1(acos) TENURE_C_1(acosh) TENURE_C_1(asinh) TENURE_C_1(atanh) TENURE_C_1(ceil)
TENURE_C_1(cos) TENURE_C_1(cosh) TENURE_C_1(erfc) TENURE_C_1(exp) TENURE_C_1(exp2) TENURE_C_1(fabs)
TENURE_C_1(floor) TENURE_C_1(log) TENURE_C_1(log10) TENURE_C_1(log1p) TENURE_C_1(log2)
TENURE_C_1(logb) TENURE_C_1(rint) TENURE_C_1(round) TENURE_C_1(sinh)
TENURE_C_1(sqrt) TENURE_C_1(tanh) TENURE_C_1(trunc)
TENURE_C_2(atan2) TENURE_C_2(copysign) TENURE_C_2(fdim) TENURE_C_2(fmax) TENURE_C_2(fmin)
TENURE_C_2(fmod) TENURE_C_2(hypot)
TENURE_KEEPS_SIGN(asin) TENURE_KEEPS_SIGN(atan) TENURE_KEEPS_SIGN(erf) TENURE_KEEPS_SIGN(expm1)
TENURE_KEEPS_SIGN(sin) TENURE_KEEPS_SIGN(tan)

TENURE_OF_1(RealResult, lgamma, detail::scalar::lgamma(x))
TENURE_OF_1(RealResult, tgamma, detail::scalar::tgamma(x))
TENURE_OF_2(RealResult, remainder, detail::scalar::remainder(x, y))
TENURE_OF_2(RealResult, pow, detail::scalar::pow(x, y))
TENURE_OF_1(RealResult, rsqrt, 1 / std::sqrt(x))
TENURE_OF_1(RealResult, cbrt, detail::scalar::cbrt(x))
TENURE_OF_1(RealResult, exp10, detail::scalar::exp10(x))
TENURE_OF_1(RealResult, sinpi, std::copysign(T(1), x) * detail::scalar::sinOfHalfTurns(std::fabs(x), 0))
TENURE_OF_1(RealResult, cospi, detail::scalar::sinOfHalfTurns(std::fabs(x), 1))
TENURE_OF_1(RealResult, degrees, x * T(57.295779513082320877))
TENURE_OF_1(RealResult, tanpi, sinpi(x) / cospi(x))
TENURE_OF_1(RealResult, acospi, acos(x) / T(M_PI))
TENURE_OF_1(RealResult, asinpi, asin(x) / T(M_PI))
TENURE_OF_1(RealResult, atanpi, atan(x) / T(M_PI))
TENURE_OF_2(RealResult, atan2pi, atan2(x, y) / T(M_PI))
TENURE_OF_2(RealResult, maxmag, fabs(x) > fabs(y) ? x : (fabs(y) > fabs(x) ? y : fmax(x, y)))
TENURE_OF_2(RealResult, minmag, fabs(x) < fabs(y) ? x : (fabs(y) < fabs(x) ? y : fmin(x, y)))
TENURE_OF_1(RealResult, radians, x * T(0.017453292519943295769))
TENURE_OF_1(RealResult, sign, std::isnan(x) ? T(0) : std::copysign(T(x != 0), x))
TENURE_OF_2(RealResult, powr, detail::scalar::powr(x, y))
TENURE_OF_2(RealResult, nextafter, detail::scalar::nextafter<detail::Element<R>>(x, y))
TENURE_OF_2(RealResult, step, y < x ? T(0) : T(1))
TENURE_OF_3(RealResult, fma, detail::scalar::fma<detail::Element<R>>(x, y, z))
TENURE_OF_3(RealResult, mad, (x * y) + z)
TENURE_OF_3(RealResult, mix, x + ((y - x) * z))
TENURE_OF_3(RealResult, smoothstep, (z = std::fmin(std::fmax((z - x) / (y - x), T(0)), T(1)), z * z * (3 - (2 * z))))

TENURE_OF_1(NumberResult, abs, x <= 0 ? T(0) - x : x)
TENURE_OF_2(NumberResult, min, y < x ? y : x)
TENURE_OF_2(NumberResult, max, x < y ? y : x)
TENURE_OF_3(ClampResult, clamp, detail::scalar::clamp(x, y, z))

TENURE_OF_1(WholeResult, clz, __builtin_clzg(detail::unsign(x), detail::bits<T>))
TENURE_OF_1(WholeResult, ctz, __builtin_ctzg(detail::unsign(x), detail::bits<T>))
TENURE_OF_1(WholeResult, popcount, __builtin_popcountg(detail::unsign(x)))
TENURE_OF_2(WholeResult, abs_diff, detail::unsign(max(x, y)) - detail::unsign(min(x, y)))
TENURE_OF_2(WholeResult, add_sat, __builtin_elementwise_add_sat(x, y))
TENURE_OF_2(WholeResult, sub_sat, __builtin_elementwise_sub_sat(x, y))
TENURE_OF_2(WholeResult, hadd, (x >> 1) + (y >> 1) + (x & y & 1))
TENURE_OF_2(WholeResult, rhadd, (x >> 1) + (y >> 1) + ((x | y) & 1))
TENURE_OF_2(WholeResult, mul24, x * y)
TENURE_OF_2(WholeResult, mul_hi, detail::highProduct(x, y))
TENURE_OF_2(WholeResult, rotate, __builtin_elementwise_fshl(detail::unsign(x), detail::unsign(x), detail::unsign(y)))
TENURE_OF_3(WholeResult, mad24, (x * y) + z)
TENURE_OF_3(WholeResult, mad_hi, detail::highProduct(x, y) + z)
TENURE_OF_3(WholeResult, mad_sat, detail::saturatedProductSum(x, y, z))

TENURE_TEST_1(isfinite) TENURE_TEST_1(isinf) TENURE_TEST_1(isnan) TENURE_TEST_1(signbit)
TENURE_TEST_2(isequal, x == y) TENURE_TEST_2(isnotequal, x != y) TENURE_TEST_2(isgreater, x > y)
TENURE_TEST_2(isgreaterequal, x >= y) TENURE_TEST_2(isless, x < y) TENURE_TEST_2(islessequal, x <= y)
TENURE_TEST_2(isordered, !std::isunordered(x, y)) TENURE_TEST_2(isunordered, std::isunordered(x, y))
TENURE_TEST_2(islessgreater, x < y || x > y)

/// As precise as the ordinary functions, and no faster.
namespace native {
using sycl::cos, sycl::exp, sycl::exp10, sycl::exp2, sycl::log, sycl::log10, sycl::log2, sycl::powr,
    sycl::rsqrt, sycl::sin, sycl::sqrt, sycl::tan;
TENURE_OF_1(RealResult, recip, 1 / x)
TENURE_OF_2(RealResult, divide, x / y)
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

/// Not SYCL's. It takes no type as its first template argument, so that argument-dependent lookup
/// does not prefer it to a program's own `clamp<half>`.
template <int = 0, class Y, class Z, class R = detail::NumberResult<half, Y, Z>, class X,
          detail::If<detail::isMixedHalf<X, Y, Z>> = 0>
R clamp(const X &x, const Y &least, const Z &most) {
  return clamp(R(x), R(least), R(most));
}

template <class X, class R = detail::RealResult<X>> auto isnormal(const X &x) {
  using T = detail::Wide<R>;
  constexpr T least = std::numeric_limits<detail::Element<R>>::min();
  return detail::test<R>([](T y) { return std::isfinite(y) && std::fabs(y) >= least; }, x);
}

template <class X, class N, class R = detail::RealResult<X, N>> R pown(const X &x, const N &n) {
  return detail::mapWithInt<R>([](auto y, int k) { return detail::scalar::pown(y, k); }, x, n);
}

template <class X, class N, class R = detail::RealResult<X, N>> R ldexp(const X &x, const N &n) {
  return detail::mapWithInt<R>([](auto y, int k) { return detail::scalar::ldexp(y, k); }, x, n);
}

template <class X, class Root, class R = detail::RealResult<X, Root>>
R rootn(const X &x, const Root &n) {
  return detail::mapWithInt<R>([](auto y, int k) { return detail::scalar::rootn(y, k); }, x, n);
}

template <class X, class R = detail::WholeResult<detail::Operand<X>>> auto nan(const X &code) {
  constexpr size_t size = sizeof(detail::Element<R>);
  using T = std::conditional_t<size == 2, half, std::conditional_t<size == 4, float, double>>;
  return detail::mapTo<T, R>([](auto /*code*/) { return std::numeric_limits<T>::quiet_NaN(); },
                             code);
}

template <class X, class Y, class R = detail::WholeResult<X>, class = detail::WholeResult<Y>>
auto upsample(const X &high, const Y &low) {
  using Narrow = detail::Element<R>;
  using Unsigned = std::make_unsigned_t<detail::Signed<2 * sizeof(Narrow)>>;
  using T = std::conditional_t<std::is_signed_v<Narrow>, std::make_signed_t<Unsigned>, Unsigned>;
  return detail::mapTo<T, R>(
      [](auto x, auto y) {
        return (static_cast<Unsigned>(x) << detail::bits<Narrow>) | detail::unsign(y);
      },
      high, low);
}

template <class X, class Y, class Z, class R = detail::NumberResult<X, Y, Z>>
R bitselect(const X &ifClear, const Y &ifSet, const Z &mask) {
  using T = detail::Element<R>;
  using Bits = detail::Signed<sizeof(T)>;
  return detail::mapTo<T, R>(
      [](T x, T y, T z) {
        const auto which = bit_cast<Bits>(z);
        return bit_cast<T>(
            static_cast<Bits>((bit_cast<Bits>(x) & ~which) | (bit_cast<Bits>(y) & which)));
      },
      ifClear, ifSet, mask);
}

// These read `x` before they write through the pointer, which may point to it.

template <class X, class Pointer, class R = detail::RealResult<X>>
R sincos(const X &x, Pointer cosine) {
  const R sine = sin(x);
  *cosine = cos(x);
  return sine;
}

template <class X, class Pointer, class R = detail::RealResult<X>>
R modf(const X &x, Pointer whole) {
  const R fraction = detail::map<R>(
      [](auto y) { return std::copysign(std::isinf(y) ? 0 : y - std::trunc(y), y); }, x);
  *whole = trunc(x);
  return fraction;
}

template <class X, class Pointer, class R = detail::RealResult<X>>
R fract(const X &x, Pointer below) {
  const R fraction =
      detail::map<R>([](auto y) { return detail::scalar::fract<detail::Element<R>>(y); }, x);
  *below = floor(x);
  return fraction;
}

template <class X, class Pointer, class R = detail::RealResult<X>>
R frexp(const X &x, Pointer exponent) {
  const R fraction = detail::map<R>([](auto y) { return detail::scalar::frexp(y).first; }, x);
  *exponent = detail::mapToInt([](auto y) { return detail::scalar::frexp(y).second; }, R(x));
  return fraction;
}

template <class X, class Pointer, class R = detail::RealResult<X>>
R lgamma_r(const X &x, Pointer sign) {
  const R logarithm = lgamma(x);
  *sign = detail::mapToInt([](auto y) { return detail::scalar::signOfGamma(y); }, R(x));
  return logarithm;
}

template <class X, class Y, class Pointer, class R = detail::RealResult<X, Y>>
R remquo(const X &x, const Y &y, Pointer quotient) {
  using T = detail::Wide<R>;
  const R rest = remainder(x, y);
  *quotient =
      detail::mapTo<int, R>([](T a, T b) { return detail::scalar::lowQuotient(a, b); }, x, y);
  return rest;
}

// The forms whose first template argument in SYCL is not the first parameter's type. A call comes
// here only if it gives that argument.

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming): the argument is a name.
#define TENURE_BY_POINTER(name)                                                                    \
  template <class Pointer, class... Arguments, class = decltype(*std::declval<Pointer>())>         \
  auto name(const Arguments &...arguments) {                                                       \
    return name(arguments...);                                                                     \
  }
TENURE_BY_POINTER(sincos)
TENURE_BY_POINTER(modf)
TENURE_BY_POINTER(fract)
TENURE_BY_POINTER(frexp)
TENURE_BY_POINTER(lgamma_r)
TENURE_BY_POINTER(remquo)
#undef TENURE_BY_POINTER
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)

template <class X, detail::If<detail::isVector<X>> = 0>
auto step(typename X::value_type edge, const detail::Exactly<X> &x) {
  return step(edge, x);
}

template <class X, detail::If<detail::isVector<X>> = 0>
auto smoothstep(typename X::value_type first, typename X::value_type last,
                const detail::Exactly<X> &x) {
  return smoothstep(first, last, x);
}

template <class X, class R = detail::RealResult<X>> auto ilogb(const X &x) {
  return detail::mapToInt([](auto y) { return detail::scalar::ilogb(y); }, R(x));
}

/// Of a `vec`, an element counts if its highest bit is set.
template <class X, class R = detail::WholeResult<X>> detail::Truth<R> any(const X &x) {
  bool found = false;
  for (size_t i = 0; i < detail::Parts<R>::count; ++i)
    found = found || (detail::elementAt(x, i) >> (std::is_same_v<detail::Element<R>, bool>
                                                      ? 0
                                                      : detail::bits<detail::Element<R>> - 1)) != 0;
  return found;
}

template <class X, class R = detail::WholeResult<X>> detail::Truth<R> all(const X &x) {
  for (size_t i = 0; i < detail::Parts<R>::count; ++i)
    if (!any(detail::elementAt(x, i)))
      return false;
  return true;
}

template <class X, class Y, class Mask, class R = detail::NumberResult<X, Y>>
R select(const X &ifNot, const Y &ifSo, const Mask &mask) {
  if constexpr (detail::isVector<R>)
    return R::each([&](size_t i) { return any(mask[i]) ? ifSo[i] : ifNot[i]; });
  else
    return mask ? ifSo : ifNot;
}

template <class X, class Y, class R = detail::RealResult<X, Y>>
detail::Element<R> dot(const X &x, const Y &y) {
  return detail::sumOfProducts(detail::widen<R>(x), detail::widen<R>(y));
}

template <class X, class Y, class R = detail::RealResult<X, Y>> R cross(const X &a, const Y &b) {
  const auto x = detail::widen<R>(a), y = detail::widen<R>(b);
  return R::each([&](size_t i) {
    return i == 3 ? 0 : (x[(i + 1) % 3] * y[(i + 2) % 3]) - (x[(i + 2) % 3] * y[(i + 1) % 3]);
  });
}

template <class X, class R = detail::RealResult<X>> detail::Element<R> length(const X &x) {
  return detail::scaledLength(detail::widen<R>(x));
}

template <class X, class Y, class R = detail::RealResult<X, Y>>
detail::Element<R> distance(const X &x, const Y &y) {
  return detail::scaledLength(detail::widen<R>(x) - detail::widen<R>(y));
}

template <class X, class R = detail::RealResult<X>> R normalize(const X &x) {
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
