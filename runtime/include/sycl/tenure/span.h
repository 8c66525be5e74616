// C++20's `std::span`, for C++17 too.
#pragma once

#include "sycl/tenure/base.h"

#include <iterator>

namespace sycl {

inline constexpr size_t dynamic_extent = SIZE_MAX;

template <class T, size_t Extent = dynamic_extent> class span {
public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using size_type = size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T *;
  using const_pointer = const T *;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using reverse_iterator = std::reverse_iterator<iterator>;
  static constexpr size_t extent = Extent;

  constexpr span() = default;
  constexpr span(T *data, size_t size) : data_(data), size_(size) {}
  template <class End, detail::If<std::is_pointer_v<End>> = 0>
  constexpr span(T *first, End last) : span(first, static_cast<size_t>(last - first)) {}
  template <size_t Count> constexpr span(T (&array)[Count]) : span(array, Count) {}
  template <
      class Container,
      detail::If<std::is_convertible_v<decltype(std::declval<Container &>().data()), T *>> = 0>
  constexpr span(Container &all) : span(all.data(), all.size()) {}
  template <class U, size_t Other, detail::If<std::is_convertible_v<U (*)[], T (*)[]>> = 0>
  constexpr span(const span<U, Other> &other) : span(other.data(), other.size()) {}

  constexpr T *data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr size_t size_bytes() const { return size_ * sizeof(T); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T &operator[](size_t index) const { return data_[index]; }
  constexpr T &front() const { return data_[0]; }
  constexpr T &back() const { return data_[size_ - 1]; }
  constexpr T *begin() const { return data_; }
  constexpr T *end() const { return data_ + size_; }
  constexpr reverse_iterator rbegin() const { return reverse_iterator(end()); }
  constexpr reverse_iterator rend() const { return reverse_iterator(begin()); }

  constexpr span<T> first(size_t count) const { return {data_, count}; }
  constexpr span<T> last(size_t count) const { return {end() - count, count}; }
  constexpr span<T> subspan(size_t offset, size_t count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size_ - offset : count};
  }
  template <size_t Count> constexpr span<T, Count> first() const { return first(Count); }
  template <size_t Count> constexpr span<T, Count> last() const { return last(Count); }
  template <size_t Offset, size_t Count = dynamic_extent> constexpr auto subspan() const {
    constexpr size_t rest = Extent == dynamic_extent ? Extent : Extent - Offset;
    return span<T, Count == dynamic_extent ? rest : Count>(subspan(Offset, Count));
  }

private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

template <class T, size_t Count> span(T (&)[Count]) -> span<T, Count>;
template <class T, size_t Count> span(std::array<T, Count> &) -> span<T, Count>;
template <class T, size_t Count> span(const std::array<T, Count> &) -> span<const T, Count>;
template <class Container>
span(Container &all) -> span<std::remove_pointer_t<decltype(all.data())>>;

template <class T, size_t Extent>
span<const std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)>
as_bytes(span<T, Extent> all) noexcept {
  return {reinterpret_cast<const std::byte *>(all.data()), all.size_bytes()};
}
template <class T, size_t Extent>
span<std::byte, Extent == dynamic_extent ? Extent : Extent * sizeof(T)>
as_writable_bytes(span<T, Extent> all) noexcept {
  return {reinterpret_cast<std::byte *>(all.data()), all.size_bytes()};
}

} // namespace sycl
