// Each floating-point built-in, beside its value in `long double` and the error that it may have.
// SYCL 2020 gives no bounds of its own, so these, and the results at the edges, are OpenCL C's.
#pragma once

#include <sycl/sycl.hpp>

#include <cmath>

namespace tenure::test {

using Exact = long double;

/// The arguments of one evaluation. `u`, `v` and `w` are in [0, 1], for the functions whose error
/// is bounded only there.
template <class T> struct Arguments {
  T x, y, z, u, v, w;
  int n;
};

/// What else a row says of its function.
enum Tolerance : std::uint8_t {
  Relative, ///< The ulps are the result's, and a zero has the right sign.
  AnyZero,  ///< The same, but a zero may have either sign.
  MayFlush, ///< Relative, but on a GPU a subnormal `float` may count as 0, as OpenCL allows.
  Absolute, ///< The ulps are those of 1, or of the result if that is larger.
};

// ROW(the call in `sycl`, ulps, tolerance, the exact value). 0.5 ulp is correct rounding.
// clang-format off
#define TENURE_LIKE_C(ROW, call, ulps) ROW(call, ulps, Relative, std::call)
#define TENURE_FUNCTIONS(ROW) \
  TENURE_LIKE_C(ROW, acos(x), 4)               TENURE_LIKE_C(ROW, acosh(x), 4) \
  TENURE_LIKE_C(ROW, asin(x), 4)               TENURE_LIKE_C(ROW, asinh(x), 4) \
  TENURE_LIKE_C(ROW, atan(x), 5)               TENURE_LIKE_C(ROW, atanh(x), 5) \
  TENURE_LIKE_C(ROW, atan2(x, y), 6)           TENURE_LIKE_C(ROW, cbrt(x), 2) \
  TENURE_LIKE_C(ROW, ceil(x), 0)               TENURE_LIKE_C(ROW, copysign(x, y), 0) \
  TENURE_LIKE_C(ROW, cos(x), 4)                TENURE_LIKE_C(ROW, cosh(x), 4) \
  TENURE_LIKE_C(ROW, erf(x), 16)               TENURE_LIKE_C(ROW, expm1(x), 3) \
  TENURE_LIKE_C(ROW, fabs(x), 0)               TENURE_LIKE_C(ROW, fdim(x, y), 0.5) \
  TENURE_LIKE_C(ROW, floor(x), 0)              TENURE_LIKE_C(ROW, fma(x, y, z), 0.5) \
  TENURE_LIKE_C(ROW, hypot(x, y), 4)           TENURE_LIKE_C(ROW, ldexp(x, n), 0.5) \
  TENURE_LIKE_C(ROW, log(x), 3)                TENURE_LIKE_C(ROW, log2(x), 3) \
  TENURE_LIKE_C(ROW, log10(x), 3)              TENURE_LIKE_C(ROW, log1p(x), 2) \
  TENURE_LIKE_C(ROW, logb(x), 0)               TENURE_LIKE_C(ROW, pow(x, y), 16) \
  TENURE_LIKE_C(ROW, rint(x), 0)               TENURE_LIKE_C(ROW, round(x), 0) \
  TENURE_LIKE_C(ROW, sin(x), 4)                TENURE_LIKE_C(ROW, sinh(x), 4) \
  TENURE_LIKE_C(ROW, tan(x), 5)                TENURE_LIKE_C(ROW, tanh(x), 5) \
  TENURE_LIKE_C(ROW, tgamma(x), 16)            TENURE_LIKE_C(ROW, trunc(x), 0) \
  TENURE_LIKE_C(ROW, isfinite(x), 0)           TENURE_LIKE_C(ROW, isinf(x), 0) \
  TENURE_LIKE_C(ROW, isnan(x), 0)              TENURE_LIKE_C(ROW, signbit(x), 0) \
  TENURE_LIKE_C(ROW, isunordered(x, y), 0)     TENURE_LIKE_C(ROW, isless(x, y), 0) \
  TENURE_LIKE_C(ROW, islessequal(x, y), 0)     TENURE_LIKE_C(ROW, isgreater(x, y), 0) \
  TENURE_LIKE_C(ROW, isgreaterequal(x, y), 0)  TENURE_LIKE_C(ROW, sqrt(x), sizeof(T) == 4 ? 3 : 0.5) \
  ROW(erfc(x),             16, MayFlush, std::erfc(x)) \
  ROW(exp(x),              3,  MayFlush, std::exp(x)) \
  ROW(exp2(x),             3,  MayFlush, std::exp2(x)) \
  ROW(fmod(x, y),          0,  MayFlush, std::fmod(x, y)) \
  ROW(remainder(x, y),     0,  MayFlush, std::remainder(x, y)) \
  ROW(isequal(x, y),       0,  Relative, x == y) \
  ROW(isnotequal(x, y),    0,  Relative, x != y) \
  ROW(isordered(x, y),     0,  Relative, !std::isunordered(x, y)) \
  ROW(isnormal(x),         0,  Relative, std::isfinite(x) && std::fabs(x) >= Exact(Limits::min())) \
  ROW(ilogb(x) % 2048,     0,  Relative, std::ilogb(x) % 2048) \
  ROW(lgamma(x),           64, Absolute, std::lgamma(x)) /* The specification gives no bound. */ \
  ROW(exp10(x),            3,  Relative, std::pow(10.0L, x)) \
  ROW(rsqrt(x),            2,  Relative, 1 / std::sqrt(x)) \
  ROW(sinpi(x),            4,  Relative, exact::sinpi(x)) \
  ROW(cospi(x),            4,  Relative, exact::cospi(x)) \
  ROW(tanpi(x),            6,  Relative, exact::sinpi(x) / (exact::cospi(x) + 0)) \
  ROW(acospi(x),           5,  Relative, std::acos(x) / M_PIl) \
  ROW(asinpi(x),           5,  Relative, std::asin(x) / M_PIl) \
  ROW(atanpi(x),           5,  Relative, std::atan(x) / M_PIl) \
  ROW(atan2pi(x, y),       6,  Relative, std::atan2(x, y) / M_PIl) \
  ROW(rootn(x, n),         16, Relative, exact::rootn(x, n)) \
  ROW(maxmag(x, y),        0,  AnyZero,  exact::byMagnitude(x, y)) \
  ROW(minmag(x, y),        0,  AnyZero,  std::isunordered(x, y) ? std::fmin(x, y) : (exact::byMagnitude(x, y) == x ? y : x)) \
  ROW(islessgreater(x, y), 0,  Relative, std::islessgreater(x, y)) \
  ROW(pown(x, n),          16, Relative, std::pow(x, Exact(n))) \
  ROW(powr(x, y),          16, Relative, std::exp2(y * std::log2(x))) \
  ROW(nextafter(x, y),     0,  Relative, exact::nextafter<T>(x, y)) \
  ROW(degrees(x),          2,  Relative, x * 180 / M_PIl) \
  ROW(radians(x),          2,  Relative, x * M_PIl / 180) \
  ROW(sign(x),             0,  Relative, x == 0 ? x : (x > 0) - (x < 0)) \
  ROW(step(x, y),          0,  Relative, y < x ? 0 : 1) \
  ROW(fmax(x, y),          0,  AnyZero,  std::fmax(x, y)) \
  ROW(fmin(x, y),          0,  AnyZero,  std::fmin(x, y)) \
  ROW(max(u, v),           0,  AnyZero,  std::fmax(u, v)) \
  ROW(min(u, v),           0,  AnyZero,  std::fmin(u, v)) \
  ROW(clamp(x, -u, v),     0,  AnyZero,  std::fmin(std::fmax(x, -u), v)) \
  ROW(mad(u, v, w),        1,  Absolute, (u * v) + w) \
  ROW(mix(u, v, w),        2,  Absolute, u + ((v - u) * w)) \
  ROW(smoothstep(-u, v + 1, w), 8, Absolute, exact::smooth((w + u) / (Exact(T(v + 1)) + u))) \
  ROW(native::recip(x),    2.5, Relative, 1 / x) \
  ROW(native::divide(x, y), 2.5, Relative, x / y) \
  ROW(sincos(x, &second),  4,  Relative, std::sin(x)) \
  ROW(sincos(x, &second) * 0 + second, 4, Relative, std::cos(x)) \
  ROW(modf(x, &second),    0,  Relative, std::modf(x, &second)) \
  ROW(isnan(sycl::modf(x, &second)) ? x : second, 0, Relative, std::trunc(x)) \
  ROW(fract(x, &second),   0.5, Relative, exact::fract<T>(x)) \
  ROW(isnan(sycl::fract(x, &second)) ? x : second, 0, Relative, std::floor(x)) \
  ROW(frexp(x, &n),        0,  Relative, std::frexp(x, &n)) \
  ROW(isnan(sycl::frexp(x, &n)) ? -n : n, 0, Relative, std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0) \
  ROW(length(V(x, y, z)),  sizeof(T) == 2 ? 1 : 4.25, Relative, exact::length(x, y, z)) \
  ROW(distance(V(x, y, z), V(u, v, w)), 8.5, Relative, exact::length(x - u, y - v, z - w)) \
  ROW(normalize(V(x, y, z))[0], 5, Relative, exact::normalized(x, y, z)) \
  ROW(dot(V(u, v, w), V(w, -u, v)), 5, Absolute, (u * w) - (v * u) + (w * v)) \
  ROW(cross(V(u, v, w), V(w, u, v))[0], 3, Absolute, (v * v) - (w * u))
// clang-format on

namespace exact {

inline Exact sinpi(Exact x) {
  const Exact near = std::remainder(x, 1.0L);
  if (near == 0)
    return std::copysign(0.0L, x);
  return std::sin(M_PIl * near) * (std::fabs(std::remainder(x, 2.0L)) > 0.5L ? -1 : 1);
}

inline Exact cospi(Exact x) { return sinpi(0.5L - std::fabs(std::remainder(x, 2.0L))); }
inline Exact rootn(Exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0))
    return NAN;
  return std::copysign(std::pow(std::fabs(x), 1.0L / n), n % 2 != 0 ? x : 1);
}
inline Exact byMagnitude(Exact x, Exact y) {
  if (std::isunordered(x, y) || std::fabs(x) == std::fabs(y))
    return std::fmax(x, y);
  return std::fabs(x) > std::fabs(y) ? x : y;
}
inline Exact smooth(Exact t) { return t * t * (3 - (2 * t)); }
inline Exact length(Exact x, Exact y, Exact z) { return std::sqrt((x * x) + (y * y) + (z * z)); }

