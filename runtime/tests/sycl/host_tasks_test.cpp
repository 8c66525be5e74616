// Host tasks that wait, throw, or end what they were given.
#include "buffers.h"

#include <future>

namespace tenure::test {
namespace {

class HostTasks : public OnAQueue {
protected:
  std::promise<void> opened;
  const std::function<void()> gate = [ready = opened.get_future().share()] { ready.wait(); };
};

TEST_F(HostTasks, OneThatWaitsForItsQueueDoesNotWaitForOthersLaterCommands) {
  std::promise<void> hasChild;
  std::promise<void> hasLater;
  bool childRan = false;
  const sycl::event task = hostTask(queue, [&] {
    hostTask(queue, [&] { childRan = true; });
    hasChild.set_value();
    hasLater.get_future().wait();
    queue.wait();
    EXPECT_TRUE(childRan);
  });
  hasChild.get_future().wait();
  hostTask(queue, gate);
  hasLater.set_value();
  task.wait();
  opened.set_value();
}

TEST_F(HostTasks, OneThatWaitsForAnotherQueueWaitsForAllOfIt) {
  sycl::queue other;
  std::promise<void> hasLater;
  bool ran = false;
  const sycl::event task = hostTask(queue, [&] {
    hasLater.get_future().wait();
    opened.set_value();
    other.wait();
    EXPECT_TRUE(ran);
  });
  hostTask(other, [&] { ran = true; }, {hostTask(other, gate)});
  hasLater.set_value();
  task.wait();
}

TEST_F(HostTasks, OneMayNotWaitForWhatFollowsItThroughAnotherQueuesOrder) {
  sycl::queue ordered{sycl::property::queue::in_order()};
  sycl::event last;
  const sycl::event task = hostTask(queue, [&] {
    gate();
    EXPECT_TRUE(throws(sycl::errc::invalid, "follows from it", [&] { last.wait(); }));
  });
  hostTask(ordered, [] {}, {task});
  hostTask(ordered, [] {});
  last = hostTask(ordered, [] {});
  opened.set_value();
  last.wait();
}

TEST_F(HostTasks, OfTwoThatWaitForEachOtherOneIsRefused) {
  std::array<sycl::event, 2> tasks;
  std::atomic<int> refused = 0;
  for (size_t own = 0; own < 2; ++own)
    tasks[own] = hostTask(queue, [&, own] {
      gate();
      refused +=
          throws(sycl::errc::invalid, "follows from it", [&] { tasks[1 - own].wait(); }) ? 1 : 0;
    });
  opened.set_value();
  queue.wait();
  EXPECT_EQ(refused, 1);
}

TEST_F(HostTasks, OneMayWaitForWhatAnotherThreadsHostAccessorHoldsBack) {
  sycl::buffer<int> data(1);
  std::optional<sycl::host_accessor<int>> held(data);
  (*held)[0] = 1;
  const sycl::event added = addInHostTask(queue, data, 1);
  hostTask(queue, [&] { opened.set_value(), added.wait(); });
  gate();
  held.reset();
  queue.wait_and_throw();
  EXPECT_EQ(valueOf(data), Ints{2});
}

// Both may be code of a library that is unloaded next.
TEST_F(HostTasks, AnErrorAndAHandlerAreLetGoOnceNothingNeedsThem) {
  const auto inHandler = std::make_shared<int>();
  const auto thrown = std::make_shared<int>();
  std::optional<sycl::queue> own(std::in_place,
                                 [inHandler](const sycl::exception_list &) { ++*inHandler; });
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): a user's may be anything.
  const sycl::event task = hostTask(*own, [&] { gate(), throw std::shared_ptr(thrown); });
  own.reset();
  EXPECT_GT(inHandler.use_count(), 1);
  opened.set_value();
  task.wait_and_throw();
  EXPECT_EQ(std::tuple(*inHandler, inHandler.use_count(), thrown.use_count()), std::tuple(1, 1, 1));

