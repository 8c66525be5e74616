// Barriers and group functions that part of a group misses.
#include "cases.h"

#include <cassert>

CASE(partOfAGroup) {
  inGroups(queue, 2, 64, [](Item item, auto) {
    if (item.get_local_id(0) < 7)
      // divergent-barrier: partOfAGroup
      sycl::group_barrier(item.get_group());
  });
}
CASE(earlyReturn) {
  inGroups(queue, 2, 4, [](Item item, auto) {
    if (item.get_global_id(0) >= 6)
      return;
    // divergent-barrier: earlyReturn
    sycl::group_barrier(item.get_group());
    sycl::group_barrier(item.get_group());
  });
}
CASE(failedAssertBeforeABarrier) {
  try {
    inGroups(queue, 1, 4, [](Item item, auto) {
      assert(item.get_local_id(0) != 2);
      sycl::group_barrier(item.get_group());
    });
  } catch (const sycl::exception &) {
    return;
  }
  std::abort();
}
CASE(twoBarriers) {
  inGroups(queue, 1, 4, [](Item item, auto) {
    if (item.get_local_id(0) == 0) // NOLINT(bugprone-branch-clone): that is the mistake.
      // divergent-barrier: twoBarriers
      sycl::group_barrier(item.get_group());
    else
      sycl::group_barrier(item.get_group());
  });
}
CASE(moreTurnsOfALoop) {
  inGroups(queue, 1, 4, [](Item item, auto) {
    for (size_t turn = 0; turn <= item.get_local_id(0); ++turn)
      // divergent-barrier: moreTurnsOfALoop
      sycl::group_barrier(item.get_group());
  });
}
CASE(partOfAReduction) {
  inGroups(queue, 1, 64, [](Item item, auto) {
    if (item.get_local_id(0) != 40)
      // divergent-barrier: partOfAReduction
      sycl::reduce_over_group(item.get_group(), 1, sycl::plus<>());
  });
}
CASE(partOfAShuffle) {
  inGroups(queue, 1, 64, [](Item item, auto) {
    if (item.get_local_id(0) < 40)
      // divergent-barrier: partOfAShuffle
      sycl::shift_group_left(item.get_sub_group(), 1);
  });
}
CASE(wholeGroupsAndSubGroupsDiffer) {
  inGroups(queue, 2, 64, [](Item item, auto) {
    if (item.get_local_id(0) < 32)
      sycl::shift_group_left(item.get_sub_group(), 1);
    if (item.get_group(0) == 0)
      sycl::group_barrier(item.get_group());
  });
}
