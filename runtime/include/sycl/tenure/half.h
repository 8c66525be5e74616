#pragma once

#include "sycl/tenure/base.h"

#include <functional>
#include <limits>

namespace sycl {

/// With a floating-point operand it acts as a `float`; with a `half` or an integer, the result is
/// rounded to a `half`.
class half {
  template <class T>
  static constexpr bool narrow = std::is_same_v<T, half> || std::is_integral_v<T>;
  template <class A, class B> using IfHalf = detail::If<narrow<A> && narrow<B>>;

public:
  half() = default;
  template <class T, detail::If<std::is_arithmetic_v<T>> = 0>
  constexpr half(T value) : value_(static_cast<_Float16>(value)) {}

  constexpr operator float() const { return static_cast<float>(value_); }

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
  constexpr half &operator++() { return *this += 1; }
  constexpr half &operator--() { return *this -= 1; }
  constexpr half operator++(int) {
    const half old = *this;
    return ++*this, old;
  }
  constexpr half operator--(int) {
    const half old = *this;
    return --*this, old;
  }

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
