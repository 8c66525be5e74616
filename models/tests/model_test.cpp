// The model alone, told what a runtime is supposed to have done. Each rule is tripped and missed.
#include "tenure/models/model.h"

#include <gmock/gmock.h>

namespace tenure::model {
namespace {

class ModelTest : public testing::Test {
protected:
  void SetUp() override {
    seen.reserve(32);
    for (const char *name : {"A", "B"})
      add({.verb = Verb::Library,
           .library = name,
           .image = std::make_shared<ImageSpec>(
               ImageSpec{.kernels = {"K"}, .globals = {"X"}, .asserts = {"K"}})});
    add({.verb = Verb::Load, .library = "A"});
    add({.verb = Verb::Context, .made = "C", .devices = {0}});
    add({.verb = Verb::Queue, .made = "Q", .uses = {"C"}});
  }

  /// Adds a step that worked, and that overlapped no other.
  Observation &add(Step step, std::uint8_t thread = 0) {
    script.add(std::move(step), thread != 0 ? 1 : 0, thread);
    return seen.emplace_back(Observation{
        .outcome = Outcome::Done, .began = 10 * seen.size(), .ended = (10 * seen.size()) + 1});
  }

  Observation &launch(std::size_t ranImage, bool builds, bool failing = false,
                      std::uint8_t thread = 0) {
    const std::uint32_t value = probe::value(0, probe::spare, probe::input(seen.size(), failing));
    Observation &launched =
        add({.verb = Verb::Launch, .uses = {"Q"}, .symbol = "K", .flag = failing}, thread);
    launched.result = {script.images[ranImage].tag, probe::tag("K"), value, 0};
    launched.buildAttempts = builds ? 1 : 0;
    launched.build = builds ? BuildResult::Built : BuildResult::NotTried;
    return launched;
  }

  Observation &waitingStep(Step step) {
    Observation &waited = add(std::move(step));
    waited.waitOutcome = Outcome::Done;
    return waited;
  }

  /// The rule that the scenario so far breaks, or "clean".
  std::string_view verdict(const LiveObjects *live = nullptr) {
    Situations reached;
    Model model({script, seen, claims, reached});
    for (Index begin = 0, end = 0; begin < seen.size(); begin = end) {
      for (end = begin + 1; script.actions[begin].thread != 0 && end < seen.size() &&
                            script.actions[end].thread != 0;)
        ++end;
      if (const auto violation = model.checkSteps(begin, end))
        return id(violation->rule);
    }
    const auto violation = live != nullptr ? model.checkLiveObjects(*live) : std::nullopt;
    return violation ? id(violation->rule) : "clean";
  }

