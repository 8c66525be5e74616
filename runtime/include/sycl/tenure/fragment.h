// The opportunistic groups of sycl_ext_oneapi_non_uniform_groups: those work-items of a sub-group
// that make a call at the same moment. On the mock and in SPIR-V each is alone, as it allows.
#pragma once

#include "sycl/tenure/shuffle.h"

namespace sycl {
namespace ext::oneapi::experimental {

template <class Parent> class fragment {
public:
  using id_type = id<1>;
  using range_type = range<1>;
  using linear_id_type = std::uint32_t;
  static constexpr int dimensions = 1;
  static constexpr memory_scope fence_scope = Parent::fence_scope;

  linear_id_type get_group_linear_id() const { return 0; }
  linear_id_type get_group_linear_range() const { return 1; }
  linear_id_type get_local_linear_id() const {
    return count(state_ & ((std::uint64_t{1} << sycl::detail::hardware::lane()) - 1));
  }
  linear_id_type get_local_linear_range() const { return count(state_); }
  id_type get_group_id() const { return get_group_linear_id(); }
  id_type get_local_id() const { return get_local_linear_id(); }
  range_type get_group_range() const { return get_group_linear_range(); }
  range_type get_local_range() const { return get_local_linear_range(); }
  bool leader() const { return get_local_linear_id() == 0; }

private:
  friend sycl::detail::Access;
  explicit fragment(std::uint64_t lanes) : state_(lanes) {}

  static linear_id_type count(std::uint64_t lanes) {
    return static_cast<linear_id_type>(__builtin_popcountll(lanes));
  }

  /// A bit for the lane of each of its work-items.
  std::uint64_t state_;
};

using opportunistic_group = fragment<sub_group>;

namespace this_kernel {
inline opportunistic_group get_opportunistic_group() {
#if defined(__NVPTX__)
  unsigned lanes = 0;
  asm volatile("activemask.b32 %0;" : "=r"(lanes));
#elif defined(__AMDGCN__)
  const std::uint64_t lanes = __builtin_amdgcn_ballot_w64(true);
#else
  const std::uint64_t lanes = std::uint64_t{1} << sycl::detail::hardware::lane();
#endif
  return sycl::detail::Access::make<opportunistic_group>(lanes);
}
} // namespace this_kernel

} // namespace ext::oneapi::experimental

namespace detail {

using Fragment = ext::oneapi::experimental::opportunistic_group;

template <class T>
T shuffled([[maybe_unused]] Fragment group, const T &value, [[maybe_unused]] unsigned from) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
  std::uint64_t later = Access::state(group);
  for (; from != 0 && (later & (later - 1)) != 0; --from)
    later &= later - 1;
  const auto lane = static_cast<unsigned>(__builtin_ctzll(later));
  return exchangedByWords(value, [&](unsigned word) {
#ifdef __NVPTX__
    asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;"
                 : "+r"(word)
                 : "r"(lane), "r"(static_cast<unsigned>(Access::state(group))));
    return word;
#else
    return hardware::shuffle(word, lane);
#endif
  });
#else
  return value;
#endif
}

} // namespace detail

template <> struct is_group<detail::Fragment> : std::true_type {};

inline void group_barrier([[maybe_unused]] detail::Fragment group,
                          memory_scope scope = detail::Fragment::fence_scope) {
  atomic_fence(memory_order::release, scope);
#if defined(__NVPTX__)
  asm volatile("bar.warp.sync %0;" ::"r"(static_cast<unsigned>(detail::Access::state(group)))
               : "memory");
#elif defined(__AMDGCN__)
  detail::hardware::subGroupBarrier(); // It waits for no lane that is not running.
#endif
  atomic_fence(memory_order::acquire, scope);
}

} // namespace sycl
