// range, id, item and nd_range.
#pragma once

#include "sycl/tenure/base.h"

namespace sycl {

template <int Dimensions = 1, bool WithOffset = true> class TENURE_SECOND_LAYOUT item;

namespace detail {

struct NotANumber {};
/// What an index converts to: only one of one dimension is a number.
template <int Dimensions> using AsNumber = std::conditional_t<Dimensions == 1, size_t, NotANumber>;

/// What `range` and `id` share.
template <class Self, int Dimensions> class Coordinates {
  static_assert(Dimensions >= 1 && Dimensions <= 3, "an index space has one to three dimensions");
  template <class T> using IfWhole = If<std::is_integral_v<T> || std::is_enum_v<T>>;

  template <class Compute> static constexpr Self each(const Compute &compute) {
    Self result;
    for (int d = 0; d < Dimensions; ++d)
      result[d] = static_cast<size_t>(compute(d));
    return result;
  }

public:
  static constexpr int dimensions = Dimensions;

  // NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Self` inherits it, access and all.
  constexpr Coordinates() = default;
  template <int D = Dimensions, If<D == 1> = 0> constexpr Coordinates(size_t x) noexcept : at_{x} {}
  template <int D = Dimensions, If<D == 2> = 0>
  constexpr Coordinates(size_t x, size_t y) noexcept : at_{x, y} {}
  template <int D = Dimensions, If<D == 3> = 0>
  constexpr Coordinates(size_t x, size_t y, size_t z) noexcept : at_{x, y, z} {}

  constexpr size_t get(int dimension) const noexcept { return at_[dimension]; }
  constexpr size_t &operator[](int dimension) noexcept { return at_[dimension]; }
  constexpr size_t operator[](int dimension) const noexcept { return at_[dimension]; }

  friend constexpr bool operator==(const Self &a, const Self &b) noexcept {
    for (int d = 0; d < Dimensions; ++d)
      if (a[d] != b[d])
        return false;
    return true;
  }
  friend constexpr bool operator!=(const Self &a, const Self &b) noexcept { return !(a == b); }

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators.
#define TENURE_EQUALITY(op)                                                                        \
  template <class T, IfWhole<T> = 0>                                                               \
  friend constexpr bool operator op(const Self &a, T b) noexcept {                                 \
    return a op Self(static_cast<size_t>(b));                                                      \
  }                                                                                                \
  template <class T, IfWhole<T> = 0>                                                               \
  friend constexpr bool operator op(T a, const Self &b) noexcept {                                 \
    return Self(static_cast<size_t>(a)) op b;                                                      \
  }
#define TENURE_BINARY(op)                                                                          \
  friend constexpr Self operator op(const Self &a, const Self &b) noexcept {                       \
    return each([&](int d) { return a[d] op b[d]; });                                              \
  }                                                                                                \
  template <class T, IfWhole<T> = 0>                                                               \
  friend constexpr Self operator op(const Self &a, T b) noexcept {                                 \
    return each([&](int d) { return a[d] op static_cast<size_t>(b); });                            \
  }                                                                                                \
  template <class T, IfWhole<T> = 0>                                                               \
  friend constexpr Self operator op(T a, const Self &b) noexcept {                                 \
    return each([&](int d) { return static_cast<size_t>(a) op b[d]; });                            \
  }
#define TENURE_ARITHMETIC(op)                                                                      \
  TENURE_BINARY(op)                                                                                \
  template <class T> friend constexpr Self &operator op## = (Self & a, const T &b) noexcept {      \
    return a = a op b;                                                                             \
  }
  // clang-format off
  TENURE_EQUALITY(==) TENURE_EQUALITY(!=)
  TENURE_ARITHMETIC(+) TENURE_ARITHMETIC(-) TENURE_ARITHMETIC(*) TENURE_ARITHMETIC(/)
  TENURE_ARITHMETIC(%) TENURE_ARITHMETIC(<<) TENURE_ARITHMETIC(>>) TENURE_ARITHMETIC(&)
  TENURE_ARITHMETIC(|) TENURE_ARITHMETIC(^)
  TENURE_BINARY(<) TENURE_BINARY(>) TENURE_BINARY(<=) TENURE_BINARY(>=)
  TENURE_BINARY(&&) TENURE_BINARY(||)
#undef TENURE_ARITHMETIC
#undef TENURE_EQUALITY
  // NOLINTEND(bugprone-macro-parentheses)
#undef TENURE_BINARY

