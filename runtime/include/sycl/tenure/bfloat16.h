// sycl_ext_oneapi_bfloat16: the upper half of a `float`. Arithmetic is done in `float`.
#pragma once

#include "sycl/tenure/math.h"

namespace sycl::ext::oneapi {

class bfloat16 : public detail::narrow::Increments<bfloat16> {
  template <class T>
  static constexpr bool isOperand = std::is_same_v<T, bfloat16> || detail::isNumber<T>;
  template <class A, class B> using IfOperands = detail::If<isOperand<A> && isOperand<B>>;

public:
  bfloat16() = default;
  template <class T, detail::If<detail::isNumber<T>> = 0>
  constexpr bfloat16(T value) : bits_(rounded(static_cast<float>(value))) {}

  constexpr operator float() const { return sycl::bit_cast<float>(std::uint32_t{bits_} << 16); }
  constexpr operator half() const { return static_cast<float>(*this); }

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and operators.
#define TENURE_BINARY(Result, op)                                                                  \
  template <class A, class B, IfOperands<A, B> = 0>                                                \
  friend constexpr Result operator op(A a, B b) {                                                  \
    return static_cast<float>(a) op static_cast<float>(b);                                         \
  }
#define TENURE_ARITHMETIC(op)                                                                      \
  TENURE_BINARY(bfloat16, op)                                                                      \
  template <class B, IfOperands<B, B> = 0> constexpr bfloat16 &operator op## = (B other) {         \
    return *this = *this op other;                                                                 \
  }
  TENURE_ARITHMETIC(+)
  TENURE_ARITHMETIC(-)
  TENURE_ARITHMETIC(*)
  TENURE_ARITHMETIC(/)
  TENURE_BINARY(bool, ==)
  TENURE_BINARY(bool, !=)
  TENURE_BINARY(bool, <)
  TENURE_BINARY(bool, >)
  TENURE_BINARY(bool, <=)
  TENURE_BINARY(bool, >=)
#undef TENURE_ARITHMETIC
#undef TENURE_BINARY
  // NOLINTEND(bugprone-macro-parentheses)

  constexpr bfloat16 operator-() const { return -static_cast<float>(*this); }

private:
  /// To the nearest, or on a tie to the even one. A NaN stays one, whichever bits it has.
  static constexpr std::uint16_t rounded(float value) {
    const auto bits = sycl::bit_cast<std::uint32_t>(value);
    const bool nan = (bits & 0x7FFF'FFFF) > 0x7F80'0000;
    return static_cast<std::uint16_t>((nan ? bits | 0x40'0000 : bits + 0x7FFF + (bits >> 16 & 1)) >>
                                      16);
  }

  std::uint16_t bits_;
};

} // namespace sycl::ext::oneapi

namespace sycl::detail {

template <class T> using IfBfloat16 = If<std::is_same_v<Element<T>, ext::oneapi::bfloat16>>;

template <class X, class Compute, class... More>
auto mapBfloat16(const Compute &compute, const X &x, const More &...more) {
  const auto at = [&](size_t i) -> ext::oneapi::bfloat16 {
    return compute(static_cast<float>(elementAt(x, i)), static_cast<float>(elementAt(more, i))...);
  };
  if constexpr (isVector<X>)
    return X::each(at);
  else
    return at(0);
}

} // namespace sycl::detail

// sycl_ext_oneapi_bfloat16_math_functions, on a scalar or on each element of a vector.
namespace sycl::ext::oneapi::experimental {

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TENURE_FUNCTION(name)                                                                      \
  template <class X, class... More, sycl::detail::IfBfloat16<X> = 0>                               \
  auto name(const X &x, const More &...more) {                                                     \
    return sycl::detail::mapBfloat16([](auto... all) { return sycl::name(all...); }, x, more...);  \
  }
// clang-format off
TENURE_FUNCTION(ceil) TENURE_FUNCTION(cos) TENURE_FUNCTION(exp) TENURE_FUNCTION(exp10)
TENURE_FUNCTION(exp2) TENURE_FUNCTION(fabs) TENURE_FUNCTION(floor) TENURE_FUNCTION(fma)
TENURE_FUNCTION(fmax) TENURE_FUNCTION(fmin) TENURE_FUNCTION(log) TENURE_FUNCTION(log10)
TENURE_FUNCTION(log2) TENURE_FUNCTION(rint) TENURE_FUNCTION(rsqrt) TENURE_FUNCTION(sin)
TENURE_FUNCTION(sqrt) TENURE_FUNCTION(tanh) TENURE_FUNCTION(trunc)
#undef TENURE_FUNCTION
// NOLINTEND(bugprone-macro-parentheses)

template <class X, sycl::detail::IfBfloat16<X> = 0> auto isnan(const X &x) { return x != x; } // NOLINT(misc-redundant-expression)
// clang-format on

} // namespace sycl::ext::oneapi::experimental

template <> struct std::hash<sycl::ext::oneapi::bfloat16> : std::hash<float> {};

template <> struct std::numeric_limits<sycl::ext::oneapi::bfloat16> : std::numeric_limits<float> {
  using Type = sycl::ext::oneapi::bfloat16;
  static constexpr bool is_iec559 = false;
  static constexpr int digits = 8, digits10 = 2, max_digits10 = 4;

  static constexpr Type min() noexcept { return 0x1p-126F; }
  static constexpr Type max() noexcept { return 0x1.FEp127F; }
  static constexpr Type lowest() noexcept { return -max(); }
  static constexpr Type epsilon() noexcept { return 0x1p-7F; }
  static constexpr Type round_error() noexcept { return 0.5F; }
  static constexpr Type denorm_min() noexcept { return 0x1p-133F; }
  static constexpr Type infinity() noexcept { return numeric_limits<float>::infinity(); }
  static constexpr Type quiet_NaN() noexcept { return numeric_limits<float>::quiet_NaN(); }
  static constexpr Type signaling_NaN() noexcept {
    return sycl::bit_cast<Type>(std::uint16_t{0x7FA0});
  }
};