  own.emplace([inHandler](const sycl::exception_list &) {});
  const sycl::event quiet = hostTask(*own, [] {});
  quiet.wait();
  own.reset();
  EXPECT_EQ(inHandler.use_count(), 1);
}

TEST_F(HostTasks, AHandlerThatRunsAsItsQueueGoesMayWaitForAnotherTask) {
  const auto handled = std::make_shared<std::promise<void>>();
  {
    sycl::queue dropped([handled, other = queue](const sycl::exception_list &) mutable {
      hostTask(other, [] {}).wait();
      handled->set_value();
    });
    hostTask(dropped, [&] { gate(), throw std::runtime_error("too late"); });
  }
  opened.set_value();
  handled->get_future().wait();
}

TEST_F(HostTasks, OneThatEndsItsOwnBufferLeavesTheWriteBackToComeAfterIt) {
  for (const bool writesBack : {true, false}) {
    Ints host{1};
    std::promise<void> followed;
    std::optional<sycl::buffer<int>> data(std::in_place, host);
    data->set_write_back(writesBack);
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(*data, group, sycl::read_only_host_task);
      group.host_task([&] { followed.get_future().wait(), data.reset(); });
    });
    fillOnDevice(queue, *data, 2);
    followed.set_value();
    queue.wait();
    queue.wait(); // For the write-back, which may have been submitted during the first.
    EXPECT_EQ(host[0], writesBack ? 2 : 1);
  }
}

TEST_F(HostTasks, OneThatEndsAnotherBufferWaitsForItsValue) {
  Ints host{1};
  sycl::queue other;
  std::optional<sycl::buffer<int>> data(std::in_place, host);
  other.submit([&](sycl::handler &group) {
    const sycl::accessor all(*data, group, sycl::read_only_host_task);
    group.host_task(gate);
  });
  fillOnDevice(other, *data, 2);
  hostTask(queue, [&] {
    opened.set_value();
    data.reset();
    EXPECT_EQ(host[0], 2);
  }).wait();
}

TEST_F(HostTasks, OneGetsTheHostsMemoryThroughEachKindOfAccessor) {
  Ints host{1};
  sycl::buffer data(host);
  const sycl::accessor placeholder(data);
  queue.submit([&](sycl::handler &group) {
    const sycl::accessor<int, 1, sycl::access_mode::read_write, sycl::target::host_buffer> old(
        data, group);
    group.host_task([=] { old[0] += 1; });
  });
  queue.submit([&](sycl::handler &group) {
    group.host_task([=] { placeholder[0] *= 3; });
    group.require(placeholder);
  });
  EXPECT_EQ(valueOf(data), Ints{6});
}

TEST_F(HostTasks, AnEmptyBufferOrdersThoseThatUseIt) {
  sycl::buffer<int> none(0);
  Ints order;
  for (const int place : {1, 2, 3})
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(none, group, sycl::read_write_host_task);
      group.host_task([&, place] { place == 1 ? gate() : void(), order.push_back(place); });
    });
  hostTask(queue, [] {}).wait();
  opened.set_value();
  queue.wait();
  EXPECT_EQ(order, (Ints{1, 2, 3}));
}

TEST_F(HostTasks, OnlyOneWithAnInteropHandleGetsADevicesMemory) {
  sycl::buffer<int> data(1);
  sycl::buffer<int> other(1);
  const sycl::accessor unused(other);
  queue
      .submit([&](sycl::handler &group) {
        const sycl::accessor onHost(data, group, sycl::read_only_host_task);
        group.host_task([&, onHost](const sycl::interop_handle &handles) {
          const auto isRefused = [&](const auto &accessor) {
            return throws(sycl::errc::invalid, "not a device accessor", [&] {
              handles.get_native_mem<sycl::backend::ext_tenure_offload>(accessor);
            });
          };
          EXPECT_TRUE(isRefused(onHost) && isRefused(unused) && isRefused(sycl::accessor<int>()));
        });
      })
      .wait();
}

} // namespace
} // namespace tenure::test
