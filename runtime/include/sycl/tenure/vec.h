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

template <class To, rounding_mode Mode, class From> To converted(From value) {
  using Round = rounding_mode;
  constexpr bool directed = Mode == Round::rtz || Mode == Round::rtp || Mode == Round::rtn;
  if constexpr (isReal<From> && !isReal<To>) {
    const std::conditional_t<std::is_same_v<From, double>, double, float> real = value;
    if (Mode == Round::rte)
      return static_cast<To>(std::rint(real));
    if (Mode == Round::rtp || Mode == Round::rtn)
      return static_cast<To>(Mode == Round::rtp ? std::ceil(real) : std::floor(real));
    return static_cast<To>(real);
  } else if constexpr (isReal<To> && directed) {
    static_assert(sizeof(From) < 8 || isReal<From>,
                  "a 64-bit integer converts only to the nearest value");
    // The nearest value, moved to its neighbour if it is on the wrong side.
    const To nearest = static_cast<To>(value);
    const auto exact = static_cast<double>(value);
    const auto got = static_cast<double>(nearest);
    const bool down = Mode == Round::rtn || (Mode == Round::rtz && exact > 0);
    if (!(down ? got > exact : got < exact))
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

  constexpr vec &operator=(const T &all) { return *this = vec(all); }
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
public:
  using plain_type = marray;
  using iterator = T *;
  using const_iterator = const T *;
  using detail::Elementwise<marray, marray<bool, Count>, T, Count, Count>::Elementwise;

  constexpr marray &operator=(const T &all) { return *this = marray(all); }
  constexpr T *begin() { return &(*this)[0]; }
  constexpr T *end() { return begin() + Count; }
  constexpr const T *begin() const { return &(*this)[0]; }
  constexpr const T *end() const { return begin() + Count; }
};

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

} // namespace sycl
