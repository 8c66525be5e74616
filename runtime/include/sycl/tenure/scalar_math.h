// The built-in functions that are more than a call of <cmath>, on a `float` or a `double`. A `half`
// is computed as a `float`; where that matters, `Result` is the type that the caller rounds to.
#pragma once

#include "sycl/tenure/half.h"

#include <cmath>
#include <utility>

// Not `detail` itself, where argument-dependent lookup would find these for a `vec`.
namespace sycl::detail::scalar {

template <class T> T exp10(T x) {
  if constexpr (std::is_same_v<T, float>)
    return ::exp10f(x);
  else if constexpr (std::is_same_v<T, double>)
    return ::exp10(x);
  else
    return std::pow(T(10), x);
}

template <class T> T cbrt(T x) {
  const T root = std::cbrt(x);
  if (sizeof(T) == 4 || x == 0 || !std::isfinite(x))
    return root;
  return root - ((root - (x / (root * root))) / 3); // One Newton step: glibc's errs by over 2 ulps.
}

/// sin(pi * (x + quarters / 2)), for an `x` that is not negative. A zero result is +0.
template <class T> T sinOfHalfTurns(T x, int quarters) {
  if (!std::isfinite(x))
    return std::numeric_limits<T>::quiet_NaN();
  // Both subtractions are exact, so pi's rounding error meets only an angle of at most 1/4.
  x -= 2 * std::floor(x / 2);
  const T nearest = std::rint(2 * x);
  const T angle = static_cast<T>(M_PI) * (x - (nearest / 2));
  quarters += static_cast<int>(nearest);
  const T value = (quarters & 1) != 0 ? std::cos(angle) : std::sin(angle);
  return (quarters & 2) != 0 ? 0 - value : value;
}

template <class T> T remainder(T x, T y) {
  const T rest = std::remainder(x, y);
  return rest == 0 ? std::copysign(rest, x) : rest; // glibc loses the sign if `y` is subnormal.
}

/// libclc's is -inf at -inf, and overflows for a tiny negative `float`.
template <class T> T lgamma(T x) {
  if (std::fabs(x) < std::numeric_limits<T>::epsilon())
    return -std::log(std::fabs(x));
  return std::isinf(x) ? std::fabs(x) : std::lgamma(x);
}

/// Stirling's series. libclc takes exp(lgamma(x)), which is over 100 ulps off.
template <class T> T tgamma(T x) {
  if (std::fabs(x) < std::numeric_limits<T>::epsilon())
    return 1 / x;
  if (std::isnan(x) || (x < 0 && x == std::floor(x)))
    return std::numeric_limits<T>::quiet_NaN();
  // The series is accurate from `least` on. Beyond `most` the result is infinite or 0.
  constexpr T least = sizeof(T) == 4 ? 4 : 10, most = sizeof(T) == 4 ? 45 : 200;
  const T a = std::fmin(std::fabs(x), most);
  T shift = 0, product = 1; // gamma(a) = gamma(a + shift) / product
  while (a + shift < least)
    product *= a + shift++;
  const T y = a + shift, roundingOfY = a - (y - shift), r = 1 / (y * y);
  const T tail = T(1.0 / 1188) + (r * (T(-691.0 / 360360) + (r / 156)));
  const T series =
      (T(1.0 / 12) +
       (r * (T(-1.0 / 360) + (r * (T(1.0 / 1260) + (r * (T(-1.0 / 1680) + (r * tail)))))))) /
      y;
  // gamma(a) = root * rest, in two factors so that neither overflows.
  const T root = std::pow(y, (y / 2) - T(0.25));
  const T rest = T(2.5066282746310005024) * std::exp(series + (roundingOfY * std::log(y))) *
                 (root * std::exp(-y)) / product;
  if (x > 0)
    return root * rest;
  return static_cast<T>(M_PI) / (-a * sinOfHalfTurns(-x, 0)) / rest / root;
}

/// With a huge `double` exponent, libclc confuses overflow with underflow.
template <class T> T pow(T x, T y) {
  if (sizeof(T) == 8 && std::fabs(y) > 16384 && std::isfinite(x) && x != 0)
    if (const T exponent = y * std::log2(std::fabs(x)); std::fabs(exponent) > 4096)
      return std::pow(std::copysign(T(1), x), y) *
             (exponent > 0 ? std::numeric_limits<T>::infinity() : 0);
  return std::pow(x, y);
}

/// Multiplies by powers of two, because libclc's flushes subnormal numbers and loses a NaN.
template <class T> T ldexp(T x, int n) {
  if constexpr (sizeof(T) > 8) {
    return std::ldexp(x, n);
  } else {
    using Limits = std::numeric_limits<T>;
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    constexpr int most = Limits::max_exponent - 1, least = Limits::min_exponent - 1;
    const auto twoTo = [](int k) {
      return bit_cast<T>(static_cast<Bits>(k + most) << (Limits::digits - 1));
    };
    // A step down is so short that, if it rounds, the rest of `n` takes the result to 0.
    for (int steps = 0; steps < 2 && (n > most || n < least); ++steps) {
      const int step = n > 0 ? most : least + Limits::digits;
      x *= twoTo(step);
      n -= step;
    }
    return x * twoTo(n > most ? most : (n < least ? least : n));
  }
}

template <class T> T powr(T x, T y) {
  const bool undefined = !(x >= 0) || std::isnan(y) || (x == 1 && std::isinf(y)) ||
                         (y == 0 && (x == 0 || std::isinf(x)));
  return undefined ? std::numeric_limits<T>::quiet_NaN() : pow(std::fabs(x), y);
}

template <class T> T pown(T x, int n) {
  // A `float` holds every `int` up to 2^24, and beyond that every multiple of 256.
  const int rest = sizeof(T) > 4 || (n >= -(1 << 24) && n <= 1 << 24) ? 0 : n % 256;
  T magnitude = std::pow(std::fabs(x), static_cast<T>(n - rest));
  if (rest != 0)
    magnitude *= std::pow(std::fabs(x), static_cast<T>(rest));
  return n % 2 != 0 ? std::copysign(magnitude, x) : magnitude;
}

template <class T> T clamp(T x, T least, T most) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fmin(std::fmax(x, least), most);
  } else {
    x = x < least ? least : x;
    return most < x ? most : x;
  }
}