  Script script;
  std::vector<Observation> seen;
  Claims claims;
};

TEST_F(ModelTest, ALaunchRunsTheOldestImageWithItsArguments) {
  add({.verb = Verb::Load, .library = "B"});
  Observation &launched = launch(0, true);
  EXPECT_EQ(verdict(), "clean");
  ++launched.result.value;
  EXPECT_EQ(verdict(), "wrong-arguments");
  launched.result.image = script.images[1].tag;
  EXPECT_EQ(verdict(), "wrong-kernel");
}

TEST_F(ModelTest, AProgramIsBuiltExactlyOnce) {
  Observation &first = launch(0, true);
  Observation &second = launch(0, false);
  EXPECT_EQ(verdict(), "clean");
  second.coldCalls = 1;
  EXPECT_EQ(verdict(), "redundant-build");
  second.coldCalls = 0;
  second.build = BuildResult::Built;
  EXPECT_EQ(verdict(), "redundant-build");
  first.build = BuildResult::NotTried;
  EXPECT_EQ(verdict(), "dangling-cache-entry");
}

TEST_F(ModelTest, ANameLivesAsLongAsItsImage) {
  Observation &before = add({.verb = Verb::Id, .made = "I", .symbol = "K"});
  Observation &unload = add({.verb = Verb::Unload, .library = "A"});
  Observation &after = add({.verb = Verb::Id, .made = "J", .symbol = "K"});
  EXPECT_EQ(verdict(), "stale-symbol");
  after.outcome = Outcome::NotFound;
  EXPECT_EQ(verdict(), "clean");
  unload.waits = 1;
  EXPECT_EQ(verdict(), "needless-wait");
  before.outcome = Outcome::NotFound;
  EXPECT_EQ(verdict(), "lost-symbol");
}

TEST_F(ModelTest, AStepMayFailOnlyForAFault) {
  Observation &made = add({.verb = Verb::Queue, .made = "R", .uses = {"C"}});
  made.outcome = Outcome::Refused;
  EXPECT_EQ(verdict(), "spurious-error");
  made.faults = 1;
  EXPECT_EQ(verdict(), "spurious-error") << "the error must name the fault";
  made.cause = Cause::Fault;
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(ModelTest, AFailedAssertIsReportedOnce) {
  launch(0, true, true);
  Observation &first = waitingStep({.verb = Verb::Wait, .uses = {"Q"}});
  Observation &second = waitingStep({.verb = Verb::Wait, .uses = {"Q"}});
  EXPECT_EQ(verdict(), "missed-error");
  first.waitOutcome = Outcome::AssertFailed;
  EXPECT_EQ(verdict(), "clean");
  second.waitOutcome = Outcome::AssertFailed;
  EXPECT_EQ(verdict(), "spurious-error");
}

TEST_F(ModelTest, AnAssertBehindAnEventIsOwedOnlyToLaterWaits) {
  launch(0, true, true, 1);
  add({.verb = Verb::Event, .made = "E", .uses = {"Q"}}, 1);
  add({.verb = Verb::Wait, .uses = {"E"}}, 1).waitOutcome = Outcome::Done;
  Observation &other = add({.verb = Verb::Wait, .uses = {"Q"}}, 2);
  other.waitOutcome = Outcome::Done;
  EXPECT_EQ(verdict(), "missed-error");
  other.began = 0;
  EXPECT_EQ(verdict(), "clean");
  waitingStep({.verb = Verb::Wait, .uses = {"Q"}});
  EXPECT_EQ(verdict(), "missed-error");
}

TEST_F(ModelTest, AGlobalCountsTheKernelsThatRan) {
  launch(0, true);
  Observation &read = waitingStep({.verb = Verb::Read, .uses = {"Q"}, .symbol = "X"});
  for (const auto &[value, expected] :
       {std::pair(100U, "wrong-global"), {101U, "clean"}, {102U, "wrong-global"}}) {
    read.value = value;
    EXPECT_EQ(verdict(), expected);
  }
}

TEST_F(ModelTest, ACallbackRunsOnceInItsTurnAndIsLetGo) {
  Observation &called = add({.verb = Verb::Call, .uses = {"Q"}});
  add({.verb = Verb::Event, .made = "E", .uses = {"Q"}});
  add({.verb = Verb::Call, .uses = {"Q"}});
  Observation &polled = add({.verb = Verb::Poll, .uses = {"E"}});
  EXPECT_EQ(verdict(), "wrong-answer") << "only the driver can say that it is unfinished";
  polled.polls = polled.busyPolls = 1;
  EXPECT_EQ(verdict(), "clean");
  polled.answer = true;
  for (const auto &[record, expected] : {std::pair(CallbackRecord{1, false, true}, "clean"),
                                         {{0, false, true}, "wrong-order"},
                                         {{2, false, true}, "wrong-order"},
                                         {{1, true, true}, "wrong-order"},
                                         {{1, false, false}, "leak"}}) {
    called.callback = record;
    EXPECT_EQ(verdict(), expected);
  }
}

TEST_F(ModelTest, AQueueFollowsTheEventThatItAwaits) {
  add({.verb = Verb::Queue, .made = "R", .uses = {"C"}});
  Observation &called = add({.verb = Verb::Call, .uses = {"Q"}});
  add({.verb = Verb::Event, .made = "E", .uses = {"Q"}});
  Observation &awaited = add({.verb = Verb::Await, .uses = {"E", "R"}});
  waitingStep({.verb = Verb::Wait, .uses = {"R"}});
  EXPECT_EQ(verdict(), "wrong-order");
  called.callback.runs = 1;
  EXPECT_EQ(verdict(), "leak");
  called.callback.released = true;
  EXPECT_EQ(verdict(), "clean");
  awaited.waits = 1;
  EXPECT_EQ(verdict(), "needless-wait");
}

TEST_F(ModelTest, MemoryIsKnownOnlyWhereItsWorkIsOrdered) {
  add({.verb = Verb::Queue, .made = "R", .uses = {"C"}});
  add({.verb = Verb::Allocate, .made = "M", .uses = {"C"}});
  add({.verb = Verb::Fill, .uses = {"M", "Q"}, .number = 7});
  add({.verb = Verb::Event, .made = "E", .uses = {"Q"}});
  Observation &awaited = add({.verb = Verb::Await, .uses = {"E", "R"}});
  Observation &fetched = waitingStep({.verb = Verb::Fetch, .uses = {"M", "R"}});
  EXPECT_EQ(verdict(), "wrong-memory");
  awaited.outcome = Outcome::Skipped;
  EXPECT_EQ(verdict(), "clean");
  awaited.outcome = Outcome::Done;
  fetched.words.fill(7);
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(ModelTest, AFaultExcusesNoOtherWorkAndNoOtherValue) {
  add({.verb = Verb::Queue, .made = "R", .uses = {"C"}});
  add({.verb = Verb::Allocate, .made = "M", .uses = {"C"}});
  Observation &called = add({.verb = Verb::Call, .uses = {"Q"}});
  add({.verb = Verb::Fill, .uses = {"M", "Q"}, .number = 7});
  Observation &refused = add({.verb = Verb::Fill, .uses = {"M", "Q"}, .number = 8, .flag = true});
  add({.verb = Verb::Event, .made = "E", .uses = {"Q"}});
  Observation &awaited = add({.verb = Verb::Await, .uses = {"E", "R"}});
  waitingStep({.verb = Verb::Fetch, .uses = {"M", "R"}});
  refused.outcome = Outcome::Refused;
  refused.cause = Cause::Fault;
  refused.faults = awaited.faults = 1;
  EXPECT_EQ(verdict(), "wrong-order");
  called.callback = {.runs = 1, .released = true};
  EXPECT_EQ(verdict(), "wrong-memory");
  refused.enqueues = 1; // Part of it was queued.
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(ModelTest, ALostDeviceExcusesOnlyItsOwnWork) {
  add({.verb = Verb::Call, .uses = {"Q"}});
  add({.verb = Verb::Drop, .uses = {"Q"}});
  Observation &ended = add({.verb = Verb::Drop, .uses = {"C"}});
  ended.faults = 1;
  ended.lostDevices.set(1);
  EXPECT_EQ(verdict(), "wrong-order");
  ended.lostDevices.set(0);
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(ModelTest, AFailedWaitIsNoCompletionUntilTheContextEnds) {
  launch(0, true, true);
  Observation &failed = waitingStep({.verb = Verb::Wait, .uses = {"Q"}});
  failed.waitOutcome = Outcome::Refused;
  failed.cause = Cause::Fault;
  failed.faults = failed.callFaults = failed.waitFaults = 1;
  Observation &unloaded = add({.verb = Verb::Unload, .library = "A"});
  Observation &again = waitingStep({.verb = Verb::Wait, .uses = {"Q"}});
  add({.verb = Verb::Drop, .uses = {"Q"}});
  add({.verb = Verb::Drop, .uses = {"C"}}).releasedOnFailedWait = {3};
  EXPECT_EQ(verdict(), "missed-error");
  again.waitOutcome = Outcome::AssertFailed;
  EXPECT_EQ(verdict(), "clean");
  unloaded.releasedOnFailedWait = {3};
  EXPECT_EQ(verdict(), "destroy-in-flight");
}

TEST_F(ModelTest, APlatformHasOneDefaultContextUntilExit) {
  add({.verb = Verb::Default, .made = "D", .devices = {0}}).identity = 5;
  add({.verb = Verb::Default, .made = "Other", .devices = {2}}).identity = 6;
  add({.verb = Verb::Drop, .uses = {"D"}});
  add({.verb = Verb::Drop, .uses = {"Other"}});
  Observation &again = add({.verb = Verb::Default, .made = "D", .devices = {1}});
  add({.verb = Verb::Drop, .uses = {"D"}});
  again.identity = 7;
  EXPECT_EQ(verdict(), "wrong-answer");
  again.identity = 5;
  const LiveObjects live{.libraries = {0}, .contexts = {3, 5, 6}};
  EXPECT_EQ(verdict(&live), "clean");
  add({.verb = Verb::Exit});
  EXPECT_EQ(verdict(&live), "leak");
}

TEST_F(ModelTest, AnObjectAndTheRegistryNameTheirOwnKernels) {
  add({.verb = Verb::Bundle, .made = "U", .uses = {"C"}, .symbol = "K"});
  Observation &inspected = add({.verb = Verb::Inspect, .uses = {"U"}});
  Observation &listed = add({.verb = Verb::List});
  inspected.kernels = listed.kernels = {0};
  EXPECT_EQ(verdict(), "clean");
  inspected.linkable = true;
  EXPECT_EQ(verdict(), "wrong-answer");
  inspected.linkable = false;
  listed.kernels = {0, 0};
  EXPECT_EQ(verdict(), "wrong-answer");
}

TEST_F(ModelTest, WhatIsAliveMatchesWhatIsHeld) {
  launch(0, true);
  const LiveObjects right{
      .programs = 1, .nativeContexts = 1, .definitions = {1, 1}, .libraries = {0}, .contexts = {3}};
  const auto with = [&](auto LiveObjects::*field, std::decay_t<decltype(right.*field)> value) {
    LiveObjects live = right;
    live.*field = std::move(value);
    return verdict(&live);
  };
  EXPECT_EQ(verdict(&right), "clean");
  EXPECT_EQ(with(&LiveObjects::programs, 2), "leak");
  EXPECT_EQ(with(&LiveObjects::programs, 0), "early-release");
  EXPECT_EQ(with(&LiveObjects::nativeContexts, 2), "leak");
  EXPECT_EQ(with(&LiveObjects::contexts, {}), "early-release");
  EXPECT_EQ(with(&LiveObjects::definitions, {2, 1}), "stale-symbol");
  EXPECT_EQ(with(&LiveObjects::libraries, {0, 1}), "stale-symbol");
  EXPECT_EQ(with(&LiveObjects::libraries, {}), "lost-symbol");
}

TEST_F(ModelTest, HoldsASubjectOnlyToWhatItClaims) {
  launch(0, true);
  Observation &second = launch(0, false);
  Observation &unload = add({.verb = Verb::Unload, .library = "A"});
  second.coldCalls = unload.waits = 1;
  EXPECT_EQ(verdict(), "redundant-build");
  claims.warmLaunches = false;
  EXPECT_EQ(verdict(), "needless-wait");
  claims.waitsOnlyIfNeeded = false;
  EXPECT_EQ(verdict(), "clean");
  const LiveObjects twoPrograms{.programs = 2};
  claims.listsObjects = false;
  EXPECT_EQ(verdict(&twoPrograms), "leak");
  claims.releasesAtOnce = false;
  EXPECT_EQ(verdict(&twoPrograms), "clean");
  second.build = BuildResult::Built;
  EXPECT_EQ(verdict(), "redundant-build");
  claims.buildsOnce = false;
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(ModelTest, ClaimsLapseAtAFaultUnlessTheSubjectRecovers) {
  Observation &first = launch(0, true);
  launch(0, true);
  claims.recoversFromFaults = false;
  EXPECT_EQ(verdict(), "redundant-build");
  first.faults = 1;
  EXPECT_EQ(verdict(), "clean");
  claims.recoversFromFaults = true;
  EXPECT_EQ(verdict(), "redundant-build");
}

TEST_F(ModelTest, AKernelHoldsItsContextOnlyIfTheSubjectSaysSo) {
  add({.verb = Verb::Adopt, .made = "H", .uses = {"C"}});
  add({.verb = Verb::Drop, .uses = {"Q"}});
  add({.verb = Verb::Drop, .uses = {"C"}});
  const LiveObjects live{.programs = 1, .libraries = {0}, .contexts = {3}};
  EXPECT_EQ(verdict(&live), "leak");
  claims.kernelsHoldContext = true;
  EXPECT_EQ(verdict(&live), "clean");
}

TEST_F(ModelTest, OnlyStepsThatOverlappedMaySwapPlaces) {
  Observation &unload = add({.verb = Verb::Unload, .library = "A"}, 1);
  const Observation &launched = launch(0, true, false, 2);
  EXPECT_EQ(verdict(), "stale-symbol");
  unload.ended = launched.ended + 1;
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(ModelTest, ABlockWithTooManyOrdersIsGivenUpOn) {
  constexpr std::uint8_t threads = 8;
  for (unsigned i = 1; i <= threads; ++i)
    add({.verb = Verb::Library,
         .library = std::to_string(i),
         .image = std::make_shared<ImageSpec>(ImageSpec{.kernels = {"K"}})});
  for (std::uint8_t thread = 1; thread <= threads; ++thread)
    add({.verb = Verb::Load, .library = std::to_string(thread)}, thread).ended = UINT32_MAX;
  EXPECT_THROW(verdict(), TooManyOrders);
}

TEST_F(ModelTest, AnOrderThatABlockLeavesOpenIsSettledLater) {
  add({.verb = Verb::Unload, .library = "A"});
  Observation &loadA = add({.verb = Verb::Load, .library = "A"}, 1);
  loadA.ended = add({.verb = Verb::Load, .library = "B"}, 2).ended + 1;
  launch(1, true);
  Observation &again = launch(1, false);
  EXPECT_EQ(verdict(), "clean");
  again.result.image = script.images[0].tag;
  EXPECT_EQ(verdict(), "wrong-kernel");
}

class BufferModelTest : public ModelTest {
protected:
  void SetUp() override {
    ModelTest::SetUp();
    add({.verb = Verb::Ordered, .made = "G", .uses = {"C"}});
    add({.verb = Verb::Buffer, .made = "Data", .number = 100});
  }

  Observation &store(const char *name, std::uint32_t value, std::uint8_t thread = 0) {
    return add({.verb = Verb::Store, .made = name, .uses = {"G", "Data"}, .number = value}, thread);
  }
  /// Returns what a host accessor has found in the first cell.
  std::uint32_t &access(std::uint32_t found) {
    Observation &read = add({.verb = Verb::Access, .uses = {"Data"}, .cells = {0, 1}});
    read.command.started = read.command.ended = read.began;
    return read.buffer.found.emplace_back(found);
  }
  BufferRecord &buffer() { return seen[6].buffer; }
};

TEST_F(BufferModelTest, RacingWritesLeaveOneValue) {
  store("First", 200, 1).ended += 10;
  store("Second", 300, 2);
  std::uint32_t &first = access(200);
  std::uint32_t &second = access(200);
  EXPECT_EQ(verdict(), "clean");
  first = 300;
  EXPECT_EQ(verdict(), "wrong-memory");
  second = 300;
  EXPECT_EQ(verdict(), "clean");
  first = second = 101;
  EXPECT_EQ(verdict(), "wrong-memory");
}

TEST_F(BufferModelTest, AFailureExcusesOnlyTheWriteThatItHitAndOnlyIfThatIsReported) {
  store("Before", 200);
  store("Hit", 300).workerFaults = 1;
  seen.back().workerCallFaults = 1;
  std::uint32_t &found = access(200);
  EXPECT_EQ(verdict(), "missed-error");
  seen[5].command.errors = 1;
  EXPECT_EQ(verdict(), "clean");
  found = 101;
  EXPECT_EQ(verdict(), "wrong-memory");
  found = 300;
  store("After", 400);
  access(300);
  EXPECT_EQ(verdict(), "wrong-memory");
}

TEST_F(BufferModelTest, AFailureExcusesNoLaterTask) {
  Observation &hit = store("Hit", 200);
  hit.workerFaults = hit.workerCallFaults = 1;
  Observation &task = add({.verb = Verb::Task, .made = "Later", .uses = {"G"}});
  EXPECT_EQ(verdict(), "needless-wait");
  task.command = {.started = task.ended, .ended = task.ended, .released = task.ended, .runs = 1};
  EXPECT_EQ(verdict(), "clean");
}

TEST_F(BufferModelTest, ItsEndWritesBackAndFreesTheStorage) {
  Observation &stored = store("T", 200);
  const std::uint64_t time = add({.verb = Verb::Drop, .uses = {"Data"}}).ended;
  buffer() = {.found = {101, 102, 103, 104}, .ended = time};
  const auto atItsEnd = [&] { // The model would see the end before the store, if given both.
    Situations reached;
    Model model({script, seen, claims, reached});
    buffer().ended = 0;
    for (Index step = 0; step + 1 < seen.size(); ++step)
      EXPECT_FALSE(model.checkSteps(step, step + 1));
    buffer().ended = time;
    const auto violation = model.checkSteps(8, 9);
    return violation ? id(violation->rule) : "clean";
  };
  EXPECT_EQ(atItsEnd(), "wrong-memory");
  buffer().found.assign(4, 200);
  buffer().changed = true;
  EXPECT_EQ(atItsEnd(), "clean");
  stored.buffer.allocations = 1;
  EXPECT_EQ(atItsEnd(), "leak");
}

} // namespace
} // namespace tenure::model