inline Exact normalized(Exact x, Exact y, Exact z) {
  const auto unit = [](Exact part) {
    return std::isinf(part) ? std::copysign(1.0L, part) : 0 * part;
  };
  if (std::isinf(x) || std::isinf(y) || std::isinf(z))
    return unit(x) / length(unit(x), unit(y), unit(z));
  return length(x, y, z) == 0 ? x : x / length(x, y, z);
}

/// The distance between the values of `T` just above the magnitude of `x`.
template <class T> Exact ulp(Exact x) {
  using Limits = std::numeric_limits<T>;
  return std::ldexp(1.0L,
                    std::clamp(std::ilogb(x), Limits::min_exponent - 1, Limits::max_exponent - 1) +
                        1 - Limits::digits);
}

template <class T> Exact nextafter(Exact x, Exact y) {
  if (std::isunordered(x, y) || x == y)
    return std::isnan(x) ? x : y;
  if (std::isinf(x))
    return std::copysign(Exact(std::numeric_limits<T>::max()), x);
  const Exact next = x + (ulp<T>(std::nextafter(x, y)) * (x < y ? 1 : -1));
  return next == 0 ? std::copysign(next, x) : next;
}

template <class T> Exact fract(Exact x) {
  if (std::isinf(x) || x == 0)
    return std::copysign(0.0L, x);
  return std::min(x - std::floor(x), 1 - ulp<T>(0.5L));
}

} // namespace exact

/// Writes the result of each function, in the order of the rows.
template <class T> void evaluate(const Arguments<T> &arguments, T *out) {
  using V = sycl::vec<T, 3>;
  const auto [x, y, z, u, v, w, given] = arguments;
  T second;
  int n = 0;
#define TENURE_EVALUATE(call, ...) n = given, *out++ = static_cast<T>(sycl::call);
  TENURE_FUNCTIONS(TENURE_EVALUATE)
#undef TENURE_EVALUATE
}

/// Calls `visit(text, ulps, tolerance, exact value)` for each function, in the same order.
template <class T, class Visit> void eachExactValue(const Arguments<T> &given, const Visit &visit) {
  using Limits = std::numeric_limits<T>;
  const Exact x = given.x, y = given.y, z = given.z, u = given.u, v = given.v, w = given.w;
  Exact second = 0;
  int n = 0;
#define TENURE_VISIT(call, ulps, tolerance, value)                                                 \
  n = given.n, visit(#call, ulps, tolerance, static_cast<Exact>(value));
  TENURE_FUNCTIONS(TENURE_VISIT)
#undef TENURE_VISIT
}

} // namespace tenure::test
