// What makes every accessor a container: subscripts, iterators and sizes.
#pragma once

#include "sycl/tenure/index.h"
#include "sycl/tenure/info.h"
#include "sycl/tenure/legacy_atomic.h"
#include "sycl/tenure/mock_support.h"

#include <iterator>

namespace sycl::detail {

/// An accessor of no dimensions is one of a single element.
constexpr int rankOf(int dimensions) { return dimensions == 0 ? 1 : dimensions; }

template <class T, access_mode Mode, access::address_space Space>
using ReferenceFor =
    std::conditional_t<Mode == access_mode::atomic, atomic<T, Space>, Accessed<T, Mode> &>;

template <class Reference> struct Refer {
  template <class T> static Reference to(T *element) { return *element; }
};
template <class T, access::address_space Space> struct Refer<atomic<T, Space>> {
  static atomic<T, Space> to(T *element) { return multi_ptr<T, Space>(element); }
};

/// What is left of an array of several dimensions after indexing some.
template <class T, int Dimensions, class Reference> struct Slice {
  T *first;
  range<Dimensions> whole, part;
  /// Whether the indices so far are within the accessor's range.
  bool inside = true;

  decltype(auto) operator[](size_t index) const {
    const bool stillInside = inside && index < part[0];
    if constexpr (Dimensions == 1) {
      return Refer<Reference>::to(::tenure::on_device::markElement(first + index, stillInside));
    } else {
      range<Dimensions - 1> rest, restOfPart;
      for (int d = 1; d < Dimensions; ++d)
        rest[d - 1] = whole[d], restOfPart[d - 1] = part[d];
      return Slice<T, Dimensions - 1, Reference>{first + (index * rest.size()), rest, restOfPart,
                                                 stillInside};
    }
  }
};

/// Goes through a part of an array whose rows need not follow one another in memory.
template <class T, int Dimensions> class RowIterator {
public:
  using iterator_category = std::random_access_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using reference = T &;

  RowIterator() = default;
  RowIterator(T *first, const range<Dimensions> &part, const range<Dimensions> &whole)
      : first_(first), part_(part), whole_(whole) {}
  template <class U, If<std::is_same_v<const U, T>> = 0>
  RowIterator(const RowIterator<U, Dimensions> &other)
      : first_(other.first_), part_(other.part_), whole_(other.whole_), index_(other.index_) {}

  T &operator[](difference_type count) const {
    const auto index = static_cast<size_t>(index_ + count);
    return first_[part_ == whole_ ? index : linear(unlinear(index, part_), whole_)];
  }
  T &operator*() const { return (*this)[0]; }
  T *operator->() const { return &**this; }

  RowIterator &operator+=(difference_type count) {
    index_ += count;
    return *this;
  }
  RowIterator &operator-=(difference_type count) { return *this += -count; }
  RowIterator &operator++() { return *this += 1; }
  RowIterator &operator--() { return *this -= 1; }
  RowIterator operator++(int) { return ++*this - 1; }
  RowIterator operator--(int) { return --*this + 1; }
  friend RowIterator operator+(RowIterator a, difference_type count) { return a += count; }
  friend RowIterator operator+(difference_type count, RowIterator a) { return a += count; }
  friend RowIterator operator-(RowIterator a, difference_type count) { return a -= count; }

  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is an operator.
#define TENURE_BY_INDEX(Result, op)                                                                \
  friend Result operator op(const RowIterator &a, const RowIterator &b) {                          \
    return a.index_ op b.index_;                                                                   \
  }
  // clang-format off
  TENURE_BY_INDEX(bool, ==) TENURE_BY_INDEX(bool, !=) TENURE_BY_INDEX(bool, <)
  TENURE_BY_INDEX(bool, >) TENURE_BY_INDEX(bool, <=) TENURE_BY_INDEX(bool, >=)
  TENURE_BY_INDEX(difference_type, -)
#undef TENURE_BY_INDEX
  // NOLINTEND(bugprone-macro-parentheses)

private:
  template <class, int> friend class RowIterator;
  // clang-format on

  T *first_ = nullptr;
  range<Dimensions> part_, whole_;
  difference_type index_ = 0;
};

/// `Self` has `get_range()` elements from `first()` on, in an array of `whole()`.
template <class Self, class T, int Dimensions, class Reference, class Iterator, class ConstIterator>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): `Self` is not its direct heir.
class Elements {
  static_assert(Dimensions >= 0 && Dimensions <= 3, "an accessor has up to three dimensions");
  static constexpr int rank = rankOf(Dimensions);
  template <int D> using IfAssignable = If<D == 0 && !std::is_const_v<T>>;

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using iterator = Iterator;
  using const_iterator = ConstIterator;
  using reverse_iterator = std::reverse_iterator<iterator>;
  using const_reverse_iterator = std::reverse_iterator<const_iterator>;
  using difference_type = std::ptrdiff_t;
  using size_type = size_t;

  size_t size() const noexcept { return self().get_range().size(); }
  size_t byte_size() const noexcept { return size() * sizeof(T); }
  size_t max_size() const noexcept { return PTRDIFF_MAX / sizeof(T); }
  bool empty() const noexcept { return size() == 0; }
  size_t get_count() const noexcept { return size(); }
  size_t get_size() const noexcept { return byte_size(); }

  iterator begin() const noexcept {
    if constexpr (std::is_pointer_v<iterator>)
      return self().first();
    else
      return {self().first(), self().get_range(), self().whole()};
  }
  iterator end() const noexcept { return begin() + static_cast<difference_type>(size()); }
  const_iterator cbegin() const noexcept { return begin(); }
  const_iterator cend() const noexcept { return end(); }
  reverse_iterator rbegin() const noexcept { return reverse_iterator(end()); }
  reverse_iterator rend() const noexcept { return reverse_iterator(begin()); }
  const_reverse_iterator crbegin() const noexcept { return rbegin(); }
  const_reverse_iterator crend() const noexcept { return rend(); }

  Reference operator[](id<rank> at) const {
    const range<rank> part = self().get_range();
    const bool inside =
        at[0] < part[0] && at[rank / 2] < part[rank / 2] && at[rank - 1] < part[rank - 1];
    return Refer<Reference>::to(
        ::tenure::on_device::markElement(self().first() + linear(at, self().whole()), inside));
  }
  template <class Index, If<std::is_convertible_v<Index, size_t>> = 0>
  decltype(auto) operator[](Index index) const {
    return Slice<T, rank, Reference>{self().first(), self().whole(),
                                     self().get_range()}[static_cast<size_t>(index)];
  }

  operator std::conditional_t<Dimensions == 0, Reference, NotANumber>() const {
    return Refer<Reference>::to(self().first());
  }
  // NOLINTBEGIN(misc-unconventional-assign-operator): SYCL's.
  template <int D = Dimensions, IfAssignable<D> = 0> const Self &operator=(const T &value) const {
    *self().first() = value;
    return self();
  }
  template <int D = Dimensions, IfAssignable<D> = 0> const Self &operator=(T &&value) const {
    *self().first() = std::move(value);
    return self();
  }
  // NOLINTEND(misc-unconventional-assign-operator)

  void swap(Self &other) noexcept { std::swap(static_cast<Self &>(*this), other); }

  friend bool operator==(const Self &a, const Self &b) {
    return Access::identity(a) == Access::identity(b);
  }
  friend bool operator!=(const Self &a, const Self &b) { return !(a == b); }

private:
  const Self &self() const { return static_cast<const Self &>(*this); }
};

} // namespace sycl::detail
