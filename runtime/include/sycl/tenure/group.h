// group, sub_group and nd_item. Only a group holds its place; the others ask the device each time.
#pragma once

#include "sycl/tenure/atomic.h"
#include "sycl/tenure/group_copy.h"
#include "sycl/tenure/index.h"
#include "tenure/work_item.h"

namespace sycl {
namespace detail {

namespace hardware = ::tenure::on_device;

/// SYCL's last dimension is the device's first axis.
template <class Index, class Ask> Index alongAxes(Ask ask) {
  Index result;
  for (int d = 0; d < Index::dimensions; ++d)
    result[d] = ask(Index::dimensions - 1 - d);
  return result;
}

} // namespace detail

template <int Dimensions = 1>
class TENURE_SECOND_LAYOUT group : public detail::GroupCopies<group<Dimensions>> {
public:
  using id_type = id<Dimensions>;
  using range_type = range<Dimensions>;
  using linear_id_type = size_t;
  static constexpr int dimensions = Dimensions;
  static constexpr memory_scope fence_scope = memory_scope::work_group;

  id_type get_group_id() const noexcept { return id_; }
  id_type get_local_id() const noexcept {
    return detail::alongAxes<id_type>(detail::hardware::localId);
  }
  range_type get_local_range() const noexcept { return size_; }
  range_type get_group_range() const noexcept { return count_; }
  range_type get_max_local_range() const noexcept { return get_local_range(); }

  size_t get_group_id(int dimension) const noexcept { return get_group_id()[dimension]; }
  size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }
  size_t operator[](int dimension) const noexcept { return get_group_id(dimension); }

  size_t get_group_linear_id() const noexcept {
    return detail::linear(get_group_id(), get_group_range());
  }
  size_t get_local_linear_id() const noexcept {
    return detail::linear(get_local_id(), get_local_range());
  }
  size_t get_group_linear_range() const noexcept { return get_group_range().size(); }
  size_t get_local_linear_range() const noexcept { return get_local_range().size(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  // From SYCL 1.2.1.
  id_type get_id() const noexcept { return get_group_id(); }
  size_t get_id(int dimension) const noexcept { return get_group_id(dimension); }
  size_t get_linear_id() const noexcept { return get_group_linear_id(); }
  range_type get_global_range() const noexcept { return get_group_range() * get_local_range(); }
  size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }

  // hierarchical.h defines these.
  template <class Function> void parallel_for_work_item(const Function &function) const noexcept;
  template <class Function>
  void parallel_for_work_item(range_type logical, const Function &function) const noexcept;

  friend bool operator==(const group &a, const group &b) noexcept {
    return a.id_ == b.id_ && a.size_ == b.size_ && a.count_ == b.count_;
  }
  friend bool operator!=(const group &a, const group &b) noexcept { return !(a == b); }

private:
  friend detail::Access;
  /// In a hierarchical kernel `size` is not the device's, which is 1.
  explicit group(
      const range_type &size = detail::alongAxes<range_type>(detail::hardware::groupSize))
      : id_(detail::alongAxes<id_type>(detail::hardware::groupId)), size_(size),
        count_(detail::alongAxes<range_type>(detail::hardware::groupCount)) {}

  id_type id_;
  range_type size_, count_;
};

class sub_group {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = memory_scope::sub_group;

  // NOLINTBEGIN(readability-convert-member-functions-to-static): the specification's signatures.
  linear_id_type get_group_linear_id() const noexcept { return detail::hardware::subGroupId(); }
  linear_id_type get_local_linear_id() const noexcept { return detail::hardware::lane(); }
  linear_id_type get_group_linear_range() const noexcept {
    return detail::hardware::subGroupCount();
  }
  linear_id_type get_local_linear_range() const noexcept {
    return detail::hardware::subGroupSize();
  }
  range_type get_max_local_range() const noexcept { return detail::hardware::fullSubGroupSize(); }
  // NOLINTEND(readability-convert-member-functions-to-static)
  id_type get_group_id() const noexcept { return get_group_linear_id(); }
  id_type get_local_id() const noexcept { return get_local_linear_id(); }
  range_type get_group_range() const noexcept { return get_group_linear_range(); }
  range_type get_local_range() const noexcept { return get_local_linear_range(); }
  bool leader() const noexcept { return get_local_linear_id() == 0; }

