// Hierarchical kernels. The device gives each group one work-item, which runs the group's code once
// and loops over the others. So the group's variables are shared, and no barrier is needed.
#pragma once

#include "sycl/tenure/group.h"

namespace sycl {

template <int Dimensions> class h_item {
  using Item = item<Dimensions, false>;

public:
  static constexpr int dimensions = Dimensions;

  Item get_global() const noexcept { return global_; }
  Item get_local() const noexcept { return logical_; }
  Item get_logical_local() const noexcept { return logical_; }
  Item get_physical_local() const noexcept { return physical_; }

#define TENURE_PARTS_OF(name)                                                                      \
  range<Dimensions> name##_range() const noexcept { return name().get_range(); }                   \
  size_t name##_range(int dimension) const noexcept { return name().get_range(dimension); }        \
  id<Dimensions> name##_id() const noexcept { return name().get_id(); }                            \
  size_t name##_id(int dimension) const noexcept { return name().get_id(dimension); }
  TENURE_PARTS_OF(get_global)
  TENURE_PARTS_OF(get_local)
  TENURE_PARTS_OF(get_logical_local)
  TENURE_PARTS_OF(get_physical_local)
#undef TENURE_PARTS_OF

  friend bool operator==(const h_item &a, const h_item &b) noexcept {
    return a.global_ == b.global_ && a.logical_ == b.logical_ && a.physical_ == b.physical_;
  }
  friend bool operator!=(const h_item &a, const h_item &b) noexcept { return !(a == b); }

private:
  friend detail::Access;
  h_item(const Item &global, const Item &logical, const Item &physical)
      : global_(global), logical_(logical), physical_(physical) {}

  Item global_, logical_, physical_;
};

namespace detail {
/// The most work-items that a group of a hierarchical kernel may have.
inline constexpr size_t largestLoopedGroup = 1024;
} // namespace detail

template <class T, int Dimensions = 1> class private_memory {
public:
  private_memory(const group<Dimensions> & /*group*/) {}

  T &operator()(const h_item<Dimensions> &at) {
    return values_[at.get_physical_local().get_linear_id()];
  }

private:
  T values_[detail::largestLoopedGroup];
};

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(const Function &function) const noexcept {
  parallel_for_work_item(size_, function);
}

template <int Dimensions>
template <class Function>
void group<Dimensions>::parallel_for_work_item(range_type logical,
                                               const Function &function) const noexcept {
  using detail::Access;
  using Item = item<Dimensions, false>;
  const id_type size = size_, first = get_group_id() * size;
  const range_type all = get_group_range() * size_;
  for (size_t index = 0, count = logical.size(); index < count; ++index) {
    const id_type at = detail::unlinear(index, logical), physical = at % size;
    function(Access::make<h_item<Dimensions>>(Access::make<Item>(first + physical, all),
                                              Access::make<Item>(at, logical),
                                              Access::make<Item>(physical, size_)));
  }
}

} // namespace sycl
