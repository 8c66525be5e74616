#pragma once

#include "sycl/tenure/multi_ptr.h"
#include "sycl/tenure/swizzle.h"

#include <cmath>

namespace sycl {

namespace detail {

template <size_t Bytes>
using Signed =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;

/// The sign of `real - exact`, where a `double` may not hold `exact` but is close to it.
template <class T> int compareExactly(double real, T exact) {
  const auto near = static_cast<double>(exact);
  if constexpr (std::is_integral_v<T> && sizeof(T) == 8)
    if (real == near) {
      if (real >= static_cast<double>(std::numeric_limits<T>::max()))
        return 1;
      return (static_cast<T>(real) > exact) - (static_cast<T>(real) < exact);
    }
  return (real > near) - (real < near);
}

template <class To, rounding_mode Mode, class From> To converted(From value) {
  using Round = rounding_mode;
  constexpr bool directed = Mode == Round::rtz || Mode == Round::rtp || Mode == Round::rtn;
  if constexpr (isFloating<From> && !isFloating<To>) {
    const std::conditional_t<std::is_same_v<From, double>, double, float> real = value;
    if (Mode == Round::rte)
      return static_cast<To>(std::rint(real));
    if (Mode == Round::rtp || Mode == Round::rtn)
      return static_cast<To>(Mode == Round::rtp ? std::ceil(real) : std::floor(real));
    return static_cast<To>(real);
  } else if constexpr (isFloating<To> && directed) {
    // The nearest value, moved to its neighbour if it is on the wrong side.
    const To nearest = static_cast<To>(value);
    const bool down = Mode == Round::rtn || (Mode == Round::rtz && value > From(0));
    if (compareExactly(static_cast<double>(nearest), value) != (down ? 1 : -1))
      return nearest;
    using Bits = Signed<sizeof(To)>;
    const Bits bits = bit_cast<Bits>(nearest);
    return bit_cast<To>(static_cast<Bits>(bits + ((bits < 0) == down ? 1 : -1)));
  } else {
    return static_cast<To>(value);
  }
}

template <class T, int Count>
using VecBase = VecMembers<vec<T, Count>,
                           Elementwise<vec<T, Count>, vec<Signed<sizeof(T)>, Count>, T,
                                       static_cast<size_t>(Count), stored(Count)>,
                           T, Count>;

} // namespace detail

template <class T, int Count>
class alignas(sizeof(T) * detail::stored(Count) < 64 ? sizeof(T) * detail::stored(Count) : 64) vec
    : public detail::VecBase<T, Count> {
  static_assert(Count == 1 || Count == 2 || Count == 3 || Count == 4 || Count == 8 || Count == 16,
                "a vec has 1, 2, 3, 4, 8 or 16 elements");
  template <class Element, int... At>
  using IfSame =
      detail::If<std::is_same_v<std::remove_const_t<Element>, T> && sizeof...(At) == Count>;

public:
  using plain_type = vec;
  using detail::VecBase<T, Count>::VecBase;

  vec() = default;
  template <class Element, int... At, IfSame<Element, At...> = 0>
  constexpr vec(const detail::Swizzle<Element, At...> &view) : vec(view.elements()) {}
  template <class Element, int... At, IfSame<Element, At...> = 0>
  constexpr vec(detail::Swizzle<Element, At...> &&view) : vec(std::move(view).elements()) {}

  template <class U = T, detail::If<std::is_convertible_v<const U &, T> &&
                                    (Count > 1 || !detail::isVector<U>)> = 0>
  constexpr vec &operator=(const U &all) {
    return *this = vec(static_cast<T>(all));
  }
  template <class Element, int... At, IfSame<Element, At...> = 0>
  constexpr vec &operator=(const detail::Swizzle<Element, At...> &view) {
    return *this = view.elements();
  }
  template <class Element, int... At, IfSame<Element, At...> = 0>
  constexpr vec &operator=(detail::Swizzle<Element, At...> &&view) {
    return *this = std::move(view).elements();
  }
};

template <class T, int... At>
vec(const detail::Swizzle<T, At...> &) -> vec<std::remove_const_t<T>, sizeof...(At)>;
template <class T, class... More,
          detail::If<(std::is_same_v<T, More> && ...) && !detail::isVector<T>> = 0>
vec(T, More...) -> vec<T, sizeof...(More) + 1>;

template <class T, size_t Count>
class marray : public detail::Elementwise<marray<T, Count>, marray<bool, Count>, T, Count, Count> {
  struct NotAScalar {};

public:
  using plain_type = marray;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;
  using detail::Elementwise<marray, marray<bool, Count>, T, Count, Count>::Elementwise;

  constexpr operator std::conditional_t<Count == 1, T, NotAScalar>() const { return (*this)[0]; }
  constexpr marray &operator=(const T &all) { return *this = marray(all); }
  constexpr T *begin() { return &(*this)[0]; }
  constexpr T *end() { return begin() + Count; }
  constexpr const T *begin() const { return &(*this)[0]; }
  constexpr const T *end() const { return begin() + Count; }
};

template <class T, class... More,
          detail::If<(std::is_same_v<T, More> && ...) && !detail::isVector<T>> = 0>
marray(T, More...) -> marray<T, sizeof...(More) + 1>;

#define TENURE_VECTOR(name, T, count)                                                              \
  using name##count = vec<T, count>;                                                               \
  using m##name##count = marray<T, count>;
#define TENURE_VECTORS(name, T)                                                                    \
  TENURE_VECTOR(name, T, 2)                                                                        \
  TENURE_VECTOR(name, T, 3)                                                                        \
  TENURE_VECTOR(name, T, 4) TENURE_VECTOR(name, T, 8) TENURE_VECTOR(name, T, 16)
TENURE_VECTORS(char, std::int8_t)
TENURE_VECTORS(schar, std::int8_t)
TENURE_VECTORS(uchar, std::uint8_t)
TENURE_VECTORS(short, std::int16_t)
TENURE_VECTORS(ushort, std::uint16_t)
TENURE_VECTORS(int, std::int32_t)
TENURE_VECTORS(uint, std::uint32_t)
TENURE_VECTORS(long, std::int64_t)
TENURE_VECTORS(ulong, std::uint64_t)
TENURE_VECTORS(half, half)
TENURE_VECTORS(float, float)
TENURE_VECTORS(double, double)
#undef TENURE_VECTORS
#undef TENURE_VECTOR

using mbool2 = marray<bool, 2>;
using mbool3 = marray<bool, 3>;
using mbool4 = marray<bool, 4>;
using mbool8 = marray<bool, 8>;
using mbool16 = marray<bool, 16>;

} // namespace sycl
