// Memory that a work-group shares.
#pragma once

#include "sycl/tenure/group.h"
#include "sycl/tenure/multi_ptr.h"
#include "sycl/tenure/property.h"

#include <new>

/// `tenure-c++` turns each call into a variable in local memory, after inlining what must be.
extern "C" void *tenureLocalMemory(std::size_t size, std::size_t alignment);

namespace sycl {

class handler;

namespace detail {

/// Returns the offset of `size` more bytes in the local memory of the handler's kernel.
TENURE_API std::uint32_t reserveLocal(handler &group, size_t size, size_t alignment);

/// What is left of an array of several dimensions after indexing some.
template <class T, int Dimensions> struct Slice {
  T *first;
  range<Dimensions> extent;

  decltype(auto) operator[](size_t index) const {
    if constexpr (Dimensions == 1) {
      return first[index];
    } else {
      range<Dimensions - 1> rest;
      for (int d = 1; d < Dimensions; ++d)
        rest[d - 1] = extent[d];
      return Slice<T, Dimensions - 1>{first + (index * rest.size()), rest};
    }
  }
};

} // namespace detail

template <class T, int Dimensions = 1> class local_accessor {
  static constexpr int rank = Dimensions == 0 ? 1 : Dimensions;
  /// The compiler reads several elements at once only if it can see that they are aligned.
  static constexpr std::uint32_t alignment = alignof(T) > 16 ? alignof(T) : 16;

public:
  using value_type = T;
  using reference = T &;
  using const_reference = const T &;
  using iterator = T *;
  using const_iterator = const T *;
  using difference_type = std::ptrdiff_t;
  using size_type = size_t;
  template <access::decorated Decorated> using accessor_ptr = local_ptr<T, Decorated>;

  local_accessor() = default;
  local_accessor(range<rank> extent, handler &group, const property_list & /*properties*/ = {})
      : extent_(extent), offset_(detail::reserveLocal(group, byte_size(), alignment)) {}
  template <int D = Dimensions, detail::If<D == 0> = 0>
  local_accessor(handler &group, const property_list & /*properties*/ = {})
      : local_accessor(1, group) {}

  range<rank> get_range() const { return extent_; }
  size_t size() const { return extent_.size(); }
  size_t byte_size() const { return size() * sizeof(T); }
  bool empty() const { return size() == 0; }

  T *begin() const {
    return static_cast<T *>(__builtin_assume_aligned(
        static_cast<char *>(detail::hardware::localMemory()) + offset_, alignment));
  }
  T *end() const { return begin() + size(); }
  const T *cbegin() const { return begin(); }
  const T *cend() const { return end(); }
  local_ptr<T> get_pointer() const { return begin(); }
  template <access::decorated Decorated> accessor_ptr<Decorated> get_multi_ptr() const {
    return begin();
  }

  T &operator[](id<rank> at) const { return begin()[detail::linear(at, extent_)]; }
  template <class Index, detail::If<std::is_convertible_v<Index, size_t>> = 0>
  decltype(auto) operator[](Index index) const {
    return detail::Slice<T, rank>{begin(), extent_}[static_cast<size_t>(index)];
  }

  operator std::conditional_t<Dimensions == 0, T &, detail::NotANumber>() const { return *begin(); }
  template <int D = Dimensions, detail::If<D == 0> = 0>
  const local_accessor &operator=(const T &value) const {
    *begin() = value;
    return *this;
  }

private:
  range<rank> extent_;
  std::uint32_t offset_ = 0;
};

namespace ext::oneapi {

/// A variable in local memory for each place that calls this.
template <class T, class Group>
[[gnu::always_inline]] inline local_ptr<T> group_local_memory_for_overwrite(Group /*group*/) {
  return static_cast<T *>(tenureLocalMemory(sizeof(T), alignof(T)));
}

template <class T, class Group, class... Arguments>
[[gnu::always_inline]] inline local_ptr<T> group_local_memory(Group group,
                                                              Arguments &&...arguments) {
  const local_ptr<T> memory = group_local_memory_for_overwrite<T>(group);
  if (group.leader())
    new (memory.get()) T{static_cast<Arguments &&>(arguments)...};
  group_barrier(group);
  return memory;
}

} // namespace ext::oneapi
} // namespace sycl
