// How the built-in functions find the types of their results, and reach each element of a vector.
#pragma once

#include "sycl/tenure/vec.h"

namespace sycl::detail {

template <class T> struct Is {
  using type = T;
};

Is<half> chooseScalar(half);
Is<float> chooseScalar(float);
Is<double> chooseScalar(double);
Is<int> chooseScalar(int);
Is<std::uint16_t> chooseScalar(std::uint16_t);
Is<std::uint32_t> chooseScalar(std::uint32_t);
Is<std::uint64_t> chooseScalar(std::uint64_t);

/// SYCL's functions of real scalars are overloads and not templates. So they take a class that
/// converts to a scalar, such as an `atomic_ref`, as that scalar.
template <class T, class = void> struct Converted : Is<T> {};
template <class T>
struct Converted<T,
                 std::enable_if_t<std::is_class_v<T> && !isVector<T>,
                                  std::void_t<decltype(chooseScalar(std::declval<const T &>()))>>>
    : decltype(chooseScalar(std::declval<const T &>())){};
template <class T> using Operand = typename Converted<T>::type;

template <class T> Element<Operand<T>> operandAt(const T &argument, size_t index) {
  return elementAt(argument, index);
}

/// The type of a result: a vector among the arguments, or else the type that their sum has.
template <class First, class... Rest> constexpr auto common() {
  if constexpr (isVector<First>)
    return Is<typename First::plain_type>();
  else if constexpr (std::is_same_v<First, ext::oneapi::bfloat16>)
    return common<float, Rest...>();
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
template <class... A>
using RealResult = std::enable_if_t<isReal<Element<Common<Operand<A>...>>>, Common<Operand<A>...>>;
template <class... A>
using WholeResult = std::enable_if_t<std::is_integral_v<Element<Common<A...>>>, Common<A...>>;
template <class... A>
using NumberResult = std::enable_if_t<isNumber<Element<Common<A...>>>, Common<A...>>;

template <class X, class... Bounds>
inline constexpr bool isMixedHalf =
    std::is_same_v<X, half> && !(std::is_same_v<Bounds, half> && ...);
template <class... A> using ClampResult = std::enable_if_t<!isMixedHalf<A...>, NumberResult<A...>>;

/// What elements are computed in.
template <class T>
using Wide = std::conditional_t<std::is_same_v<Element<T>, half>, float, Element<T>>;

template <class Result, class Compute, class... A>
Result map(const Compute &compute, const A &...arguments) {
  if constexpr (isVector<Result>)
    return Result::each(
        [&](size_t i) { return compute(static_cast<Wide<Result>>(operandAt(arguments, i))...); });
  else
    return static_cast<Result>(compute(static_cast<Wide<Result>>(operandAt(arguments, 0))...));
}

/// The same, for a function whose second argument is an `int`, which a `float` could not hold.
template <class Result, class Compute, class X, class N>
Result mapWithInt(const Compute &compute, const X &x, const N &n) {
  const auto at = [&](size_t i) {
    return compute(static_cast<Wide<Result>>(operandAt(x, i)), static_cast<int>(operandAt(n, i)));
  };
  if constexpr (isVector<Result>)
    return Result::each(at);
  else
    return static_cast<Result>(at(0));
}

/// A `T` for each element of an `Of`.
template <class T, class Of> struct Rebind : Is<T> {};
template <class T, class U, int Count> struct Rebind<T, vec<U, Count>> : Is<vec<T, Count>> {};
template <class T, class U, size_t Count>
struct Rebind<T, marray<U, Count>> : Is<marray<T, Count>> {};

template <class T, class Of, class Compute, class... A>
auto mapTo(const Compute &compute, const A &...arguments) {
  const auto at = [&](size_t i) { return static_cast<T>(compute(operandAt(arguments, i)...)); };
  if constexpr (isVector<Of>)
    return Rebind<T, Of>::type::each(at);
  else
    return at(0);
}

template <class X, class Compute> auto mapToInt(const Compute &compute, const X &x) {
  return mapTo<int, X>([&](Wide<X> each) { return compute(each); }, x);
}

template <class T> inline constexpr bool isVec = false;
template <class T, int Count> inline constexpr bool isVec<vec<T, Count>> = true;
/// What `any` and `all` return.
template <class T> using Truth = std::conditional_t<isVec<T>, int, bool>;

/// The elements of a scalar or a vector, in the type that they are computed in.
template <class R, class X> auto widen(const X &x) {
  return marray<Wide<R>, Parts<R>::count>::each([&](size_t i) { return operandAt(x, i); });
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
    return holds(static_cast<Wide<Of>>(operandAt(arguments, i))...);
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

template <class T> T saturatedProductSum(T a, T b, T c) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto product = static_cast<Unsigned>(std::uint64_t{unsign(a)} * unsign(b));
  const auto low = static_cast<Unsigned>(product + unsign(c));
  const auto high = static_cast<T>(highProduct(a, b) + (low < product ? 1 : 0) - (c < 0 ? 1 : 0));
  if (high == static_cast<T>(static_cast<T>(low) < 0 ? -1 : 0))
    return static_cast<T>(low);
  return high < 0 ? std::numeric_limits<T>::min() : std::numeric_limits<T>::max();
}

} // namespace sycl::detail
