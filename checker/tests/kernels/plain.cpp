// Kernels that are not instrumented (plain_test.sh). The first ones must end, with the right
// result.
#include "cases.h"

#include <cassert>
#include <climits>

namespace {

using Flag = sycl::atomic_ref<int, sycl::memory_order::acq_rel, sycl::memory_scope::device>;

void require(bool holds) {
  if (!holds)
    std::abort();
}

void awaitValue(int &flag, int value) {
  while (Flag(flag).load() != value) {
  }
}

} // namespace

CASE(eachWaitsForTheNext) {
  const Zeros turn(queue, 1);
  inGroups(queue, 3, 40, [turn = turn.data](Item item, auto) {
    awaitValue(*turn, 119 - static_cast<int>(item.get_global_id(0)));
    ++Flag(*turn);
  });
  require(*turn.data == 120);
}
CASE(indexWaitsForTheNext) {
  const Zeros turn(queue, 2);
  queue
      .parallel_for(sycl::range(20), sycl::reduction(turn.data + 1, sycl::plus<>()),
                    [turn = turn.data](sycl::id<1> at, auto &sum) {
                      awaitValue(*turn, 19 - static_cast<int>(at));
                      ++Flag(*turn);
                      sum += static_cast<int>(at);
                    })
      .wait();
  require(turn.data[0] == 20 && turn.data[1] == 190);
}
CASE(groupsMeetAndKeepTheirLocalMemory) {
  const Zeros out(queue, 51);
  inGroups(queue, 50, 64, [out = out.data](Item item, auto local) {
    const int group = static_cast<int>(item.get_group(0));
    const int &variable = *sycl::ext::oneapi::group_local_memory<int>(item.get_group(), group);
    local[item.get_local_id(0)] = group;
    if (item.get_local_id(0) == 33) {
      ++Flag(out[50]);
      awaitValue(out[50], 50);
    }
    const int sum = sycl::reduce_over_group(item.get_group(),
                                            local[item.get_local_id(0)] + variable, sycl::plus<>());
    if (item.get_local_id(0) == 0)
      out[group] = sum;
  });
  for (int group = 0; group < 50; ++group)
    require(out.data[group] == 128 * group);
}
CASE(subGroupsAreTheDevices) {
  for (const sycl::device &device : sycl::device::get_devices()) {
    sycl::queue on(device);
    const Zeros out(on, 200);
    inGroups(on, 1, 100, [out = out.data](Item item, auto) {
      const sycl::sub_group lanes = item.get_sub_group();
      const auto own = static_cast<int>(item.get_local_id(0));
      out[own] = sycl::reduce_over_group(lanes, 1, sycl::plus<>());
      out[100 + own] = sycl::select_from_group(lanes, own, lanes.get_local_linear_range() - 1);
    });
    const int size =
        device.get_info<sycl::info::device::name>().find("gfx9") != std::string::npos ? 64 : 32;
    require(static_cast<int>(device.get_info<sycl::info::device::sub_group_sizes>().back()) ==
            size);
    require(out.data[0] == size && out.data[99] == 100 % size && out.data[100] == size - 1 &&
            out.data[199] == 99);
  }
}
CASE(othersGoOnAfterAnAssert) {
  const Zeros out(queue, 8);
  try {
    inGroups(queue, 2, 4, [out = out.data](Item item, auto) {
      sycl::group_barrier(item.get_group());
      assert(item.get_local_id(0) != 1);
      sycl::group_barrier(item.get_group());
      out[item.get_global_id(0)] = 1;
    });
    require(false);
  } catch (const sycl::exception &) {
    require(std::count(out.data, out.data + 8, 1) == 6);
  }
}

CASE(crashes) {
  const Allocation<int *> holder(queue, 1, shared);
  *holder.data = nullptr;
  inGroups(queue, 1, 4, [holder = holder.data](Item item, auto) {
    sycl::group_barrier(item.get_group());
    **holder = 1; // the crash
  });
}
CASE(numberLikeAFreedPointer) {
  int *memory = sycl::malloc_device<int>(1, queue);
  const auto number = reinterpret_cast<std::uintptr_t>(memory);
  sycl::free(memory, queue);
  const Zeros out(queue, 1);
  queue.single_task([=, out = out.data] { *out = static_cast<int>(number % 2); });
}
CASE(freedPointerInAPackedStruct) {
  struct [[gnu::packed]] Packed {
    char tag;
    int *pointer;
  };
  const Packed packed{0, sycl::malloc_device<int>(1, queue)};
  sycl::free(packed.pointer, queue);
  queue.single_task([=] { *packed.pointer = 1; });
}
CASE(overflowsAnAllocation) {
  const Zeros values(queue, 3);
  queue.parallel_for(4, [values = values.data](sycl::id<1> at) {
    values[at] = 1; // the overflow
  });
}
CASE(overflowsAnInteger) {
  const Zeros value(queue, 1);
  *value.data = INT_MAX;
  queue.single_task([value = value.data] { *value += 1; });
}