template <class Result, class T> T nextafter(T x, T y) {
  if constexpr (std::is_same_v<Result, half>) {
    if (std::isunordered(x, y) || x == y)
      return std::isnan(x) ? x : y;
    if (x == 0)
      return std::copysign(T(std::numeric_limits<half>::denorm_min()), y);
    const int step = (x < y) == (x > 0) ? 1 : -1;
    return bit_cast<half>(static_cast<std::uint16_t>(bit_cast<std::uint16_t>(half(x)) + step));
  } else {
    return std::nextafter(x, y);
  }
}

template <class Result, class T> T fma(T x, T y, T z) {
  if constexpr (std::is_same_v<Result, half>) {
    // The product is exact. Rounding the sum to a `float` and then to a `half` could err, so an
    // inexact sum is given an odd last bit, which no tie between two halves has.
    const T product = x * y, sum = product + z, ofZ = sum - product;
    const T error = (product - (sum - ofZ)) + (z - ofZ);
    const auto bits = bit_cast<std::uint32_t>(sum);
    if (!std::isfinite(sum) || error == 0)
      return sum;
    return bit_cast<T>(((error < 0) != (sum < 0) ? bits - 1 : bits) | 1U);
  } else {
    return std::fma(x, y, z);
  }
}

template <class Result, class T> T fract(T x) {
  if (!std::isfinite(x) || x == 0)
    return std::isnan(x) ? x : std::copysign(T(0), x);
  return std::fmin(x - std::floor(x), 1 - (T(std::numeric_limits<Result>::epsilon()) / 2));
}

template <class T> std::pair<T, int> frexp(T x) {
  int exponent = 0;
  const T fraction = std::isfinite(x) ? std::frexp(x, &exponent) : x;
  return {fraction, exponent};
}

/// The exponent is divided exactly, so that the rounding of `1 / n` meets only a small number.
template <class T> T rootn(T x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0))
    return std::numeric_limits<T>::quiet_NaN();
  const auto [fraction, exponent] = frexp(std::fabs(x));
  const T root =
      ldexp(std::pow(ldexp(fraction, exponent % n), 1 / static_cast<T>(n)), exponent / n);
  return n % 2 != 0 ? std::copysign(root, x) : root;
}

/// 0 at the poles.
template <class T> int signOfGamma(T x) {
  if (x > 0)
    return 1;
  const T below = std::floor(x);
  if (!(below < x))
    return 0;
  return std::fmod(below, T(2)) == 0 ? 1 : -1;
}

/// The lowest seven bits of the quotient that `remainder` takes away, with its sign.
template <class T> int lowQuotient(T x, T y) {
  if (!std::isfinite(x) || std::isnan(y) || y == 0)
    return 0;
  const T divisor = std::fabs(y), reduced = std::fmod(std::fabs(x), 128 * divisor);
  const T whole = std::rint((reduced / divisor) - (std::remainder(reduced, divisor) / divisor));
  return (static_cast<int>(whole) & 127) * (std::signbit(x) != std::signbit(y) ? -1 : 1);
}

/// A device's library has its own values for these cases, and a kernel sees the host's macros.
template <class T> int ilogb(T x) {
  if (std::isnan(x))
    return FP_ILOGBNAN;
  return x == 0 ? FP_ILOGB0 : std::ilogb(x);
}

} // namespace sycl::detail::scalar
