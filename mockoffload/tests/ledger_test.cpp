// Each rule, tripped and nearly missed.
#include "rig.h"

namespace tenure::mock {
namespace {

using namespace testing;

class Validation : public Rig {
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

TEST_F(Validation, ASymbolDiesWithItsProgramAndTheCallGoesNoFurther) {
  expectClean(launch());
  expectClean(offload.syncQueue(queue));
  expectClean(offload.destroyProgram(program));
  expectBreaks("use-after-destroy", launch());
  expectBreaks("use-after-destroy", offload.syncQueue({}));
  EXPECT_THAT(below.calls(), Called(Op::LaunchKernel, 1));
}

TEST_F(Validation, ADestroyThatFailedMayNotBeTriedAgain) {
  answers[Topic::Fault] = static_cast<unsigned>(Fault::Unknown);
  EXPECT_TRUE(Faults::injected(offload.destroyQueue(queue)));
  EXPECT_THAT(broken(), IsEmpty());
  expectBreaks("double-destroy", offload.destroyQueue(queue));
}

TEST_F(Validation, AnOldHandleAtAReusedAddressIsStaleWhenItsContextDisagrees) {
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

TEST_F(Validation, ObjectsStayInTheirContext) {
  const ContextHandle other = newContext();
  const MemoryHandle memory =
      offload.allocate(context, gpus[0].handle, MemoryKind::Device, 8).value;
  expectBreaks("cross-context", offload.free(other, memory));
  expectClean(offload.free(context, memory));
  queue = offload.createQueue(other, gpus[0].handle).value;
  expectBreaks("cross-context", launch());
}

TEST_F(Validation, AContextGoesLastAndNothingIsLeftAtShutdown) {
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

TEST_F(Validation, OnlyTheLastShutdownFindsLeaks) {
  expectClean(offload.init());
  expectClean(offload.shutDown());
  EXPECT_TRUE(offload.shutDown().ok());
  EXPECT_THAT(broken(), ElementsAre("leak"));
}

TEST_F(Validation, WorkIsInFlightUntilACallHasShownItFinished) {
  answers[Topic::Completion] = 1;
  expectClean(launch());
  ASSERT_EQ(result.image, 7);
  expectBreaks("destroy-in-flight", offload.destroyProgram(program));
  EXPECT_TRUE(offload.queryQueue(queue).value);
  expectClean(offload.destroyProgram(program));
}

TEST_F(Validation, WaitingForAnotherQueueCountsThroughAnEvent) {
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

TEST_F(Validation, ALaunchUsesTheMemoryThatItsArgumentsPointInto) {
  const auto allocate = [&] {
    return offload.allocate(context, gpus[0].handle, MemoryKind::Shared, 64).value;
  };
  const MemoryHandle used = allocate();
  expectClean(launch(static_cast<char *>(used.address) + 16));
  expectClean(offload.free(context, allocate()));
  expectBreaks("destroy-in-flight", offload.free(context, used));
}

TEST_F(Validation, FreedMemoryIsReportedOnlyWhileTheHostCannotHaveItsAddress) {
  const MemoryHandle freed = offload.allocate(context, gpus[0].handle, MemoryKind::Host, 8).value;
  expectClean(offload.free(context, freed));
  expectBreaks("use-after-destroy", launch(freed.address));
  // The mock keeps only so many freed blocks.
  for (int i = 0; i < 2; ++i) {
    const auto big = offload.allocate(context, gpus[0].handle, MemoryKind::Host, 40 << 20);
    expectClean(offload.free(context, big.value));
  }
  expectClean(offload.copy(queue, &result, freed.address, 0, Direction::ToDevice));
}

TEST_F(Validation, ASuppressedCallGoesOnOnlyIfItsObjectsAreAlive) {
  suppressing = true;
  expectClean(launch());
  EXPECT_TRUE(offload.destroyProgram(program).ok());
  EXPECT_THAT(broken(), ElementsAre("destroy-in-flight"));
  expectBreaks("double-destroy", offload.destroyProgram(program));
  EXPECT_THAT(below.calls(), Called(Op::DestroyProgram, 1));
  // A suppressed leak does not hide the next.
  EXPECT_TRUE(offload.shutDown().ok());
  EXPECT_THAT(broken(), ElementsAre("leak", "leak"));
}

TEST_F(Validation, AContextStaysBelowWhileARefusedObjectDoes) {
  expectClean(launch());
  expectBreaks("destroy-in-flight", offload.destroyProgram(program));
  expectClean(offload.destroyQueue(queue));
  expectClean(offload.destroyContext(context));
  EXPECT_THAT(below.calls(), Called(Op::DestroyContext, 0));
}

TEST_F(Validation, ADeviceEndsWithTheLastShutdown) {
  EXPECT_TRUE(offload.shutDown().ok());
  broken();
  expectClean(offload.init());
  expectBreaks("use-after-destroy", offload.isValidBinary(gpus[0].handle, image()).status);
  expectBreaks("use-after-destroy", offload.createContext(std::array{gpus[0].handle}).status);
  expectClean(offload.isValidBinary(offload.devices().value[0].handle, image()).status);
}

TEST_F(Validation, WorkOnALostDeviceCountsAsFinished) {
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
