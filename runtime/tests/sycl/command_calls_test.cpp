// What queues and events ask of the driver, and what they do while it is busy or refuses.
#include "metered.h"

#include <future>

namespace tenure::test {
namespace {

class CommandCalls : public Metered {
protected:
  /// Each queue gets memory of its own, which goes with its context.
  struct Filler {
    sycl::event operator()(const std::vector<sycl::event> &earlier = {}) {
      return queue.fill(memory + (next++ % 64), 1, 1, earlier);
    }

    sycl::queue queue;
    int *memory = sycl::malloc_device<int>(64, queue);
    size_t next = 0;
  };

  template <class... Properties> Filler fillerIn(const sycl::context &in, Properties... given) {
    return {{in, device, noteErrors, {given...}}};
  }

  static bool isComplete(const sycl::event &event) {
    return event.get_info<sycl::info::event::command_execution_status>() ==
           sycl::info::event_command_status::complete;
  }

  const sycl::ext::tenure::property::queue::concurrent concurrently{};
  const sycl::device device;
  const sycl::context home{device}, abroad{device};
  std::promise<void> opened;
  const std::function<void()> gate = [ready = opened.get_future().share()] { ready.wait(); };
};

TEST_F(CommandCalls, OnlyAnEventThatIsHeldIsRecordedAndNotForLonger) {
  Filler fill = fillerIn(home);
  for (int round = 0; round < 5; ++round)
    fill();
  EXPECT_EQ(meter->calls(Op::CreateEvent), 0);
  sycl::event previous;
  for (int round = 0; round < 50; ++round)
    previous = fill();
  EXPECT_EQ(meter->calls(Op::CreateEvent), 49);
  EXPECT_LE(meter->events, 4);
  fill.queue.wait();
  EXPECT_EQ(meter->events, 0);
  fill();
  EXPECT_EQ(meter->events, 0) << "the end of finished work needs no mark";
}

TEST_F(CommandCalls, ADeferredChainRecordsNoEventForItsOwnLinks) {
  Filler fill = fillerIn(home);
  sycl::event last = hostTask(fill.queue, gate);
  for (int link = 0; link < 10; ++link)
    last = fill({last});
  last = {};
  opened.set_value();
  fill.queue.wait();
  EXPECT_EQ(meter->calls(Op::Fill), 10);
  EXPECT_LT(meter->calls(Op::CreateEvent), 9);
}

TEST_F(CommandCalls, WhatIsKnownToBeOverIsNotAskedAboutAgain) {
  Filler fill = fillerIn(home);
  Filler other = fillerIn(home);
  Filler foreign = fillerIn(abroad);
  const sycl::event polled = fill();
  EXPECT_TRUE(isComplete(polled));
  fill();
  meter->forget();
  polled.wait();
  EXPECT_TRUE(isComplete(polled));
  other({polled});
  foreign({polled});
  hostTask(other.queue, [] {}, {polled}).wait();
  for (const Op op : {Op::SyncQueue, Op::SyncEvent, Op::QueryQueue, Op::QueryEvent, Op::WaitEvent})
    EXPECT_EQ(meter->calls(op), 0) << name(op);
}

TEST_F(CommandCalls, ADeviceWaitsWithinAContextAndTheHostBetweenTwo) {
  Filler fill = fillerIn(home);
  const sycl::event first = fill();
  fill();
  Filler near = fillerIn(home, concurrently);
  near({first});
  EXPECT_EQ(meter->calls(Op::WaitEvent), 1);
  EXPECT_EQ(meter->calls(Op::SyncEvent), 0);
  Filler far = fillerIn(abroad);
  far({first});
  EXPECT_EQ(meter->calls(Op::SyncEvent), 1);
  EXPECT_EQ(meter->calls(Op::SyncQueue), 0) << "the later fill was not asked for";
}

TEST_F(CommandCalls, ACommandThatWaitsForAnotherContextHoldsUpNoOther) {
  Filler foreign = fillerIn(abroad);
  Filler ordered = fillerIn(home);
  Filler concurrent = fillerIn(home, concurrently);
  meter->setBusy(true);
  const sycl::event far = foreign();
  const sycl::event near = ordered();
  const sycl::event task = hostTask(ordered.queue, gate);
  ordered({task, far});
  ordered({task, near});
  concurrent({far});
  concurrent({near});
  EXPECT_EQ(meter->calls(Op::Fill), 3);
  opened.set_value();
  meter->awaitCalls(Op::Fill, 4);
  meter->setBusy(false);
  ordered.queue.wait();
  concurrent.queue.wait();
  EXPECT_EQ(meter->calls(Op::Fill), 6);
}

TEST_F(CommandCalls, AConcurrentQueueTakesAsFewOfTheDriversAsItCanAndAtMostEight) {
  Filler fill = fillerIn(home, concurrently);
  meter->setBusy(true);
  const sycl::event chained = fill({fill({fill()})});
  EXPECT_EQ(meter->calls(Op::CreateQueue), 1);
  fill({fill()});
  EXPECT_EQ(meter->calls(Op::CreateQueue), 2);
  EXPECT_EQ(meter->calls(Op::WaitEvent), 0);
  for (int more = 0; more < 20; ++more)
    fill();
  EXPECT_EQ(meter->calls(Op::CreateQueue), 8);
  EXPECT_GE(meter->calls(Op::QueryQueue), 14 * 8) << "it looks for one that has finished";
  meter->setBusy(false);
  fill.queue.wait();
  meter->forget();
  fill();
  EXPECT_EQ(meter->calls(Op::QueryQueue) + meter->calls(Op::CreateQueue), 0);

  Filler fresh = fillerIn(home, concurrently);
  for (int more = 0; more < 5; ++more)
    fresh();
  EXPECT_EQ(meter->calls(Op::CreateQueue), 1) << "each had finished when the next came";
}

TEST_F(CommandCalls, WhatFollowsARefusedCommandStillFollowsItsDependencies) {
  for (const bool inOrder : {false, true}) {
    Filler source = fillerIn(home);
    Filler fill = inOrder ? fillerIn(home, sycl::property::queue::in_order()) : fillerIn(home);
    std::promise<void> go;
    const sycl::event task = hostTask(fill.queue, [ready = go.get_future()] { ready.wait(); });
    meter->setBusy(true);
    const sycl::event refused = fill({task, source()});
    const sycl::event next = inOrder ? fill() : fill({refused});
    meter->forget();
    meter->failing = Op::WaitEvent;
    go.set_value();
    meter->awaitCalls(Op::SyncEvent, 1);
    EXPECT_EQ(meter->calls(Op::Fill), 0);
    meter->setBusy(false);
    next.wait_and_throw();
    EXPECT_EQ(meter->calls(Op::Fill), 1);
    EXPECT_EQ(std::exchange(errors, {}).size(), 1U);
  }
}

TEST_F(CommandCalls, ACommandThatIsRefusedAtOnceKeepsItsPlaceIfItHasAnAccessor) {
  Filler source = fillerIn(home);
  Filler fill = fillerIn(home, sycl::property::queue::in_order());
  sycl::buffer<int> data(1);
  meter->setBusy(true);
  meter->failing = Op::WaitEvent;
  EXPECT_TRUE(throws(sycl::errc::runtime, "injected", [&] {
    fill.queue.submit([&](sycl::handler &commands) {
      commands.depends_on(source());
      commands.fill(sycl::accessor(data, commands, sycl::write_only), 1);
    });
  }));
  fill();
  meter->awaitCalls(Op::SyncEvent, 1);
  EXPECT_EQ(meter->calls(Op::Fill), 1);
  meter->setBusy(false);
  fill.queue.wait();
}

TEST_F(CommandCalls, AFailureWhileAnotherIsHandledIsReportedToo) {
  Filler source = fillerIn(home);
  Filler fill = fillerIn(home);
  const sycl::event refused = fill({hostTask(fill.queue, gate), source()});
  meter->failingNext = Op::SyncEvent;
  meter->failing = Op::WaitEvent;
  opened.set_value();
  refused.wait_and_throw();
  EXPECT_EQ(errors.size(), 2U);
}

TEST_F(CommandCalls, AHostTaskDoesNotRunIfTheWaitForItsDependencyFails) {
  Filler fill = fillerIn(home);
  meter->failing = Op::SyncEvent;
  const sycl::event filled = fill();
  bool ran = false;
  hostTask(fill.queue, [&] { ran = true; }, {filled}).wait_and_throw();
  EXPECT_FALSE(ran);
  EXPECT_EQ(errors.size(), 1U);
}

TEST_F(CommandCalls, AWaitThatFailsOnOneOfTheDriversQueuesStillWaitsForTheOthers) {
  Filler fill = fillerIn(home, concurrently);
  meter->setBusy(true);
  fill();
  fill();
  meter->setBusy(false);
  meter->failing = Op::SyncQueue;
  meter->failure = Errc::Unsupported;
  EXPECT_TRUE(throws(sycl::errc::feature_not_supported, "injected", [&] { fill.queue.wait(); }));
  EXPECT_EQ(meter->calls(Op::SyncQueue), 2);
}

TEST_F(CommandCalls, AnEventThatTheDriverCannotAskAboutIsAskedAboutThroughItsQueue) {
  Filler fill = fillerIn(home);
  const sycl::event first = fill();
  fill();
  meter->failing = Op::QueryEvent;
  meter->failure = Errc::Unsupported;
  EXPECT_TRUE(isComplete(first));
  EXPECT_EQ(meter->calls(Op::QueryQueue), 1);
}

TEST_F(CommandCalls, ABarrierWaitsOnlyWhereCommandsMayPassOneAnother) {
  const auto waitsAtBarriers = [&](Filler fill) {
    const sycl::event first = fill();
    meter->forget();
    fill.queue.ext_oneapi_submit_barrier({first});
    const int forList = meter->calls(Op::SyncEvent) + meter->calls(Op::SyncQueue);
    fill();
    fill.queue.ext_oneapi_submit_barrier();
    return std::pair(forList, meter->calls(Op::SyncQueue) != 0);
  };
  const sycl::property::queue::in_order inOrder;
  EXPECT_EQ(waitsAtBarriers(fillerIn(home)), std::pair(0, false));
  EXPECT_EQ(waitsAtBarriers(fillerIn(home, concurrently, inOrder)), std::pair(0, false));
  EXPECT_EQ(waitsAtBarriers(fillerIn(home, concurrently)), std::pair(1, true));
  Filler ordered = fillerIn(home, inOrder);
  ordered.queue.ext_oneapi_submit_barrier({hostTask(ordered.queue, gate)});
  ordered.queue.ext_oneapi_submit_barrier();
  opened.set_value();
}

TEST_F(CommandCalls, ACommandCannotFollowOneOfAnotherRuntimeButItsTaskMayWaitForOne) {
  sycl::queue own(home, device);
  const sycl::event task = hostTask(own, gate);
  Runtime second(std::make_shared<Meter>(mock::Mock::create({})));
  const Runtime::Scope inSecond(second);
  sycl::queue other;
  EXPECT_TRUE(
      throws(sycl::errc::invalid, "another runtime", [&] { hostTask(other, gate, {task}); }));
  const sycl::event waits = hostTask(other, [&] { own.wait(); });
  opened.set_value();
  waits.wait_and_throw();
  EXPECT_TRUE(isComplete(task));
}

} // namespace
} // namespace tenure::test
