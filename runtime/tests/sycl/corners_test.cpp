// What SYCL 2020 says of empty objects, bad arguments and seldom used queries. It needs no kernel.
#include "fixture.h"

#include <future>
#include <numeric>
#include <thread>

namespace tenure::test {
namespace {

using namespace sycl;
using Corners = OnAQueue;

TEST_F(Corners, AnExceptionHasItsCodeItsTextAndPerhapsAContext) {
  const exception plain(make_error_code(errc::nd_range));
  EXPECT_STREQ(plain.what(), "nd_range");
  EXPECT_STREQ(plain.category().name(), "sycl");
  EXPECT_EQ(sycl_category().message(1000), "unknown");
  EXPECT_FALSE(plain.has_context());
  EXPECT_TRUE(throws(errc::invalid, "no context", [&] { plain.get_context(); }));
  const exception placed(queue.get_context(), make_error_code(errc::build), "text");
  EXPECT_STREQ(placed.what(), "text");
  EXPECT_EQ(placed.get_context(), queue.get_context());
}

TEST_F(Corners, DevicesAreListedByTypeAndPlatformsOnce) {
  using enum info::device_type;
  EXPECT_EQ(device::get_devices(automatic).size(), 1U);
  EXPECT_TRUE(device::get_devices(cpu).empty());
  EXPECT_TRUE(device::get_devices(accelerator).empty());
  std::string names;
  for (const device &each : device::get_devices()) {
    names += (names.empty() ? "" : ", ") + each.get_info<info::device::name>();
    EXPECT_EQ(each.has(aspect::emulated), each.has(aspect::host_debuggable));
    EXPECT_TRUE(each.get_platform().has(aspect::gpu) && !each.get_platform().has(aspect::cpu));
    EXPECT_FALSE(each.get_platform().get_info<info::platform::name>().empty());
  }
  EXPECT_TRUE(throws(errc::runtime, ": " + names, [] { device{accelerator_selector_v}; }));
}

TEST_F(Corners, BadArgumentsOfMemoryFunctionsAreRefused) {
  EXPECT_EQ(sycl::malloc(8, queue, usm::alloc::unknown), nullptr);
  const size_t all = queue.get_device().get_info<info::device::global_mem_size>();
  EXPECT_EQ(malloc_shared(all + 1, queue), nullptr);
  const int outside = 0;
  EXPECT_TRUE(throws(errc::invalid, "not in an allocation",
                     [&] { get_pointer_device(&outside, queue.get_context()); }));
  int *memory = shared<int>();
  EXPECT_TRUE(throws(errc::invalid, "does not fit", [&] { queue.fill(memory, 1, SIZE_MAX / 2); }));
  for (const int index : {-1, 1 << 20})
    EXPECT_TRUE(throws(errc::kernel_argument, "no argument", [&] {
      queue.submit([&](handler &commands) { commands.set_arg(index, 1); });
    }));
}

TEST_F(Corners, ListsOfEventsAreWaitedForAndReport) {
  int reported = 0;
  sycl::queue on(
      [&](const exception_list &errors) { reported += static_cast<int>(errors.size()); });
  std::atomic<int> ran = 0;
  event::wait({event(), hostTask(on, [&] { ++ran; }), hostTask(on, [&] { ++ran; })});
  EXPECT_EQ(ran, 2);
  event::wait_and_throw({event(), hostTask(on, [] { throw std::runtime_error("first"); }),
                         hostTask(on, [&] { ++ran; })});
  EXPECT_EQ(ran, 3);
  EXPECT_EQ(reported, 1);
  EXPECT_TRUE(event().get_wait_list().empty());
  EXPECT_TRUE(throws(errc::invalid, "enable_profiling",
                     [] { event().get_profiling_info<info::event_profiling::command_end>(); }));
}

TEST_F(Corners, AnEventSaysWhetherItsTaskIsSubmittedOrRunning) {
  using enum info::event_command_status;
  std::promise<void> started;
  std::promise<void> mayEnd;
  const event first = hostTask(queue, [&] {
    started.set_value();
    mayEnd.get_future().wait();
  });
  const event second = hostTask(queue, [] {}, {first});
  started.get_future().wait();
  EXPECT_EQ(first.get_info<info::event::command_execution_status>(), running);
  EXPECT_EQ(second.get_info<info::event::command_execution_status>(), submitted);
  EXPECT_EQ(second.get_wait_list(), std::vector{first});
  mayEnd.set_value();
  second.wait();
}

TEST_F(Corners, AnAccessorWithNoBufferHasNoElements) {
  const accessor<int> none;
  int value = 5;
  queue.submit([&](handler &commands) { commands.fill(none, 1); });
  queue.submit([&](handler &commands) { commands.copy(none, &value); });
  queue.submit([&](handler &commands) { commands.copy(static_cast<const int *>(nullptr), none); });
  queue.submit([&](handler &commands) { commands.update_host(none); });
  queue.wait();
  EXPECT_EQ(value, 5);
  EXPECT_TRUE(accessor<int>(none).empty());
}

TEST_F(Corners, BadUsesOfAccessorsAreRefused) {
  buffer<int> data{range(4)};
  EXPECT_TRUE(throws(errc::invalid, "null pointer", [&] {
    queue.submit([&](handler &commands) {
      commands.copy(accessor(data, commands, read_only), static_cast<int *>(nullptr));
    });
  }));
  EXPECT_TRUE(throws(errc::invalid, "one action", [&] {
    queue.submit([&](handler &commands) {
      const accessor all(data, commands);
      commands.fill(all, 1);
      commands.fill(all, 2);
    });
  }));
}

TEST_F(Corners, AnAccessorKnowsItsPropertiesAndNeedsItsBufferAndTheRightTarget) {
  buffer<int> data{range(4)};
  EXPECT_TRUE(accessor(data, write_only, no_init).has_property<property::no_init>());
  EXPECT_FALSE(accessor(data, write_only).has_property<property::no_init>());
  queue.submit([&](handler &commands) {
    commands.require(accessor<int>());
    EXPECT_TRUE(throws(errc::invalid, "target is the device",
                       [&] { commands.fill(accessor(data, commands, write_only_host_task), 1); }));
  });
  const buffer taken = std::move(data);
  // NOLINTNEXTLINE(bugprone-use-after-move): that is the mistake.
  EXPECT_TRUE(throws(errc::invalid, "moved from", [&] { accessor{data}; }));
}

TEST_F(Corners, AWaitListHasOnlyItsOwnCommandsEvents) {
  int *values = shared<int>(3);
  sycl::queue other;
  const event first = other.fill(values, 1, 1);
  const event second = other.fill(values + 1, 1, 1);
  queue.fill(values + 2, 1, 1, first);
  EXPECT_EQ(queue.fill(values + 2, 1, 1, second).get_wait_list(), std::vector{second});
  EXPECT_EQ(queue.memset(values, 0, 0, first).get_wait_list(), std::vector{first});
  buffer<int> data(1);
  const event withBuffer = queue.submit([&](handler &commands) {
    commands.depends_on(second);
    commands.fill(accessor(data, commands, write_only), 1);
  });
  EXPECT_EQ(withBuffer.get_wait_list(), std::vector{second});
  other.wait();
}

TEST_F(Corners, ACopyBetweenAccessorsKeepsWhatItDoesNotCover) {
  std::vector<int> from(12);
  std::vector<int> to(12, -1);
  std::iota(from.begin(), from.end(), 0);
  {
    buffer<int, 2> source(from.data(), range(3, 4));
    buffer<int, 2> target(to.data(), range(4, 3));
    queue.submit([&](handler &commands) { // Runs of 3 go into runs of 2.
      commands.copy(accessor(source, commands, range(2, 3), id(1, 1), read_only),
                    accessor(target, commands, range(3, 2), id(0, 1), write_only));
    });
    queue.submit([&](handler &commands) { // The target is the longer.
      commands.copy(accessor(source, commands, range(1, 1), id(0, 2), read_only),
                    accessor(target, commands, range(1, 3), id(3, 0), write_only));
    });
    queue.submit([&](handler &commands) {
      commands.fill(accessor(target, commands, range(0, 2), write_only), 99);
    });
  }
  EXPECT_EQ(to, (std::vector{-1, 5, 6, -1, 7, 9, -1, 10, 11, 2, -1, -1}));
}

TEST_F(Corners, WholeRowsOfACubeAreCopiedWithTheGapsBetweenItsPlanes) {
  std::vector<int> cube(18);
  std::vector<int> taken(8);
  std::iota(cube.begin(), cube.end(), 0);
  buffer<int, 3> data(cube.data(), range(3, 3, 2));
  queue
      .submit([&](handler &commands) {
        commands.copy(accessor(data, commands, range(2, 2, 2), id(1, 1, 0), read_only),
                      taken.data());
      })
      .wait();
  EXPECT_EQ(taken, (std::vector{8, 9, 10, 11, 14, 15, 16, 17}));
}

TEST_F(Corners, AKernelOfALibraryThatAnotherCompilerLinkedSaysWhatToDo) {
  sycl::detail::Library withoutImages{};
  sycl::detail::Site site{"K", 0, &withoutImages, nullptr, nullptr};
  EXPECT_TRUE(throws(errc::kernel_not_supported, "K has no device code: link with tenure-c++",
                     [&] { sycl::detail::idOf(site); }));
}

TEST_F(Corners, PropertyListsOfThreadsKeepTheirOwnValues) {
  const auto use = [] {
    std::array<std::mutex, 3> mutexes;
    std::vector<property_list> lists;
    for (int round = 0; round < 2; ++round) {
      lists.clear();
      for (std::mutex &mutex : mutexes)
        lists.emplace_back(property::buffer::use_mutex(mutex));
    }
    for (size_t i = 0; i < lists.size(); ++i)
      EXPECT_EQ(property_list(lists[i]).get_property<property::buffer::use_mutex>().get_mutex_ptr(),
                &mutexes[i]);
  };
  const std::jthread other(use);
  use();
}

} // namespace
} // namespace tenure::test
