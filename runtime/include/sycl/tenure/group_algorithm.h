// Every work-item of the group must make the same call.
#pragma once

#include "sycl/tenure/fragment.h"
#include "sycl/tenure/functional.h"
#include "sycl/tenure/local.h"
#include "sycl/tenure/span.h"
#include "sycl/tenure/warp_scan.h"

namespace sycl {
namespace detail {

template <class Group> using IfGroup = If<is_group_v<Group>>;
template <class Group> inline constexpr bool isSubGroup = std::is_same_v<Group, sub_group>;
/// Whether its work-items can exchange values with no local memory.
template <class Group> inline constexpr bool canShuffle = isOneOf<Group, sub_group, Fragment>;
template <class Group> using IfShuffles = If<canShuffle<Group>>;

/// Room in local memory for a `T` from each sub-group: 1024 work-items in the smallest ones.
template <class T> T *perSubGroup() {
#if defined(__SPIRV__) || defined(TENURE_ON_THE_MOCK)
  constexpr size_t most = 128;
#else
  constexpr size_t most = 32;
#endif
  return static_cast<T *>(tenureLocalMemory(most * sizeof(T), alignof(T)));
}

template <class T> struct Scanned {
  /// Of the work-items up to this one; of those before it, if there are any; and of all.
  T inclusive, exclusive, total;
};

/// All but the `total`, which the last work-item has as its `inclusive`.
template <bool Exclusive, class Group, class T, class Operation>
Scanned<T> scanByShuffles(Group group, T value, const Operation &operation) {
  const unsigned lane = group.get_local_linear_id(), lanes = group.get_local_linear_range();
  for (unsigned distance = 1; distance < lanes; distance *= 2) {
    const T earlier = shuffled(group, value, lane >= distance ? lane - distance : lane);
    if (lane >= distance)
      value = static_cast<T>(operation(earlier, value));
  }
  return {value, Exclusive ? shuffled(group, value, lane != 0 ? lane - 1 : 0) : value, value};
}

template <bool Exclusive, class T, class Operation>
Scanned<T> scan(Fragment group, T value, const Operation &operation) {
  Scanned<T> result = scanByShuffles<Exclusive>(group, value, operation);
  result.total = shuffled(group, result.inclusive, group.get_local_linear_range() - 1);
  return result;
}

/// Combines in order, so it needs no identity. What the caller does not use is optimised away,
/// but for the exchanges that `Exclusive` saves.
template <bool Exclusive, class Group, class T, class Operation>
Scanned<T> scan(Group /*group*/, T value, const Operation &operation) {
#ifdef TENURE_ON_THE_MOCK
  Scanned<T> result{value, value, value};
  hardware::scanInTurn<!isSubGroup<Group>>(result.inclusive, result.exclusive, result.total,
                                           operation);
#else
#ifdef __NVPTX__
  if (Scanned<T> result{value, value, value}; suitsWarpScan<T>()) {
    scanWarps<Exclusive, !isSubGroup<Group>>(result.inclusive, result.exclusive, result.total,
                                             operation);
    return result;
  }
#endif
  const auto own = Access::make<sub_group>();
  const unsigned lane = hardware::lane(), lanes = hardware::subGroupSize();
  Scanned<T> result = scanByShuffles<Exclusive>(own, value, operation);
  value = result.inclusive;
  if constexpr (isSubGroup<Group>) {
    result.total = shuffled(own, value, lanes - 1);
  } else {
    T *totals = perSubGroup<T>();
    if (lane == lanes - 1)
      totals[hardware::subGroupId()] = value;
    hardware::barrier();
    result.total = totals[0];
    for (unsigned next = 1; next < hardware::subGroupCount(); ++next) {
      if (next == hardware::subGroupId()) {
        result.inclusive = static_cast<T>(operation(result.total, value));
        result.exclusive =
            lane == 0 ? result.total : static_cast<T>(operation(result.total, result.exclusive));
      }
      result.total = static_cast<T>(operation(result.total, totals[next]));
    }
    hardware::barrier();
  }
#endif
  return result;
}

/// Scans `first` to `last` a group's worth at a time, starting from `carry`. `write` is given each
/// position, and the combinations before it and with it. Returns the combination of all.
template <class Group, class In, class T, class Operation, class Write>
T scanRange(Group group, In first, In last, T carry, const Operation &operation,
            const Write &write) {
  const std::ptrdiff_t count = last - first;
  const auto mine = static_cast<std::ptrdiff_t>(group.get_local_linear_id());
  const auto width = static_cast<std::ptrdiff_t>(group.get_local_linear_range());
  for (std::ptrdiff_t base = 0; base < count; base += width) {
    const bool inside = base + mine < count;
    const Scanned<T> part =
        scan<true>(group, inside ? static_cast<T>(first[base + mine]) : carry, operation);
    const T with = static_cast<T>(operation(carry, part.inclusive));
    if (inside)
      write(base + mine, mine == 0 ? carry : static_cast<T>(operation(carry, part.exclusive)),
            with);
    const std::ptrdiff_t lastInside = (count - base < width ? count - base : width) - 1;
    carry = group_broadcast(group, with, static_cast<typename Group::linear_id_type>(lastInside));
  }
  return carry;
}

template <class Pointer> using Pointee = std::decay_t<decltype(*std::declval<Pointer>())>;

} // namespace detail

template <class Group, class T, detail::IfGroup<Group> = 0>
T group_broadcast(Group group, T value, typename Group::linear_id_type from = 0) {
  if constexpr (detail::canShuffle<Group>) {
    return detail::shuffled(group, value, from);
  } else {
    T *shared = detail::perSubGroup<T>();
    if (group.get_local_linear_id() == from)
      *shared = value;
    group_barrier(group);
    value = *shared;
    group_barrier(group);
    return value;
  }
}

template <class Group, class T, int Dimensions, detail::IfGroup<Group> = 0>
T group_broadcast(Group group, T value, id<Dimensions> from) {
  return group_broadcast(
      group, value,
      static_cast<typename Group::linear_id_type>(detail::linear(from, group.get_local_range())));
}

template <class T, class Group, detail::IfShuffles<Group> = 0>
T select_from_group(Group group, T value, id<1> from) {
  return detail::shuffled(group, value, static_cast<unsigned>(from[0]));
}

/// A work-item whose source is outside the group gets its own value; so too in the next two.
template <class T, class Group, detail::IfShuffles<Group> = 0>
T shift_group_left(Group group, T value, std::uint32_t delta = 1) {
  const unsigned lane = group.get_local_linear_id();
  return detail::shuffled(group, value,
                          delta < group.get_local_linear_range() - lane ? lane + delta : lane);
}

template <class T, class Group, detail::IfShuffles<Group> = 0>
T shift_group_right(Group group, T value, std::uint32_t delta = 1) {
  const unsigned lane = group.get_local_linear_id();
  return detail::shuffled(group, value, delta <= lane ? lane - delta : lane);
}

template <class T, class Group, detail::IfShuffles<Group> = 0>
T permute_group_by_xor(Group group, T value, std::uint32_t mask) {
  const unsigned lane = group.get_local_linear_id();
  return detail::shuffled(group, value,
                          (lane ^ mask) < group.get_local_linear_range() ? lane ^ mask : lane);
}

template <class Group, class T, class Operation, detail::IfGroup<Group> = 0>
T reduce_over_group(Group group, T value, Operation operation) {
#ifdef __NVPTX__
  if (detail::isSubGroup<Group> && detail::suitsWarpScan<T>())
    return detail::reducedInWarp(value, operation);
#endif
  return detail::scan<false>(group, value, operation).total;
}

template <class Group, class V, class T, class Operation, detail::IfGroup<Group> = 0>
T reduce_over_group(Group group, V value, T initial, Operation operation) {
  return operation(initial, reduce_over_group(group, static_cast<T>(value), operation));
}

template <class Group, class T, class Operation, detail::IfGroup<Group> = 0>
T inclusive_scan_over_group(Group group, T value, Operation operation) {
  return detail::scan<false>(group, value, operation).inclusive;
}

template <class Group, class V, class Operation, class T, detail::IfGroup<Group> = 0>
T inclusive_scan_over_group(Group group, V value, Operation operation, T initial) {
  return operation(initial, inclusive_scan_over_group(group, static_cast<T>(value), operation));
}

template <class Group, class V, class T, class Operation, detail::IfGroup<Group> = 0>
T exclusive_scan_over_group(Group group, V value, T initial, Operation operation) {
  const T before = detail::scan<true>(group, static_cast<T>(value), operation).exclusive;
  return group.leader() ? initial : static_cast<T>(operation(initial, before));
}

template <class Group, class T, class Operation, detail::IfGroup<Group> = 0>
T exclusive_scan_over_group(Group group, T value, Operation operation) {
  return exclusive_scan_over_group(group, value, known_identity_v<Operation, T>, operation);
}

template <class Group, class In, class T, class Operation, detail::IfGroup<Group> = 0>
T joint_reduce(Group group, In first, In last, T initial, Operation operation) {
  return detail::scanRange(group, first, last, initial, operation, [](std::ptrdiff_t, T, T) {});
}

template <class Group, class In, class Operation, detail::IfGroup<Group> = 0>
detail::Pointee<In> joint_reduce(Group group, In first, In last, Operation operation) {
  return joint_reduce(group, first, last, known_identity_v<Operation, detail::Pointee<In>>,
                      operation);
}

template <class Group, class In, class Out, class T, class Operation, detail::IfGroup<Group> = 0>
Out joint_exclusive_scan(Group group, In first, In last, Out result, T initial,
                         Operation operation) {
  detail::scanRange(group, first, last, initial, operation,
                    [&](std::ptrdiff_t at, T before, T) { result[at] = before; });
  return result + (last - first);
}

template <class Group, class In, class Out, class Operation, detail::IfGroup<Group> = 0>
Out joint_exclusive_scan(Group group, In first, In last, Out result, Operation operation) {
  return joint_exclusive_scan(group, first, last, result,
                              known_identity_v<Operation, detail::Pointee<Out>>, operation);
}

template <class Group, class In, class Out, class Operation, class T = detail::Pointee<Out>,
          detail::IfGroup<Group> = 0>
Out joint_inclusive_scan(Group group, In first, In last, Out result, Operation operation,
                         T initial = known_identity_v<Operation, T>) {
  detail::scanRange(group, first, last, initial, operation,
                    [&](std::ptrdiff_t at, T, T with) { result[at] = with; });
  return result + (last - first);
}

template <class Group, detail::IfGroup<Group> = 0> bool any_of_group(Group group, bool holds) {
  if constexpr (detail::isSubGroup<Group>)
    return detail::hardware::anyLane(holds);
  else
    return reduce_over_group(group, holds ? 1U : 0U, bit_or<>()) != 0;
}
template <class Group, detail::IfGroup<Group> = 0> bool all_of_group(Group group, bool holds) {
  return !any_of_group(group, !holds);
}
template <class Group, detail::IfGroup<Group> = 0> bool none_of_group(Group group, bool holds) {
  return !any_of_group(group, holds);
}

template <class Group, class T, class Predicate, detail::IfGroup<Group> = 0>
bool any_of_group(Group group, T value, Predicate predicate) {
  return any_of_group(group, predicate(value));
}
template <class Group, class T, class Predicate, detail::IfGroup<Group> = 0>
bool all_of_group(Group group, T value, Predicate predicate) {
  return all_of_group(group, predicate(value));
}
template <class Group, class T, class Predicate, detail::IfGroup<Group> = 0>
bool none_of_group(Group group, T value, Predicate predicate) {
  return none_of_group(group, predicate(value));
}

template <class Group, class In, class Predicate, detail::IfGroup<Group> = 0>
bool joint_any_of(Group group, In first, In last, Predicate predicate) {
  bool found = false;
  for (auto at = static_cast<std::ptrdiff_t>(group.get_local_linear_id()); at < last - first;
       at += static_cast<std::ptrdiff_t>(group.get_local_linear_range()))
    found = found || predicate(first[at]);
  return any_of_group(group, found);
}
template <class Group, class In, class Predicate, detail::IfGroup<Group> = 0>
bool joint_all_of(Group group, In first, In last, Predicate predicate) {
  return !joint_any_of(group, first, last, [&](const auto &value) { return !predicate(value); });
}
template <class Group, class In, class Predicate, detail::IfGroup<Group> = 0>
bool joint_none_of(Group group, In first, In last, Predicate predicate) {
  return !joint_any_of(group, first, last, predicate);
}

} // namespace sycl