  friend bool operator==(sub_group, sub_group) { return true; }
  friend bool operator!=(sub_group, sub_group) { return false; }

private:
  friend detail::Access;
  explicit sub_group() = default;
};

template <class T> struct is_group : std::is_same<T, sub_group> {};
template <int Dimensions> struct is_group<group<Dimensions>> : std::true_type {};
template <class T> inline constexpr bool is_group_v = is_group<T>::value;

template <class Group, detail::If<is_group_v<Group>> = 0>
void group_barrier(Group /*group*/, memory_scope scope = Group::fence_scope) {
  if (scope > Group::fence_scope)
    atomic_fence(memory_order::release, scope);
  if constexpr (std::is_same_v<Group, sub_group>)
    detail::hardware::subGroupBarrier();
  else
    detail::hardware::barrier();
  if (scope > Group::fence_scope)
    atomic_fence(memory_order::acquire, scope);
}

template <int Dimensions = 1>
class TENURE_SECOND_LAYOUT nd_item : public detail::GroupCopies<nd_item<Dimensions>> {
public:
  static constexpr int dimensions = Dimensions;

  group<Dimensions> get_group() const noexcept { return detail::Access::make<group<Dimensions>>(); }
  sub_group get_sub_group() const noexcept { return detail::Access::make<sub_group>(); }

  id<Dimensions> get_global_id() const noexcept {
    return detail::alongAxes<id<Dimensions>>(detail::hardware::globalId) + offset_;
  }
  id<Dimensions> get_local_id() const noexcept {
    return detail::alongAxes<id<Dimensions>>(detail::hardware::localId);
  }
  range<Dimensions> get_global_range() const noexcept {
    return get_group_range() * get_local_range();
  }
  range<Dimensions> get_local_range() const noexcept {
    return detail::alongAxes<range<Dimensions>>(detail::hardware::groupSize);
  }
  range<Dimensions> get_group_range() const noexcept {
    return detail::alongAxes<range<Dimensions>>(detail::hardware::groupCount);
  }
  id<Dimensions> get_offset() const noexcept { return offset_; }
  nd_range<Dimensions> get_nd_range() const noexcept {
    return {get_global_range(), get_local_range(), offset_};
  }

  size_t get_global_id(int dimension) const noexcept { return get_global_id()[dimension]; }
  size_t get_local_id(int dimension) const noexcept { return get_local_id()[dimension]; }
  size_t get_group(int dimension) const noexcept { return get_group()[dimension]; }
  size_t get_global_range(int dimension) const noexcept { return get_global_range()[dimension]; }
  size_t get_local_range(int dimension) const noexcept { return get_local_range()[dimension]; }
  size_t get_group_range(int dimension) const noexcept { return get_group_range()[dimension]; }

  size_t get_global_linear_id() const noexcept {
    return detail::linear(get_global_id() - offset_, get_global_range());
  }
  size_t get_local_linear_id() const noexcept { return get_group().get_local_linear_id(); }
  size_t get_group_linear_id() const noexcept { return get_group().get_group_linear_id(); }

  /// From SYCL 1.2.1, and still in wide use.
  void
  barrier(access::fence_space /*space*/ = access::fence_space::global_and_local) const noexcept {
    detail::hardware::barrier();
  }

  template <access_mode Mode = access_mode::read_write>
  void
  mem_fence(access::fence_space /*space*/ = access::fence_space::global_and_local) const noexcept {
    atomic_fence(memory_order::acq_rel, memory_scope::work_group);
  }

  friend bool operator==(const nd_item &a, const nd_item &b) noexcept {
    return a.offset_ == b.offset_;
  }
  friend bool operator!=(const nd_item &a, const nd_item &b) noexcept { return !(a == b); }

private:
  friend detail::Access;
  explicit nd_item(const id<Dimensions> &offset = {}) : offset_(offset) {}

  id<Dimensions> offset_;
};

/// For a kernel over an `nd_range` that has no offset.
namespace ext::oneapi::this_work_item {
template <int Dimensions> nd_item<Dimensions> get_nd_item() {
  return detail::Access::make<nd_item<Dimensions>>();
}
template <int Dimensions> group<Dimensions> get_work_group() {
  return detail::Access::make<group<Dimensions>>();
}
inline sub_group get_sub_group() { return detail::Access::make<sub_group>(); }
} // namespace ext::oneapi::this_work_item

} // namespace sycl
