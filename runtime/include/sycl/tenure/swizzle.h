// Swizzles, and the members that they share with `vec`.
#pragma once

#include "sycl/tenure/elementwise.h"
#include "sycl/tenure/multi_ptr.h"

#include <utility>

namespace sycl {

enum class rounding_mode : std::uint8_t { automatic, rte, rtz, rtp, rtn };

struct elem {
  static constexpr int x = 0, y = 1, z = 2, w = 3, r = 0, g = 1, b = 2, a = 3;
  static constexpr int s0 = 0, s1 = 1, s2 = 2, s3 = 3, s4 = 4, s5 = 5, s6 = 6, s7 = 7, s8 = 8,
                       s9 = 9, sA = 10, sB = 11, sC = 12, sD = 13, sE = 14, sF = 15;
};

template <class T, int Count> class vec;

namespace detail {

constexpr size_t stored(int count) { return count == 3 ? 4 : static_cast<size_t>(count); }

template <class To, rounding_mode Mode, class From> To converted(From value);

template <class T, int... At> class Swizzle;
template <class T> inline constexpr bool isSwizzle = false;
template <class T, int... At> inline constexpr bool isSwizzle<Swizzle<T, At...>> = true;

/// The `vec` that a swizzle stands for. Anything else is passed through.
template <class T> constexpr decltype(auto) evaluated(T &&value) {
  if constexpr (isSwizzle<std::decay_t<T>>)
    return std::forward<T>(value).elements();
  else
    return std::as_const(value);
}

/// The members of both `vec` and its swizzles. `Self` has `Count` elements of type `T`.
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Self` inherits them, access and all.
template <class Self, class Base, class T, int Count> class VecMembers : public Base {
  static constexpr int halfCount = (Count + 1) / 2;
  using Half = std::make_integer_sequence<int, halfCount>;
  struct NotAScalar {};

public:
  using Base::Base;

  constexpr operator std::conditional_t<Count == 1, T, NotAScalar>() const { return self()[0]; }
  static constexpr size_t byte_size() noexcept { return sizeof(T) * stored(Count); }
  size_t get_size() const { return byte_size(); }
  size_t get_count() const { return Count; }
  template <class To,
            If<Count == 1 && !std::is_same_v<To, T> && (isNumber<To> || std::is_enum_v<To>)> = 0>
  explicit constexpr operator To() const {
    return static_cast<To>(self()[0]);
  }

  template <class To, rounding_mode Mode = rounding_mode::automatic>
  vec<To, Count> convert() const {
    return vec<To, Count>::each([&](size_t i) { return converted<To, Mode, T>(self()[i]); });
  }
  template <class To> To as() const { return bit_cast<To>(evaluated(self())); }

  void load(size_t offset, const T *from) { self() = loaded(offset, from); }
  /// For a swizzle, whose own constness does not reach the elements.
  void load(size_t offset, const T *from) const { self() = loaded(offset, from); }
  void store(size_t offset, T *to) const {
    const vec<T, Count> value = self(); // `to` may point into it.
    for (size_t i = 0; i < value.size(); ++i)
      to[(offset * Count) + i] = value[i];
  }

  template <int... At> constexpr auto swizzle() & { return pick<At...>(*this); }
  template <int... At> constexpr auto swizzle() const & { return pick<At...>(*this); }
  template <int... At> constexpr auto swizzle() const && { return pick<At...>(std::move(*this)); }

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TENURE_ELEMENT(name)                                                                       \
  constexpr auto &name() { return at<elem::name>(self()); }                                        \
  constexpr auto &name() const { return at<elem::name>(self()); }
#define TENURE_VIEW(name, ...)                                                                     \
  constexpr auto name() & { return __VA_ARGS__(*this); }                                           \
  constexpr auto name() const & { return __VA_ARGS__(*this); }                                     \
  constexpr auto name() const && { return __VA_ARGS__(std::move(*this)); }
  // clang-format off
  TENURE_ELEMENT(x) TENURE_ELEMENT(y) TENURE_ELEMENT(z) TENURE_ELEMENT(w)
  TENURE_ELEMENT(r) TENURE_ELEMENT(g) TENURE_ELEMENT(b) TENURE_ELEMENT(a)
  TENURE_ELEMENT(s0) TENURE_ELEMENT(s1) TENURE_ELEMENT(s2) TENURE_ELEMENT(s3)
  TENURE_ELEMENT(s4) TENURE_ELEMENT(s5) TENURE_ELEMENT(s6) TENURE_ELEMENT(s7)
  TENURE_ELEMENT(s8) TENURE_ELEMENT(s9) TENURE_ELEMENT(sA) TENURE_ELEMENT(sB)
  TENURE_ELEMENT(sC) TENURE_ELEMENT(sD) TENURE_ELEMENT(sE) TENURE_ELEMENT(sF)
  TENURE_VIEW(lo, pickHalf<0, 1>) TENURE_VIEW(hi, pickHalf<halfCount, 1>)
  TENURE_VIEW(even, pickHalf<0, 2>) TENURE_VIEW(odd, pickHalf<1, 2>)

#ifdef SYCL_SIMPLE_SWIZZLES
#define TENURE_FOUR(i, j, k, l) TENURE_VIEW(i##j##k##l, pick<elem::i, elem::j, elem::k, elem::l>)
#define TENURE_THREE(p, q, s, t, i, j, k) TENURE_VIEW(i##j##k, pick<elem::i, elem::j, elem::k>) \
  TENURE_FOUR(i, j, k, p) TENURE_FOUR(i, j, k, q) TENURE_FOUR(i, j, k, s) TENURE_FOUR(i, j, k, t)
#define TENURE_TWO(p, q, s, t, i, j) TENURE_VIEW(i##j, pick<elem::i, elem::j>) \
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
#undef TENURE_VIEW
#undef TENURE_ELEMENT
  // NOLINTEND(bugprone-macro-parentheses)

private:
    // clang-format on

    constexpr Self &self() {
    return static_cast<Self &>(*this);
  }
  constexpr const Self &self() const { return static_cast<const Self &>(*this); }

  static auto loaded(size_t offset, const T *from) {
    return vec<T, Count>::each([&](size_t i) { return from[(offset * Count) + i]; });
  }
  template <int Index, class Vector> static constexpr auto &at(Vector &vector) {
    static_assert(Index < Count, "the vec has no such element");
    return vector[Index];
  }
  /// A view of a temporary `vec` would dangle, so that gives a copy.
  template <int... At, class Members> static constexpr auto pick(Members &&members) {
    static_assert(((At >= 0 && At < stored(Count)) && ...), "the vec has no such element");
    if constexpr (isSwizzle<Self>) {
      return members.self().template compose<At...>();
    } else {
      auto *elements = &members.self()[0];
      using View = Swizzle<std::remove_pointer_t<decltype(elements)>, At...>;
      const typename View::plain_type values(elements[At]...);
      if constexpr (std::is_lvalue_reference_v<Members>)
        return View(elements, values);
      else
        return values;
    }
  }
  template <int First, int Step, class Members> static constexpr auto pickHalf(Members &&members) {
    return pickEvery<First, Step>(std::forward<Members>(members), Half());
  }
  template <int First, int Step, class Members, int... I>
  static constexpr auto pickEvery(Members &&members, std::integer_sequence<int, I...> /*half*/) {
    return pick<(First + (I * Step))...>(std::forward<Members>(members));
  }
};

/// A view of the elements `At...` of a `vec`. `T` is const if they cannot be written. An index of
/// -1 is the undefined fourth element of a swizzle of three: writing it does nothing.
///
/// It is also a `vec`, of the values that it was made with or last assigned. A copy of a swizzle
/// reads those, and so does a temporary one, because either may outlive the `vec` that it views.
template <class T, int... At>
class Swizzle : public VecMembers<Swizzle<T, At...>, vec<std::remove_const_t<T>, sizeof...(At)>,
                                  std::remove_const_t<T>, sizeof...(At)> {
public:
  using value_type = std::remove_const_t<T>;
  using plain_type = vec<value_type, sizeof...(At)>;

  constexpr Swizzle(T *source, const plain_type &values, bool copy = false)
      : source_(source), copy_(copy) {
    own() = values;
  }
  constexpr Swizzle(const Swizzle &other) : Swizzle(other.source_, other.elements(), true) {}

  constexpr T &operator[](size_t index) const {
    if (copy_)
      return const_cast<T &>(own()[index]);
    stale_ = true;
    return viewed(index);
  }

  // NOLINTBEGIN(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment): SYCL's.
  constexpr Swizzle &operator=(const Swizzle &other) { return *this = other.elements(); }
  template <class Other = plain_type> constexpr Swizzle &operator=(const Other &other) {
    own() = write(other);
    return *this;
  }
  template <class Other = plain_type> constexpr const Swizzle &operator=(const Other &other) const {
    write(other);
    stale_ = true;
    return *this;
  }
  // NOLINTEND(misc-unconventional-assign-operator,bugprone-unhandled-self-assignment)

  /// Not SYCL's: the values.
  constexpr plain_type elements() const & {
    return copy_ ? own() : plain_type::each([&](size_t i) { return viewed(i); });
  }
  constexpr plain_type elements() const && { return stale_ ? elements() : own(); }

  /// Not SYCL's: the view of this view's elements `Second...`.
  template <int... Second> constexpr auto compose() const {
    constexpr int first[]{At..., -1};
    using View = Swizzle<T, first[Second]...>;
    return View(source_, typename View::plain_type((*this)[Second]...), copy_);
  }

  friend constexpr plain_type operator+(const Swizzle &a) { return a; }
  friend constexpr plain_type operator-(const Swizzle &a) { return -evaluated(a); }
  friend constexpr plain_type operator~(const Swizzle &a) { return ~evaluated(a); }
  friend constexpr auto operator!(const Swizzle &a) { return !evaluated(a); }

private:
  constexpr plain_type &own() { return *this; }
  constexpr const plain_type &own() const { return *this; }

  constexpr T &viewed(size_t index) const {
    size_t next = 0;
    int found = 0; // Not an array, which a GPU would keep in memory.
    ((found = next++ == index && At >= 0 ? At : found), ...);
    return source_[found];
  }

  template <class Other> constexpr plain_type write(const Other &other) const {
    plain_type value; // Read whole before any write, because the two sides may overlap.
    value = evaluated(other);
    size_t next = 0;
    ((At >= 0 ? void(source_[At] = value[next]) : void(), ++next), ...);
    return value;
  }

  T *source_;
  bool copy_;
  /// Whether the elements may have been written through this, without a change to `own()`.
  mutable bool stale_ = false;
};

template <class A> using IfSwizzle = If<isSwizzle<std::decay_t<A>>>;

template <class A, IfSwizzle<A> = 0> constexpr A &&operator++(A &&a) {
  return std::forward<A>(a) += Element<std::decay_t<A>>(1);
}
template <class A, IfSwizzle<A> = 0> constexpr A &&operator--(A &&a) {
  return std::forward<A>(a) -= Element<std::decay_t<A>>(1);
}
template <class A, IfSwizzle<A> = 0> constexpr auto operator++(A &&a, int) {
  const auto old = a.elements();
  return ++a, old;
}
template <class A, IfSwizzle<A> = 0> constexpr auto operator--(A &&a, int) {
  const auto old = a.elements();
  return --a, old;
}

// An operator with a swizzle on either side is that of the `vec` which the swizzle stands for.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define TENURE_BINARY(op)                                                                          \
  template <class A, class B, If<isSwizzle<std::decay_t<A>> || isSwizzle<std::decay_t<B>>> = 0>    \
  constexpr auto operator op(A &&a, B &&b)->decltype(evaluated(a) op evaluated(b)) {               \
    return evaluated(std::forward<A>(a)) op evaluated(std::forward<B>(b));                         \
  }
#define TENURE_ARITHMETIC(op)                                                                      \
  TENURE_BINARY(op)                                                                                \
  template <class A, class B,                                                                      \
            If<isSwizzle<std::decay_t<A>> || (isVector<std::decay_t<A>> && isSwizzle<B>)> = 0>     \
  constexpr A &&operator op## = (A && a, const B &b) {                                             \
    a = evaluated(a) op evaluated(b);                                                              \
    return std::forward<A>(a);                                                                     \
  }
// clang-format off
TENURE_ARITHMETIC(+) TENURE_ARITHMETIC(-) TENURE_ARITHMETIC(*) TENURE_ARITHMETIC(/)
TENURE_ARITHMETIC(%) TENURE_ARITHMETIC(<<) TENURE_ARITHMETIC(>>) TENURE_ARITHMETIC(&)
TENURE_ARITHMETIC(|) TENURE_ARITHMETIC(^)
TENURE_BINARY(==) TENURE_BINARY(!=) TENURE_BINARY(<) TENURE_BINARY(>)
TENURE_BINARY(<=) TENURE_BINARY(>=) TENURE_BINARY(&&) TENURE_BINARY(||)
// clang-format on
#undef TENURE_ARITHMETIC
#undef TENURE_BINARY
// NOLINTEND(bugprone-macro-parentheses)

} // namespace detail

template <class T, int... At>
struct is_device_copyable<detail::Swizzle<T, At...>> : std::true_type {};

} // namespace sycl
