#pragma once

#include "sycl/tenure/base.h"

#include <functional>
#include <limits>

namespace sycl {

// Not `detail` itself, where argument-dependent lookup would then find every function for a `half`.
namespace detail::narrow {

/// `++` and `--` for a number that has `+=` and `-=`.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Self` must stay trivial to construct.
template <class Self> struct Increments {
  constexpr Self &operator++() { return static_cast<Self &>(*this) += 1; }
  constexpr Self &operator--() { return static_cast<Self &>(*this) -= 1; }
  constexpr Self operator++(int) {
    const Self old = static_cast<Self &>(*this);
    return ++*this, old;
  }
  constexpr Self operator--(int) {
    const Self old = static_cast<Self &>(*this);
    return --*this, old;
  }
};

// Without F16C the host's compiler converts by calling libgcc, which takes up to 70 ns a value.
#if defined(__SYCL_DEVICE_ONLY__) || defined(__F16C__)
constexpr _Float16 toHalf(float value) { return static_cast<_Float16>(value); }
constexpr float toFloat(_Float16 value) { return static_cast<float>(value); }
#else
/// What the two formats' exponents differ by, in a `float`'s place for one.
inline constexpr std::uint32_t biasDifference = (127 - 15) << 23;

/// To the nearest, or on a tie to the even one.
constexpr _Float16 toHalf(float value) {
  const auto bits = sycl::bit_cast<std::uint32_t>(value);
  const std::uint32_t magnitude = bits & 0x7FFF'FFFF;
  std::uint32_t result = 0x7C00; // Infinity.
  if (magnitude > 0x7F80'0000) {
    result = 0x7E00 | (magnitude >> 13 & 0x3FF);
  } else if (magnitude < sycl::bit_cast<std::uint32_t>(0x1p-14F)) {
    // A subnormal half counts in 2^-24, and so does a float from 1/2 to 1. The sum rounds.
    result = sycl::bit_cast<std::uint32_t>(sycl::bit_cast<float>(magnitude) + 0.5F) & 0x7FF;
  } else if (magnitude < sycl::bit_cast<std::uint32_t>(0x1p16F)) {
    result = (magnitude - biasDifference + 0xFFF + (magnitude >> 13 & 1)) >> 13;
  }
  return sycl::bit_cast<_Float16>(static_cast<std::uint16_t>((bits >> 16 & 0x8000) | result));
}

constexpr float toFloat(_Float16 value) {
  const std::uint32_t bits = sycl::bit_cast<std::uint16_t>(value), magnitude = bits & 0x7FFF;
  std::uint32_t result = (magnitude << 13) + biasDifference;
  if (magnitude >= 0x7C00) // A NaN becomes a quiet one.
    result |= magnitude > 0x7C00 ? 0x7FC0'0000 : 0x7F80'0000;
  else if (magnitude < 0x400)
    result = sycl::bit_cast<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  return sycl::bit_cast<float>((bits & 0x8000) << 16 | result);
}
#endif

/// Anything else would be rounded twice on its way through a `float`.
template <class T> constexpr _Float16 toHalf(T value) { return static_cast<_Float16>(value); }

} // namespace detail::narrow

/// With a floating-point operand it acts as a `float`; with a `half` or an integer, the result is
/// rounded to a `half`.
class half : public detail::narrow::Increments<half> {
  template <class T>
  static constexpr bool narrow = std::is_same_v<T, half> || std::is_integral_v<T>;
  template <class A, class B> using IfHalf = detail::If<narrow<A> && narrow<B>>;

public:
  half() = default;
  template <class T, detail::If<std::is_arithmetic_v<T>> = 0>
  constexpr half(T value) : value_(detail::narrow::toHalf(value)) {}

  constexpr operator float() const { return detail::narrow::toFloat(value_); }

  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define TENURE_ARITHMETIC(op)                                                                      \
  template <class A, class B, IfHalf<A, B> = 0> friend constexpr half operator op(A a, B b) {      \
    return static_cast<float>(a) op static_cast<float>(b);                                         \
  }                                                                                                \
  constexpr half &operator op## = (half other) { return *this = *this op other; }
  TENURE_ARITHMETIC(+)
  TENURE_ARITHMETIC(-)
  TENURE_ARITHMETIC(*)
  TENURE_ARITHMETIC(/)
#undef TENURE_ARITHMETIC
  // NOLINTEND(bugprone-macro-parentheses)

  constexpr half operator+() const { return *this; }
  constexpr half operator-() const { return -static_cast<float>(*this); }

private:
  _Float16 value_;
};

/// OpenCL C's scalars, which programs name whatever their backend.
namespace opencl {
using cl_bool = bool;
using cl_char = std::int8_t;
using cl_uchar = std::uint8_t;
using cl_short = std::int16_t;
using cl_ushort = std::uint16_t;
using cl_int = std::int32_t;
using cl_uint = std::uint32_t;
using cl_long = std::int64_t;
using cl_ulong = std::uint64_t;
using cl_half = half;
using cl_float = float;
using cl_double = double;
} // namespace opencl

namespace ext::oneapi {
class bfloat16;
} // namespace ext::oneapi

namespace detail {
template <class T>
inline constexpr bool isReal = std::is_floating_point_v<T> || std::is_same_v<T, half>;
template <class T> inline constexpr bool isNumber = isReal<T> || std::is_integral_v<T>;
template <class T>
inline constexpr bool isFloating = isReal<T> || std::is_same_v<T, ext::oneapi::bfloat16>;
} // namespace detail

} // namespace sycl

template <> struct std::numeric_limits<sycl::half> : std::numeric_limits<float> {
  static constexpr int digits = 11, digits10 = 3, max_digits10 = 5;
  static constexpr int min_exponent = -13, min_exponent10 = -4, max_exponent = 16,
                       max_exponent10 = 4;

  static constexpr sycl::half min() noexcept { return 0x1p-14F; }
  static constexpr sycl::half max() noexcept { return 65504.0F; }
  static constexpr sycl::half lowest() noexcept { return -65504.0F; }
  static constexpr sycl::half epsilon() noexcept { return 0x1p-10F; }
  static constexpr sycl::half round_error() noexcept { return 0.5F; }
  static constexpr sycl::half denorm_min() noexcept { return 0x1p-24F; }
  static constexpr sycl::half infinity() noexcept { return numeric_limits<float>::infinity(); }
  static constexpr sycl::half quiet_NaN() noexcept { return numeric_limits<float>::quiet_NaN(); }
  static constexpr sycl::half signaling_NaN() noexcept {
    return sycl::bit_cast<sycl::half>(std::uint16_t{0x7D00});
  }
};

template <> struct std::hash<sycl::half> : std::hash<float> {};
