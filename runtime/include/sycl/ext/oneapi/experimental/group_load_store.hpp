// sycl_ext_oneapi_group_load_store: a group's work-items each move their part of an array.
#pragma once

#include "sycl/sycl.hpp"

namespace sycl::ext::oneapi::experimental {

enum class data_placement_enum : std::uint8_t { blocked, striped };
struct data_placement_key;
template <data_placement_enum Placement>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): it takes a template's argument for a cast.
inline constexpr property_value<data_placement_key, Placement> data_placement;
inline constexpr auto data_placement_blocked = data_placement<data_placement_enum::blocked>;
inline constexpr auto data_placement_striped = data_placement<data_placement_enum::striped>;

// Hints.
struct contiguous_memory_key;
inline constexpr property_value<contiguous_memory_key> contiguous_memory;
struct full_group_key;
inline constexpr property_value<full_group_key> full_group;

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// Calls `move` with each of this work-item's elements and its index in the group's array.
template <class List, class Group, class Own, class Move>
void moveOwnPart(Group group, Own &own, const Move &move) {
  using namespace ext::oneapi::experimental;
  bool striped = false;
  if constexpr (List::template has_property<data_placement_key>())
    striped = List::template get_property<data_placement_key>() == data_placement_striped;
  const size_t mine = group.get_local_linear_id(), width = group.get_local_linear_range();
  group_barrier(group);
  for (size_t i = 0; i < own.size(); ++i)
    move(own[i], striped ? mine + (i * width) : (mine * own.size()) + i);
  group_barrier(group);
}

/// A scalar as a span of one element.
template <class T> decltype(auto) asArray(T &value) {
  if constexpr (isVector<std::remove_const_t<T>>)
    return value;
  else
    return span<T, 1>(&value, 1);
}
template <class T, size_t Count> span<T, Count> asArray(const span<T, Count> &all) { return all; }
template <class T, size_t Count> span<T, Count> asArray(span<T, Count> &all) { return all; }

} // namespace sycl::detail

namespace sycl::ext::oneapi::experimental {

/// `to` is a scalar, a `vec` or a `span`; so too `from` in the next.
template <class Group, class Iterator, class Own, class List = empty_properties_t>
void group_load(Group group, Iterator from, Own &&to, List /*properties*/ = {}) {
  auto &&own = sycl::detail::asArray(to);
  sycl::detail::moveOwnPart<List>(group, own,
                                  [&](auto &element, size_t at) { element = from[at]; });
}

template <class Group, class Own, class Iterator, class List = empty_properties_t>
void group_store(Group group, const Own &from, Iterator to, List /*properties*/ = {}) {
  auto &&own = sycl::detail::asArray(from);
  sycl::detail::moveOwnPart<List>(group, own, [&](auto &element, size_t at) { to[at] = element; });
}

} // namespace sycl::ext::oneapi::experimental
