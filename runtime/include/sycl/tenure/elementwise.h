// The storage, constructors and operators that `vec` and `marray` share.
#pragma once

#include "sycl/tenure/half.h"

namespace sycl::detail {

struct AnyVector {};
template <class T>
inline constexpr bool isVector = std::is_convertible_v<const T *, const AnyVector *>;

template <class T, bool = isVector<T>> struct Parts {
  using Element = T;
  static constexpr size_t count = 1;
};
template <class T> struct Parts<T, true> {
  using Element = typename T::value_type;
  static constexpr size_t count = T::size();
};

template <class T> using Element = typename Parts<T>::Element;

/// A scalar is every element of itself.
template <class T> constexpr decltype(auto) elementAt(const T &value, size_t index) {
  if constexpr (isVector<T>)
    return value[index];
  else
    return value;
}

/// `Mask` is what comparisons give. In it true is -1, or in an array of `bool` just true.
template <class Self, class Mask, class T, size_t Count, size_t Stored>
class Elementwise : public AnyVector {
  template <class Part> static constexpr bool fits = std::is_convertible_v<Element<Part>, T>;
  template <class U>
  using IfScalar = If<std::is_convertible_v<const U &, T> && (Count > 1 || !isVector<U>)>;

public:
  using value_type = T;
  using element_type = T;

  // NOLINTBEGIN(bugprone-crtp-constructor-accessibility): `Self` inherits them, access and all.
  constexpr Elementwise() = default;
  explicit constexpr Elementwise(const T &all) {
    for (size_t i = 0; i < Count; ++i)
      at_[i] = all;
  }
  template <class... Part, If<(sizeof...(Part) > 1 || !(isVector<Part> || ...)) &&
                              (fits<Part> && ...) && (Parts<Part>::count + ... + 0) == Count> = 0>
  constexpr Elementwise(const Part &...parts) {
    size_t next = 0;
    const auto append = [&](const auto &part) {
      for (size_t i = 0; i < Parts<std::decay_t<decltype(part)>>::count; ++i)
        at_[next++] = static_cast<T>(elementAt(part, i));
    };
    (append(parts), ...);
  }
  // NOLINTEND(bugprone-crtp-constructor-accessibility)

  static constexpr size_t size() noexcept { return Count; }
  constexpr T &operator[](size_t index) { return at_[index]; }
  constexpr const T &operator[](size_t index) const { return at_[index]; }

  /// Not SYCL's: the value whose element `i` is `compute(i)`.
  template <class Compute> static constexpr Self each(const Compute &compute) {
    Self result;
    for (size_t i = 0; i < Count; ++i)
      result[i] = static_cast<T>(compute(i));
    return result;
  }
  template <class Holds> static constexpr Mask where(const Holds &holds) {
    return Mask::each([&](size_t i) { return holds(i) ? -1 : 0; });
  }

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and operators.
#define TENURE_BINARY(Result, make, op)                                                            \
  friend constexpr Result operator op(const Self &a, const Self &b) {                              \
    return make([&](size_t i) { return a[i] op b[i]; });                                           \
  }                                                                                                \
  template <class U, IfScalar<U> = 0>                                                              \
  friend constexpr Result operator op(const Self &a, const U &b) {                                 \
    return a op Self(static_cast<T>(b));                                                           \
  }                                                                                                \
  template <class U, IfScalar<U> = 0>                                                              \
  friend constexpr Result operator op(const U &a, const Self &b) {                                 \
    return Self(static_cast<T>(a)) op b;                                                           \
  }
#define TENURE_ARITHMETIC(op)                                                                      \
  TENURE_BINARY(Self, each, op)                                                                    \
  friend constexpr Self &operator op## = (Self & a, const Self &b) { return a = a op b; }          \
  template <class U, IfScalar<U> = 0>                                                              \
  friend constexpr Self &operator op## = (Self & a, const U &b) {                                  \
    return a = a op b;                                                                             \
  }
#define TENURE_RELATION(op) TENURE_BINARY(Mask, where, op)
  // clang-format off
  TENURE_ARITHMETIC(+) TENURE_ARITHMETIC(-) TENURE_ARITHMETIC(*) TENURE_ARITHMETIC(/)
  TENURE_ARITHMETIC(%) TENURE_ARITHMETIC(<<) TENURE_ARITHMETIC(>>) TENURE_ARITHMETIC(&)
  TENURE_ARITHMETIC(|) TENURE_ARITHMETIC(^)
  TENURE_RELATION(==) TENURE_RELATION(!=) TENURE_RELATION(<) TENURE_RELATION(>)
  TENURE_RELATION(<=) TENURE_RELATION(>=) TENURE_RELATION(&&) TENURE_RELATION(||)
#undef TENURE_RELATION
#undef TENURE_ARITHMETIC
  // NOLINTEND(bugprone-macro-parentheses)
#undef TENURE_BINARY

  friend constexpr Self operator+(const Self &a) { return a; }
  // clang-format on
  friend constexpr Self operator-(const Self &a) {
    return each([&](size_t i) { return -a[i]; });
  }
  friend constexpr Self operator~(const Self &a) {
    return each([&](size_t i) { return ~a[i]; });
  }
  friend constexpr Mask operator!(const Self &a) {
    return where([&](size_t i) { return !a[i]; });
  }
  friend constexpr Self &operator++(Self &a) { return a += T(1); }
  friend constexpr Self &operator--(Self &a) { return a -= T(1); }
  friend constexpr Self operator++(Self &a, int) {
    const Self old = a;
    return ++a, old;
  }
  friend constexpr Self operator--(Self &a, int) {
    const Self old = a;
    return --a, old;
  }

private:
  T at_[Stored]{};
};

} // namespace sycl::detail
