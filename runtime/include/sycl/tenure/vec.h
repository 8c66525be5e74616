#pragma once

#include "sycl/tenure/elementwise.h"
#include "sycl/tenure/multi_ptr.h"

#include <cmath>

namespace sycl {

enum class rounding_mode : std::uint8_t { automatic, rte, rtz, rtp, rtn };

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7, s8 = 8,
                       s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

template <class T, int Count> class vec;

namespace detail {

template <size_t Bytes>
using Signed =
    std::conditional_t<Bytes <= 2, std::conditional_t<Bytes == 1, std::int8_t, std::int16_t>,
                       std::conditional_t<Bytes == 4, std::int32_t, std::int64_t>>;

constexpr size_t stored(int count) { return count == 3 ? 4 : static_cast<size_t>(count); }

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

/// A copy of some elements of `Source`, through which they can be assigned.
template <class Source, int... At>
class Swizzle : public vec<typename Source::value_type, sizeof...(At)> {
  using Value = vec<typename Source::value_type, sizeof...(At)>;

public:
  explicit Swizzle(Source &source) : Value(source[At]...), source_(source) {}
  Swizzle(const Swizzle &) = default;

  // NOLINTBEGIN(bugprone-macro-parentheses)
  Swizzle &operator=(const Swizzle &other) { return *this = static_cast<const Value &>(other); }
  template <class Other> Swizzle &operator=(const Other &other) {
    Value &value = *this;
    value = other;
    size_t next = 0;
    ((source_[At] = value[next++]), ...);
    return *this;
  }
#define TENURE_UPDATE(op)                                                                          \
  template <class Other> void operator op## = (const Other &other) && {                            \
    *this = static_cast<const Value &>(*this) op other;                                            \
  }
  // clang-format off
  TENURE_UPDATE(+) TENURE_UPDATE(-) TENURE_UPDATE(*) TENURE_UPDATE(/) TENURE_UPDATE(%)
  TENURE_UPDATE(<<) TENURE_UPDATE(>>) TENURE_UPDATE(&) TENURE_UPDATE(|) TENURE_UPDATE(^)
#undef TENURE_UPDATE
  // NOLINTEND(bugprone-macro-parentheses)

private:
  Source &source_;
  // clang-format on
};

/// Half of the elements of `source`: `First`, `First + Step` and so on.
template <int First, int Step, class Source, int... I>
auto halfOf(Source &source, std::integer_sequence<int, I...> /*half*/) {
  return Swizzle<Source, (First + (I * Step))...>(source);
}

template <class T, int Count>
using VecBase = Elementwise<vec<T, Count>, vec<Signed<sizeof(T)>, Count>, T,
                            static_cast<size_t>(Count), stored(Count)>;

} // namespace detail