  friend constexpr Self operator+(const Self &a) noexcept { return a; }
  // clang-format on
  friend constexpr Self operator-(const Self &a) noexcept { return 0 - a; }
  friend constexpr Self &operator++(Self &a) noexcept { return a += 1; }
  friend constexpr Self &operator--(Self &a) noexcept { return a -= 1; }
  friend constexpr Self operator++(Self &a, int) noexcept { return (a += 1) - 1; }
  friend constexpr Self operator--(Self &a, int) noexcept { return (a -= 1) + 1; }

private:
  size_t at_[static_cast<size_t>(Dimensions)]{};
};

} // namespace detail

template <int Dimensions = 1>
class range : public detail::Coordinates<range<Dimensions>, Dimensions> {
public:
  using detail::Coordinates<range, Dimensions>::Coordinates;

  constexpr size_t size() const noexcept {
    size_t product = 1;
    for (int d = 0; d < Dimensions; ++d)
      product *= this->get(d);
    return product;
  }
};

range(size_t) -> range<1>;
range(size_t, size_t) -> range<2>;
range(size_t, size_t, size_t) -> range<3>;

template <int Dimensions = 1> class id : public detail::Coordinates<id<Dimensions>, Dimensions> {
public:
  using detail::Coordinates<id, Dimensions>::Coordinates;
  constexpr id() = default;
  constexpr id(const range<Dimensions> &from) noexcept {
    for (int d = 0; d < Dimensions; ++d)
      (*this)[d] = from[d];
  }
  template <bool WithOffset>
  constexpr id(const item<Dimensions, WithOffset> &from) noexcept : id(from.get_id()) {}

  constexpr operator detail::AsNumber<Dimensions>() const noexcept { return this->get(0); }
};

id(size_t) -> id<1>;
id(size_t, size_t) -> id<2>;
id(size_t, size_t, size_t) -> id<3>;

namespace detail {

/// The last dimension varies fastest.
template <int Dimensions>
constexpr size_t linear(const id<Dimensions> &at, const range<Dimensions> &in) {
  size_t index = at[0];
  for (int d = 1; d < Dimensions; ++d)
    index = (index * in[d]) + at[d];
  return index;
}

template <int Dimensions>
constexpr id<Dimensions> unlinear(size_t index, const range<Dimensions> &in) {
  id<Dimensions> at;
  for (int d = Dimensions - 1; d > 0; index /= in[d--])
    at[d] = index % in[d];
  at[0] = index;
  return at;
}

} // namespace detail

template <int Dimensions, bool WithOffset> class TENURE_SECOND_LAYOUT item {
public:
  static constexpr int dimensions = Dimensions;

  id<Dimensions> get_id() const noexcept { return id_; }
  size_t get_id(int dimension) const noexcept { return id_[dimension]; }
  size_t operator[](int dimension) const noexcept { return id_[dimension]; }
  range<Dimensions> get_range() const noexcept { return range_; }
  size_t get_range(int dimension) const noexcept { return range_[dimension]; }
  id<Dimensions> get_offset() const noexcept { return offset_; }
  size_t get_linear_id() const noexcept { return detail::linear(id_ - offset_, range_); }
  operator detail::AsNumber<Dimensions>() const noexcept { return id_[0]; }

  template <bool Other>
  item(const item<Dimensions, Other> &other) noexcept
      : item(other.get_id(), other.get_range(), other.get_offset()) {}

  friend bool operator==(const item &a, const item &b) noexcept {
    return a.id_ == b.id_ && a.range_ == b.range_ && a.offset_ == b.offset_;
  }
  friend bool operator!=(const item &a, const item &b) noexcept { return !(a == b); }

private:
  friend detail::Access;
  item(const id<Dimensions> &at, const range<Dimensions> &in, const id<Dimensions> &offset = {})
      : id_(at), range_(in), offset_(offset) {}

  id<Dimensions> id_;
  range<Dimensions> range_;
  id<Dimensions> offset_;
};

template <int Dimensions = 1> class TENURE_SECOND_LAYOUT nd_range {
public:
  static constexpr int dimensions = Dimensions;

  constexpr nd_range(range<Dimensions> global, range<Dimensions> local,
                     id<Dimensions> offset = {}) noexcept
      : global_(global), local_(local), offset_(offset) {}

  constexpr range<Dimensions> get_global_range() const noexcept { return global_; }
  constexpr range<Dimensions> get_local_range() const noexcept { return local_; }
  constexpr range<Dimensions> get_group_range() const noexcept { return global_ / local_; }
  constexpr id<Dimensions> get_offset() const noexcept { return offset_; }

  friend bool operator==(const nd_range &a, const nd_range &b) noexcept {
    return a.global_ == b.global_ && a.local_ == b.local_ && a.offset_ == b.offset_;
  }
  friend bool operator!=(const nd_range &a, const nd_range &b) noexcept { return !(a == b); }

private:
  range<Dimensions> global_, local_;
  id<Dimensions> offset_;
};

nd_range(size_t, size_t) -> nd_range<1>;

} // namespace sycl
