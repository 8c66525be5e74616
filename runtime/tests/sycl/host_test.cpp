// What needs no kernel, so that it runs under the sanitizers too.
#include "fixture.h"

#include <algorithm>
#include <future>
#include <thread>
#include <unordered_set>

namespace tenure::test {
namespace {

using namespace sycl;
using Host = OnAQueue;

bool isComplete(const event &what) {
  return what.get_info<info::event::command_execution_status>() ==
         info::event_command_status::complete;
}

/// A search tries the orders of the threads itself, so a stress test need not wait for them.
size_t repeats(size_t alone) { return std::getenv("TENURE_SEARCHED") != nullptr ? 3 : alone; }

TEST_F(Host, SelectorsChooseAmongThePlatformsDevices) {
  std::unordered_set<device> listed;
  for (const platform &each : platform::get_platforms())
    for (const device &member : each.get_devices()) {
      EXPECT_EQ(member.get_platform(), each);
      EXPECT_TRUE(listed.insert(member).second);
    }
  const device last = device::get_devices().back();
  EXPECT_EQ(listed.size(), device::get_devices(info::device_type::gpu).size());
  EXPECT_EQ(device([&](const device &candidate) { return candidate == last ? 2 : 1; }), last);
  EXPECT_TRUE(device(aspect_selector(aspect::fp64, aspect::usm_shared_allocations)).is_gpu());
  EXPECT_TRUE(
      throws(errc::runtime, last.get_info<info::device::name>(), [] { device{cpu_selector_v}; }));
  EXPECT_GE(last.get_info<info::device::max_work_group_size>(), 256U);
  EXPECT_GE(last.get_info<info::device::max_work_item_sizes<2>>()[1], 256U);
  EXPECT_GE(last.get_info<info::device::local_mem_size>(), 32768U);
}

TEST_F(Host, QueuesShareTheDefaultContext) {
  EXPECT_EQ(sycl::queue().get_context(), queue.get_context());
  EXPECT_NE(context(queue.get_device()), queue.get_context());
  EXPECT_NE(sycl::queue(), queue);
  EXPECT_TRUE(sycl::queue(property::queue::in_order()).is_in_order());
  EXPECT_TRUE(
      throws(errc::invalid, "property", [&] { queue.get_property<property::queue::in_order>(); }));
}

TEST_F(Host, APointerKnowsItsAllocation) {
  const context in = queue.get_context();
  for (const usm::alloc kind : {usm::alloc::host, usm::alloc::device, usm::alloc::shared}) {
    int *memory = sycl::aligned_alloc<int>(8192, 10, queue, kind);
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(memory) % 8192, 0U);
    EXPECT_EQ(get_pointer_type(memory + 9, in), kind);
    EXPECT_EQ(get_pointer_device(memory, in), queue.get_device());
    EXPECT_EQ(get_pointer_type(memory, context(queue.get_device())), usm::alloc::unknown);
    sycl::free(memory, queue);
    EXPECT_EQ(get_pointer_type(memory, in), usm::alloc::unknown);
    EXPECT_TRUE(throws(errc::invalid, "not an allocation", [&] { sycl::free(memory, queue); }));
  }
  EXPECT_EQ(malloc_device(0, queue), nullptr);
  EXPECT_EQ(malloc_device<int>(SIZE_MAX / 2, queue), nullptr);
  EXPECT_EQ(malloc_device(size_t{1} << 50, queue), nullptr);
}

TEST_F(Host, CopiesAndFillsGoBetweenAllKindsOfMemoryInOrder) {
  using Triple = std::array<short, 3>;
  sycl::queue ordered(property::queue::in_order{});
  constexpr size_t count = 100;
  auto *onDevice = malloc_device<Triple>(count, queue);
  auto *pinned = malloc_host<Triple>(count, queue);
  auto *both = shared<Triple>(count);
  std::vector<Triple> first(count);
  std::vector<Triple> second(count);
  ordered.fill(onDevice, Triple{1, 2, 3}, count);
  ordered.memset(onDevice + 1, 0, sizeof(Triple));
  ordered.prefetch(both, count);
  ordered.copy(onDevice, pinned, count);
  ordered.memset(onDevice, 0, count * sizeof(Triple));
  ordered.copy(pinned, first.data(), count);
  ordered.copy(first.data(), onDevice, count);
  ordered.copy(onDevice, both, count);
  ordered.copy(both, second.data(), count).wait();
  std::vector<Triple> expected(count, {1, 2, 3});
  expected[1] = {};
  EXPECT_EQ(second, expected);
  EXPECT_TRUE(throws(errc::invalid, "do not fit",
                     [&] { ordered.memset(onDevice + 1, 0, count * sizeof(Triple)); }));
  sycl::free(onDevice, queue);
  sycl::free(pinned, queue);
}

TEST_F(Host, AFillMayStartAtAnyAddressOnEveryDevice) {
  for (const device &target : device::get_devices()) {
    sycl::queue on(target);
    auto *bytes = malloc_shared<unsigned char>(32, on);
    const auto check = [&](const auto &pattern, size_t start, size_t count) {
      std::vector<unsigned char> wanted(32);
      for (size_t i = 0; i < count * pattern.size(); ++i)
        wanted[start + i] = pattern[i % pattern.size()];
      on.memset(bytes, 0, 32).wait();
      on.fill(bytes + start, pattern, count).wait();
      EXPECT_EQ(std::vector(bytes, bytes + 32), wanted) << start << ", " << count;
    };
    for (size_t start = 0; start < 4; ++start)
      for (size_t count = 1; count < 7; ++count) {
        check(std::array<unsigned char, 1>{1}, start, count);
        check(std::array<unsigned char, 2>{1, 2}, start, count);
        check(std::array<unsigned char, 4>{1, 2, 3, 4}, start, count);
      }
    sycl::free(bytes, on);
  }
}

TEST_F(Host, AHostTaskHoldsBackOnlyWhatDependsOnIt) {
  std::promise<void> go;
  int *values = shared<int>(3);
  sycl::queue other;
  const event task = hostTask(queue, [=, gate = go.get_future()] {
    gate.wait();
    values[0] = 5;
  });
  const event after = other.copy(values, values + 1, 1, task);
  queue.fill(values + 2, 9, 1).wait();
  EXPECT_FALSE(isComplete(task));
  EXPECT_FALSE(isComplete(after));
  go.set_value();
  after.wait();
  EXPECT_TRUE(isComplete(task) && isComplete(after) && isComplete(event()));
  EXPECT_EQ(std::vector(values, values + 3), (std::vector{5, 5, 9}));
}

TEST_F(Host, ThreadsMixHostTasksAndCopiesOnOneQueueInOrder) {
  sycl::queue ordered(property::queue::in_order{});
  int *values = shared<int>(8);
  std::vector<std::thread> threads;
  const auto rounds = static_cast<int>(repeats(100));
  for (int *mine = values; mine != values + 8; mine += 2)
    threads.emplace_back([=]() mutable {
      for (int round = 0; round < rounds; ++round) {
        hostTask(ordered, [=] { mine[0] = mine[1] + 1; });
        ordered.copy(mine, mine + 1, 1);
      }
    });
  for (std::thread &thread : threads)
    thread.join();
  ordered.wait();
  EXPECT_EQ(std::vector(values, values + 8), std::vector(8, rounds));
}

TEST_F(Host, AHostTaskOutlivesItsQueueAndIsGoneOnceWaitedFor) {
  std::promise<void> go;
  const auto captured = std::make_shared<int>();
  event task;
  {
    sycl::queue dropped(context(queue.get_device()), queue.get_device());
    task = hostTask(dropped, [captured, gate = go.get_future(), in = dropped.get_context()] {
      gate.wait();
      sycl::free(malloc_host(8, in), in);
      *captured = 1;
    });
  }
  go.set_value();
  task.wait();
  EXPECT_EQ(*captured, 1);
  EXPECT_EQ(captured.use_count(), 1);
}

TEST_F(Host, AnAsynchronousErrorGoesToTheHandlerOnce) {
  size_t ofContext = 0;
  size_t ofQueue = 0;
  const context in(queue.get_device(),
                   [&](const exception_list &errors) { ofContext += errors.size(); });
  const auto fail = [] { throw std::runtime_error("on purpose"); };
  sycl::queue plain(in, queue.get_device());
  hostTask(plain, fail).wait();
  EXPECT_EQ(ofContext, 0U);
  hostTask(plain, fail).wait_and_throw();
  plain.wait_and_throw();
  // Each of these ends while the thread that ran its task is leaving.
  const size_t queues = repeats(3000);
  for (size_t made = 0; made < queues; ++made) {
    sycl::queue handled(in, queue.get_device(),
                        [&](const exception_list &errors) { ofQueue += errors.size(); });
    hostTask(handled, fail).wait();
  }
  EXPECT_EQ(std::pair(ofContext, ofQueue), std::pair(2UL, queues));
}

TEST_F(Host, AnErrorAfterItsQueueStillReachesTheHandlerThatItWasDue) {
  size_t ofContext = 0;
  size_t ofQueue = 0;
  std::optional<context> in(std::in_place, queue.get_device(),
                            [&](const exception_list &errors) { ofContext += errors.size(); });
  const auto failLate = [&](const async_handler &own) {
    std::promise<void> go;
    std::optional<sycl::queue> dropped(std::in_place, *in, queue.get_device(), own);
    const event task = hostTask(*dropped, [gate = go.get_future()] {
      gate.wait();
      throw std::runtime_error("too late");
    });
    dropped.reset();
    go.set_value();
    task.wait();
    return task;
  };
  failLate([&](const exception_list &errors) { ofQueue += errors.size(); }).wait_and_throw();
  EXPECT_EQ(std::pair(ofContext, ofQueue), std::pair(0UL, 1UL));
  const event first = failLate({});
  sycl::queue(*in, queue.get_device()).throw_asynchronous();
  EXPECT_EQ(ofContext, 1U);
  const event second = failLate({});
  in.reset();
  EXPECT_EQ(ofContext, 2U);
}

TEST_F(Host, AHostTaskMayNotWaitForWhatFollowsIt) {
  sycl::queue ordered(property::queue::in_order{});
  hostTask(ordered, [=]() mutable {
    ordered.wait();
    EXPECT_TRUE(throws(errc::invalid, "follows from it", [&] { hostTask(ordered, [] {}).wait(); }));
  }).wait_and_throw();
  ordered.wait();
}

TEST_F(Host, AnEventEqualsOnlyItsCopiesAndListsItsDependencies) {
  const event none;
  EXPECT_EQ(none, event(none));
  EXPECT_NE(none, event());
  EXPECT_TRUE(none.get_wait_list().empty());
  int *values = shared<int>(3);
  const event first = queue.fill(values, 1, 1);
  const event second = queue.fill(values + 1, 2, 1, first);
  const event task = hostTask(queue, [] {}, {first, second, none});
  const event last = queue.fill(values + 2, 3, 1, task);
  EXPECT_NE(first, second);
  EXPECT_TRUE(first.get_wait_list().empty());
  EXPECT_EQ(second.get_wait_list(), std::vector{first});
  EXPECT_EQ(task.get_wait_list(), (std::vector{first, second}));
  EXPECT_EQ(last.get_wait_list(), std::vector{task});
}

TEST_F(Host, ACommandGroupHasOneAction) {
  int *value = shared<int>();
  EXPECT_TRUE(throws(errc::invalid, "only one action", [&] {
    queue.submit([&](handler &commands) {
      commands.memset(value, 1, 4);
      commands.memset(value, 2, 4);
    });
  }));
  queue.wait();
  EXPECT_EQ(*value, 0);
}

TEST_F(Host, ProfilingOrdersTheTimesOfCommands) {
  using namespace info::event_profiling;
  sycl::queue timed({property::queue::enable_profiling(), property::queue::in_order()});
  int *value = shared<int>();
  std::vector<std::uint64_t> times;
  for (const event &each :
       {timed.memset(value, 0, 4), hostTask(timed, [] {}), timed.memset(value, 1, 4)}) {
    EXPECT_LE(each.get_profiling_info<command_submit>(), each.get_profiling_info<command_start>());
    times.insert(times.end(), {each.get_profiling_info<command_start>(),
                               each.get_profiling_info<command_end>()});
  }
  EXPECT_TRUE(times.front() != 0 && std::ranges::is_sorted(times));
  EXPECT_TRUE(throws(errc::invalid, "enable_profiling",
                     [&] { queue.memset(value, 0, 4).get_profiling_info<command_end>(); }));
}

TEST(HostDeathTest, ExitWaitsForHostTasksAndAnUnhandledErrorEndsTheProgram) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto leaveOneBehind = [] {
    sycl::queue queue;
    hostTask(queue, [in = queue.get_context()] {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
      std::fputs(malloc_host(8, in) != nullptr ? "the task ran" : "", stderr);
    });
    std::exit(0);
  };
  EXPECT_EXIT(leaveOneBehind(), testing::ExitedWithCode(0), "the task ran");
  const auto failAfterTheQueue = [] {
    std::promise<void> go;
    {
      sycl::queue dropped;
      hostTask(dropped, [gate = go.get_future()] {
        gate.wait();
        throw std::runtime_error("too late");
      });
    }
    go.set_value();
    std::exit(0);
  };
  EXPECT_EXIT(failAfterTheQueue(), testing::ExitedWithCode(0), "asynchronous error: too late");
  const auto ignoreOne = [] {
    sycl::queue queue;
    hostTask(queue, [] { throw std::runtime_error("on purpose"); }).wait_and_throw();
  };
  EXPECT_DEATH(ignoreOne(), "no handler took an asynchronous error: on purpose");
}

} // namespace
} // namespace tenure::test
