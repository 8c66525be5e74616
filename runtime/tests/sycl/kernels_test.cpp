// Index spaces, groups, atomics and reductions.
#include "fixture.h"

#include <algorithm>
#include <numeric>

namespace tenure::test {
namespace {

using namespace sycl;
using Kernels = OnAQueue;

template <class T> bool all(const T *values, size_t count, T wanted) {
  return std::all_of(values, values + count, [&](T value) { return value == wanted; });
}

TEST_F(Kernels, ARangeOfAnySizeVisitsEachIndexOnce) {
  constexpr size_t count = size_t{7} * 11 * 131;
  int *visits = shared<int>(count + 1);
  queue.parallel_for(count, [=](id<1> i) { ++visits[i]; }).wait();
  queue.parallel_for({77, 131}, [=](item<2> i) { ++visits[i.get_linear_id()]; }).wait();
  queue
      .parallel_for<class Named>(range(7, 11, 131),
                                 [=](id<3> i) { ++visits[(((i[0] * 11) + i[1]) * 131) + i[2]]; })
      .wait();
  queue.parallel_for(0, [=](size_t i) { ++visits[i]; }).wait();
  EXPECT_TRUE(all(visits, count, 3));
  EXPECT_EQ(visits[count], 0);
}

TEST_F(Kernels, AnNdItemKnowsWhereItIs) {
  const nd_range<3> space({4, 6, 10}, {2, 3, 5});
  int *right = shared<int>(240);
  queue
      .parallel_for(space,
                    [=](nd_item<3> at) {
                      const group<3> mine = at.get_group();
                      const sub_group lanes = at.get_sub_group();
                      right[at.get_global_linear_id()] +=
                          at.get_global_id() ==
                              (mine.get_group_id() * id(space.get_local_range())) +
                                  at.get_local_id() &&
                          at.get_nd_range() == space && at.get_group_range() == range(2, 2, 2) &&
                          at.get_local_linear_id() ==
                              (lanes.get_group_linear_id() * lanes.get_max_local_range()[0]) +
                                  lanes.get_local_linear_id();
                    })
      .wait();
  EXPECT_TRUE(all(right, 240, 1));
}

TEST_F(Kernels, AGroupThatDoesNotFitIsRefused) {
  const auto launch = [&](nd_range<2> space) {
    return [this, space] { queue.parallel_for(space, [](nd_item<2>) {}); };
  };
  EXPECT_TRUE(throws(errc::nd_range, "3 does not divide a range of 8", launch({{4, 8}, {2, 3}})));
  EXPECT_TRUE(throws(errc::nd_range, "0 does not divide", launch({{4, 8}, {0, 2}})));
  EXPECT_TRUE(throws(errc::nd_range, "past the limit", launch({{64, 64}, {64, 64}})));
  EXPECT_TRUE(throws(errc::memory_allocation, "local memory", [&] {
    queue.submit([](handler &commands) { local_accessor<int>(size_t{1} << 20, commands); });
  }));
}

TEST_F(Kernels, AKernelRunsWithTheLargestGroupThatItReports) {
  constexpr size_t registers = 48, stride = 1024;
  const size_t size =
      get_kernel_bundle<class Heavy, bundle_state::executable>(queue.get_context(),
                                                               {queue.get_device()})
          .get_kernel<Heavy>()
          .get_info<info::kernel_device_specific::work_group_size>(queue.get_device());
  ASSERT_LE(size, stride);
  auto *values = shared<double>(registers * stride, 1);
  const int *rounds = shared<int>(1, 1);
  queue
      .parallel_for<Heavy>(nd_range<1>(size, size),
                           [=](nd_item<1> at) {
                             double *mine = values + at.get_global_id(0);
                             double live[registers];
#pragma unroll
                             for (size_t i = 0; i < registers; ++i)
                               live[i] = mine[i * stride];
                             for (int round = 0; round < *rounds; ++round)
#pragma unroll
                               for (size_t i = 0; i < registers; ++i)
                                 live[i] += live[(i + 1) % registers];
#pragma unroll
                             for (size_t i = 0; i < registers; ++i)
                               mine[i * stride] = live[i];
                           })
      .wait();
  EXPECT_EQ(values[size - 1], 2);
}

TEST_F(Kernels, ASingleTaskHasNoLocalMemory) {
  EXPECT_TRUE(throws(errc::kernel_argument, "local_accessor", [&] {
    queue.submit([](handler &commands) {
      const local_accessor<int> local(4, commands);
      commands.single_task([=] { local[0] = 1; });
    });
  }));
}

TEST_F(Kernels, AnEmptyCommandHasAnEventOfItsOwn) {
  int *memory = shared<int>();
  const std::vector<event> events{queue.memset(memory, 0, 4), queue.prefetch(memory, 4),
                                  queue.submit([](handler &) {}), queue.memset(memory, 0, 0),
                                  queue.memcpy(memory, memory, 0)};
  for (const event &each : events)
    EXPECT_EQ(std::count(events.begin(), events.end(), each), 1);
}

TEST_F(Kernels, EveryDeviceGivesAGroupTheLocalMemoryThatItReports) {
  for (const device &target : device::get_devices()) {
    sycl::queue on(target);
    const size_t size = std::min<size_t>(target.get_info<info::device::local_mem_size>(), 40'000);
    int *result = malloc_shared<int>(1, on);
    on.submit([&](handler &commands) {
        const local_accessor<unsigned char> local(size, commands);
        commands.parallel_for(nd_range<1>(2, 2), [=](nd_item<1> at) {
          if (at.get_local_id(0) == 0)
            local[size - 1] = 9;
          group_barrier(at.get_group());
          if (at.get_local_id(0) == 1)
            *result = local[size - 1];
        });
      }).wait();
    EXPECT_EQ(*result, 9);
    sycl::free(result, on);
  }
}

TEST_F(Kernels, AGroupSharesLocalMemoryAcrossABarrier) {
  constexpr size_t width = 100;
  auto *out = shared<size_t>(3 * width);
  queue
      .submit([&](handler &commands) {
        const local_accessor<char, 0> first(commands);
        const local_accessor<size_t> second(width, commands);
        commands.parallel_for(nd_range<1>(3 * width, width), [=](nd_item<1> at) {
          auto &third =
              *ext::oneapi::group_local_memory_for_overwrite<size_t[width]>(at.get_group());
          auto &fourth =
              *ext::oneapi::group_local_memory_for_overwrite<size_t[width]>(at.get_group());
          const size_t mine = at.get_local_id(0);
          if (mine == width - 1)
            first = 9;
          second[mine] = at.get_global_id(0);
          third[mine] = 1000;
          fourth[mine] = 20000;
          group_barrier(at.get_group());
          const size_t other = width - 1 - mine;
          out[at.get_global_id(0)] =
              static_cast<char>(first) + second[other] + third[other] + fourth[other];
        });
      })
      .wait();
  for (size_t i = 0; i < 3 * width; ++i)
    ASSERT_EQ(out[i], 21009 + (i / width * width) + (width - 1 - (i % width))) << i;
}

/// Whether each algorithm gives what a loop would, where work-item `i` brings `i + 1`.
template <class Group> bool algorithmsAreRight(Group group) {
  const long mine = group.get_local_linear_id();
  const long count = group.get_local_linear_range();
  bool right = reduce_over_group(group, mine + 1, plus<>()) == count * (count + 1) / 2;
  right &= reduce_over_group(group, static_cast<float>(mine), 5.0F, maximum<>()) ==
           sycl::max(5.0F, count - 1);
  right &= inclusive_scan_over_group(group, mine + 1, plus<>()) == (mine + 1) * (mine + 2) / 2;
  right &= exclusive_scan_over_group(group, mine + 1, 7L, plus<>()) == 7 + (mine * (mine + 1) / 2);
  right &= group_broadcast(group, mine, count - 1) == count - 1;
  right &= any_of_group(group, mine == count - 1);
  right &= !all_of_group(group, mine != 0);
  right &= none_of_group(group, mine < 0);
  return right;
}

TEST_F(Kernels, GroupAlgorithmsWorkOnGroupsOfAnySize) {
  for (const size_t width : {1, 5, 32, 75, 256}) {
    int *right = shared<int>(2 * width);
    queue
        .parallel_for(nd_range<1>(2 * width, width),
                      [=](nd_item<1> at) {
                        const sub_group lanes = at.get_sub_group();
                        const unsigned lane = lanes.get_local_linear_id();
                        const unsigned count = lanes.get_local_linear_range();
                        int passed = algorithmsAreRight(at.get_group());
                        passed += algorithmsAreRight(lanes);
                        passed += select_from_group(lanes, static_cast<double>(lane),
                                                    count - 1 - lane) == count - 1 - lane;
                        passed += shift_group_left(lanes, lane) == sycl::min(lane + 1, count - 1);
                        passed +=
                            shift_group_right(lanes, lane, 2) == (lane >= 2 ? lane - 2 : lane);
                        passed += permute_group_by_xor(lanes, lane, 1) ==
                                  ((lane ^ 1) < count ? lane ^ 1 : lane);
                        right[at.get_global_id(0)] = passed;
                      })
        .wait();
    EXPECT_TRUE(all(right, 2 * width, 6)) << width;
  }
}

TEST_F(Kernels, JointAlgorithmsCoverARangeLongerThanTheGroup) {
  constexpr int count = 150;
  int *in = shared<int>(count);
  int *out = shared<int>((2 * count) + 2);
  std::iota(in, in + count, 1);
  queue
      .parallel_for(nd_range<1>(64, 64),
                    [=](nd_item<1> at) {
                      const auto mine = at.get_group();
                      joint_inclusive_scan(mine, in, in + count, out, plus<>());
                      joint_exclusive_scan(mine, in, in + count, out + count, plus<>());
                      const int sum = joint_reduce(mine, in, in + count, plus<>());
                      const bool any = joint_any_of(mine, in, in + count,
                                                    [](int value) { return value == count; });
                      if (mine.leader())
                        out[size_t{2} * count] = sum, out[(2 * count) + 1] = any;
                    })
      .wait();
  std::vector<int> expected(size_t{2} * count);
  std::inclusive_scan(in, in + count, expected.begin());
  std::exclusive_scan(in, in + count, expected.begin() + count, 0);
  expected.insert(expected.end(), {count * (count + 1) / 2, 1});
  EXPECT_EQ(std::vector(out, out + expected.size()), expected);
}

template <class T> using Atomic = atomic_ref<T, memory_order::acq_rel, memory_scope::device>;

TEST_F(Kernels, AtomicsLoseNoUpdate) {
  struct Totals {
    int count, least, swapped;
    unsigned long bits;
    float sum, most;
    double difference;
    int *cursor;
  };
  int *array = shared<int>(1000);
  auto *totals = shared<Totals>(1, {0, 5, 0, 0, 0, 0, 0, array});
  queue
      .parallel_for(1000,
                    [=](int i) {
                      ++Atomic<int>(totals->count);
                      Atomic<int>(totals->least).fetch_min(-i);
                      Atomic<unsigned long>(totals->bits) |= 1UL << (i % 64);
                      Atomic<float>(totals->sum) += 0.5F;
                      Atomic<float>(totals->most).fetch_max(static_cast<float>(i));
                      Atomic<double>(totals->difference).fetch_sub(2, memory_order::relaxed);
                      *Atomic<int *>(totals->cursor)++ = 1;
                      for (int old = 0;
                           !Atomic<int>(totals->swapped).compare_exchange_weak(old, old + 3);) {
                      }
                    })
      .wait();
  EXPECT_EQ(std::tuple(totals->count, totals->least, totals->swapped, totals->bits),
            std::tuple(1000, -999, 3000, ~0UL));
  EXPECT_EQ(std::tuple(totals->sum, totals->most, totals->difference),
            std::tuple(500.0F, 999.0F, -2000.0));
  EXPECT_TRUE(all(array, 1000, 1));
}

TEST_F(Kernels, AReductionAddsToItsVariableUnlessToldToStartAfresh) {
  int *kept = shared<int>(1, 5);
  auto *fresh = shared<double>(1, -1);
  int *bins = shared<int>(3, 1);
  queue
      .parallel_for(range(100, 300), reduction(kept, plus<>()),
                    reduction(fresh, minimum<>(), property::reduction::initialize_to_identity()),
                    reduction(span<int, 3>(bins, 3), plus<>()),
                    [=](item<2> at, auto &count, auto &least, auto &histogram) {
                      ++count;
                      least.combine(static_cast<double>(at.get_linear_id() + 2));
                      histogram[at[1] % 3] += 2;
                    })
      .wait();
  EXPECT_EQ(*kept, 30005);
  EXPECT_EQ(*fresh, 2);
  EXPECT_TRUE(all(bins, 3, 20001));
}

TEST_F(Kernels, AReductionNeedsNoIdentityAndNoAtomicType) {
  struct Interval {
    long low, high;
  };
  const auto widen = [](Interval a, Interval b) {
    return Interval{sycl::min(a.low, b.low), sycl::max(a.high, b.high)};
  };
  auto *seen = shared<Interval>(1, {500, 500});
  queue
      .parallel_for(nd_range<1>(4000, 40), reduction(seen, widen),
                    [=](nd_item<1> at, auto &interval) {
                      if (const auto mine = static_cast<long>(at.get_global_id(0));
                          mine % 100 == 77)
                        interval.combine({mine, mine});
                    })
      .wait();
  EXPECT_EQ(std::pair(seen->low, seen->high), std::pair(77L, 3977L));
}

TEST_F(Kernels, AFailedAssertEndsItsWorkItemAndIsThrownOnce) {
  int *after = shared<int>();
  const auto run = [&](int wrong) {
    queue
        .parallel_for(nd_range<1>(64, 64),
                      [=](nd_item<1> at) {
                        const auto mine = static_cast<int>(at.get_local_id(0));
                        assert(mine != wrong);
                        if (mine == 3)
                          ++*after;
                      })
        .wait();
  };
  EXPECT_TRUE(throws(errc::kernel, "kernels_test.cpp:", [&] { run(3); }));
  EXPECT_TRUE(throws(errc::kernel, ": mine != wrong", [&] { run(3); }));
  EXPECT_EQ(*after, 0);
  run(-1);
  EXPECT_EQ(*after, 1);
}

} // namespace
} // namespace tenure::test