template <class T, int Count>
class alignas(sizeof(T) * detail::stored(Count) < 64 ? sizeof(T) * detail::stored(Count) : 64) vec
    : public detail::VecBase<T, Count> {
  static_assert(Count == 1 || Count == 2 || Count == 3 || Count == 4 || Count == 8 || Count == 16,
                "a vec has 1, 2, 3, 4, 8 or 16 elements");
  static constexpr int halfCount = (Count + 1) / 2;
  using Half = std::make_integer_sequence<int, halfCount>;
  struct NotAScalar {};

public:
  using plain_type = vec;
  using detail::VecBase<T, Count>::VecBase;

  constexpr vec &operator=(const T &all) { return *this = vec(all); }
  constexpr operator std::conditional_t<Count == 1, T, NotAScalar>() const { return (*this)[0]; }
  static constexpr size_t byte_size() noexcept { return sizeof(vec); }

  template <class To, rounding_mode Mode = rounding_mode::automatic>
  vec<To, Count> convert() const {
    return vec<To, Count>::each([&](size_t i) { return detail::converted<To, Mode>((*this)[i]); });
  }
  template <class To> To as() const { return bit_cast<To>(*this); }

  void load(size_t offset, const T *from) {
    *this = vec::each([&](size_t i) { return from[(offset * Count) + i]; });
  }
  void store(size_t offset, T *to) const {
    for (size_t i = 0; i < vec::size(); ++i)
      to[(offset * Count) + i] = (*this)[i];
  }

#define TENURE_BOTH(name, ...)                                                                     \
  constexpr decltype(auto) name() { return __VA_ARGS__; }                                          \
  constexpr decltype(auto) name() const { return __VA_ARGS__; }
#define TENURE_ELEMENT(name) TENURE_BOTH(name, at<elem::name>(*this))
  // clang-format off
  TENURE_ELEMENT(x) TENURE_ELEMENT(y) TENURE_ELEMENT(z) TENURE_ELEMENT(w)
  TENURE_ELEMENT(r) TENURE_ELEMENT(g) TENURE_ELEMENT(b) TENURE_ELEMENT(a)
  TENURE_ELEMENT(s0) TENURE_ELEMENT(s1) TENURE_ELEMENT(s2) TENURE_ELEMENT(s3)
  TENURE_ELEMENT(s4) TENURE_ELEMENT(s5) TENURE_ELEMENT(s6) TENURE_ELEMENT(s7)
  TENURE_ELEMENT(s8) TENURE_ELEMENT(s9) TENURE_ELEMENT(sA) TENURE_ELEMENT(sB)
  TENURE_ELEMENT(sC) TENURE_ELEMENT(sD) TENURE_ELEMENT(sE) TENURE_ELEMENT(sF)
  TENURE_BOTH(lo, detail::halfOf<0, 1>(*this, Half()))
  TENURE_BOTH(hi, detail::halfOf<halfCount, 1>(*this, Half()))
  TENURE_BOTH(even, detail::halfOf<0, 2>(*this, Half()))
  TENURE_BOTH(odd, detail::halfOf<1, 2>(*this, Half()))

#ifdef SYCL_SIMPLE_SWIZZLES
#define TENURE_FOUR(i, j, k, l) TENURE_BOTH(i##j##k##l, swizzle<elem::i, elem::j, elem::k, elem::l>())
#define TENURE_THREE(p, q, s, t, i, j, k) TENURE_BOTH(i##j##k, swizzle<elem::i, elem::j, elem::k>()) \
  TENURE_FOUR(i, j, k, p) TENURE_FOUR(i, j, k, q) TENURE_FOUR(i, j, k, s) TENURE_FOUR(i, j, k, t)
#define TENURE_TWO(p, q, s, t, i, j) TENURE_BOTH(i##j, swizzle<elem::i, elem::j>()) \
  TENURE_THREE(p, q, s, t, i, j, p) TENURE_THREE(p, q, s, t, i, j, q) \
  TENURE_THREE(p, q, s, t, i, j, s) TENURE_THREE(p, q, s, t, i, j, t)
#define TENURE_ONE(p, q, s, t, i) TENURE_TWO(p, q, s, t, i, p) TENURE_TWO(p, q, s, t, i, q) \
  TENURE_TWO(p, q, s, t, i, s) TENURE_TWO(p, q, s, t, i, t)
#define TENURE_SWIZZLES(p, q, s, t) TENURE_ONE(p, q, s, t, p) TENURE_ONE(p, q, s, t, q) \
  TENURE_ONE(p, q, s, t, s) TENURE_ONE(p, q, s, t, t)
  TENURE_SWIZZLES(x, y, z, w) TENURE_SWIZZLES(r, g, b, a)
#undef TENURE_SWIZZLES
#undef TENURE_ONE
#undef TENURE_TWO
#undef TENURE_THREE
#undef TENURE_FOUR
#endif
#undef TENURE_ELEMENT
#undef TENURE_BOTH

  template <int... At> auto swizzle() { return detail::Swizzle<vec, At...>(*this); }
  template <int... At> auto swizzle() const { return detail::Swizzle<const vec, At...>(*this); }
  // clang-format on

private:
  template <int Index, class Self> static constexpr auto &at(Self &self) {
    static_assert(Index < Count, "the vec has no such element");
    return self[Index];
  }
};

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
