// Each rule, tripped and nearly missed.
#include "rig.h"

namespace tenure::mock {
namespace {

using namespace testing;

class Judging : public Rig {
protected:
  void expectClean(Status status) {
    EXPECT_TRUE(status.ok()) << status.details;
    EXPECT_THAT(broken(), IsEmpty());
  }
  void expectBreaks(std::string_view rule, Status status) {
    EXPECT_FALSE(status.ok());
    EXPECT_THAT(broken(), ElementsAre(rule));
  }
};

TEST_F(Judging, ASymbolDiesWithItsProgramAndTheCallGoesNoFurther) {
  expectClean(launch());
  expectClean(offload.syncQueue(queue));
  expectClean(offload.destroyProgram(program));
  expectBreaks("use-after-destroy", launch());
  expectBreaks("use-after-destroy", offload.syncQueue({}));
  EXPECT_THAT(below.calls(), Called(Op::LaunchKernel, 1));
}

TEST_F(Judging, ADestroyThatFailedMayNotBeTriedAgain) {
  answers[Topic::Fault] = static_cast<unsigned>(Fault::Unknown);
  EXPECT_TRUE(Faults::injected(offload.destroyQueue(queue)));
  EXPECT_THAT(broken(), IsEmpty());
  expectBreaks("double-destroy", offload.destroyQueue(queue));
}

TEST_F(Judging, AnOldHandleAtAReusedAddressIsStaleWhenItsContextDisagrees) {
  answers[Topic::Reuse] = 1;
  expectClean(offload.destroyProgram(program));
  const ProgramHandle other = build(newContext()).value;
  ASSERT_EQ(offload.getSymbol(other, "K", SymbolKind::Kernel).value, kernel);
  expectBreaks("stale-handle", launch());
  expectBreaks("stale-handle", offload.destroyQueue({other.address}));
  expectClean(offload.destroyProgram(other));
  ASSERT_EQ(offload.getSymbol(build(context).value, "K", SymbolKind::Kernel).value, kernel);
  expectClean(launch());
  // No earlier owner of the address would suit this queue either.
  queue = offload.createQueue(newContext(), gpus[0].handle).value;
  expectBreaks("cross-context", launch());
}

TEST_F(Judging, ObjectsStayInTheirContext) {
  const ContextHandle other = newContext();
  const MemoryHandle memory =
      offload.allocate(context, gpus[0].handle, MemoryKind::Device, 8).value;
  expectBreaks("cross-context", offload.free(other, memory));
  expectClean(offload.free(context, memory));
  queue = offload.createQueue(other, gpus[0].handle).value;
  expectBreaks("cross-context", launch());
}

TEST_F(Judging, AContextGoesLastAndNothingIsLeftAtShutdown) {
  expectClean(offload.destroyQueue(queue));
  expectBreaks("destroy-order", offload.destroyContext(context));
  expectClean(offload.destroyProgram(program));
  expectClean(offload.destroyContext(context));
  ledger.close();
  EXPECT_THAT(broken(), ElementsAre("leak"));
  expectClean(offload.shutDown());
  ledger.close();
  expectBreaks("after-shutdown", offload.devices().status);
}

TEST_F(Judging, OnlyTheLastShutdownFindsLeaks) {
  expectClean(offload.init());
  expectClean(offload.shutDown());
  EXPECT_TRUE(offload.shutDown().ok());
  EXPECT_THAT(broken(), ElementsAre("leak"));
}

TEST_F(Judging, WorkIsInFlightUntilACallHasShownItFinished) {
  answers[Topic::Completion] = 1;
  expectClean(launch());
  ASSERT_EQ(result.image, 7);
  expectBreaks("destroy-in-flight", offload.destroyProgram(program));
  EXPECT_TRUE(offload.queryQueue(queue).value);
  expectClean(offload.destroyProgram(program));
}

TEST_F(Judging, WaitingForAnotherQueueCountsThroughAnEvent) {
  const QueueHandle other = offload.createQueue(context, gpus[0].handle).value;
  const EventHandle before = offload.createEvent(queue).value;
  expectClean(launch());
  const EventHandle after = offload.createEvent(queue).value;
  expectClean(offload.destroyQueue(queue));
  expectClean(offload.syncEvent(before));
  expectBreaks("destroy-in-flight", offload.destroyProgram(program));
  expectClean(offload.waitEvent(other, after));
  expectClean(offload.syncQueue(other));
  EXPECT_EQ(result.image, 7);
  expectClean(offload.destroyProgram(program));
}

TEST_F(Judging, ALaunchUsesTheMemoryThatItsArgumentsPointInto) {
  const auto allocate = [&] {
    return offload.allocate(context, gpus[0].handle, MemoryKind::Shared, 64).value;
  };
  const MemoryHandle used = allocate();
  expectClean(launch(static_cast<char *>(used.address) + 16));
  expectClean(offload.free(context, allocate()));
  expectBreaks("destroy-in-flight", offload.free(context, used));
}

TEST_F(Judging, WorkOnALostDeviceCountsAsFinished) {
  expectClean(launch());
  answers[Topic::Fault] = static_cast<unsigned>(Fault::LostDevice);
  EXPECT_EQ(launch().code, Errc::DeviceLost);
  answers.clear();
  EXPECT_EQ(offload.destroyProgram(program).code, Errc::DeviceLost);
  EXPECT_THAT(broken(), IsEmpty());
  expectClean(build(newContext(1), 1).status);
}

} // namespace
} // namespace tenure::mock
