#include "rig.h"

#include <latch>

namespace tenure::mock {
namespace {

using namespace testing;
using Mocking = Rig;

TEST_F(Mocking, EachDeviceTakesWhatItsGpuWould) {
  const auto takenBy = [&](const std::string &code) {
    std::string takers;
    for (const DeviceInfo &gpu : gpus)
      takers += offload.isValidBinary(gpu.handle, code).value ? 'y' : '-';
    return takers;
  };
  EXPECT_EQ(takenBy(image("sm_90")), "y---");
  EXPECT_EQ(takenBy(image("sm_80")), "-y--");
  EXPECT_EQ(takenBy(image("gfx90a")), "--y-");
  EXPECT_EQ(takenBy(image("gfx1100")), "----");
  EXPECT_EQ(takenBy(image("spirv64")), "---y");
  EXPECT_EQ(takenBy(image("x86_64")), "yyyy");
  EXPECT_EQ(takenBy(poseAs(Target::named("sm_90"), "", /*objectFile=*/true)), "----");
  EXPECT_EQ(takenBy("//\n.target sm_80\n"), "----");
  EXPECT_TRUE(build(context, 0, "//\n.target sm_80\n").status.ok());
  EXPECT_EQ(takenBy("BC\xC0\xDE"), "yyy-");
  EXPECT_FALSE(build(context, 0, "BC\xC0\xDE").status.ok());
}

TEST_F(Mocking, NvidiaDoesNotClassifyItsErrors) {
  EXPECT_EQ(build(context, 0, image("x86_64", true)).status.code, Errc::Unknown);
  EXPECT_EQ(build(newContext(2), 2, image("x86_64", true)).status.code, Errc::CompileFailure);
  EXPECT_EQ(offload.launchKernel(queue, kernel, {}).code, Errc::Unknown);
  EXPECT_EQ(offload.allocate(context, gpus[0].handle, MemoryKind::Device, SIZE_MAX).status.code,
            Errc::Unknown);
  EXPECT_EQ(offload.getSymbol(program, "L", SymbolKind::Kernel).status.code, Errc::NotFound);
}

TEST_F(Mocking, WorkCompletesWhenTheChooserSaysOrWhenWaitedFor) {
  ASSERT_TRUE(launch().ok());
  EXPECT_FALSE(offload.queryQueue(queue).value);
  EXPECT_EQ(result.image, 0);
  answers[Topic::Completion] = 1;
  EXPECT_TRUE(offload.queryQueue(queue).value);
  EXPECT_EQ(result.image, 7);

  answers.clear();
  std::uint32_t value = 0;
  const auto storage =
      offload.globalStorage(offload.getSymbol(program, "x", SymbolKind::Global).value).value;
  ASSERT_TRUE(offload.copy(queue, &value, storage.data(), storage.size(), Direction::ToHost).ok());
  EXPECT_EQ(value, 0);
  ASSERT_TRUE(offload.syncQueue(queue).ok());
  EXPECT_EQ(value, model::probe::initialGlobal + 1);
}

TEST_F(Mocking, AddressesComeBackOnlyWhenTheChooserSays) {
  ASSERT_TRUE(offload.destroyProgram(program).ok());
  EXPECT_NE(build(context).value, program);
  answers[Topic::Reuse] = 1;
  EXPECT_EQ(build(context).value, program);
}

TEST_F(Mocking, ALastingFailureLastsUntilRecovery) {
  answers[Topic::Fault] = static_cast<unsigned>(Fault::Lasting);
  EXPECT_FALSE(launch().ok());
  answers.clear();
  EXPECT_EQ(launch().code, Errc::OutOfResources);
  EXPECT_TRUE(offload.syncQueue(queue).ok());
  faults.recover();
  EXPECT_TRUE(launch().ok());
}

TEST_F(Mocking, TheRecorderKeepsArgumentsResultAndThread) {
  std::thread([&] { std::ignore = launch(); }).join();
  const RecordedCall &call = offload.calls().back();
  EXPECT_EQ(call.object, kernel.address);
  EXPECT_THAT(call.arguments, SizeIs(16));
  EXPECT_TRUE(call.status.ok());
  EXPECT_NE(call.thread, offload.calls().front().thread);
}

TEST_F(Mocking, MatchersSeeAWrongOrder) {
  EXPECT_THAT(offload.calls(), CalledInOrder(Op::CreateContext, Op::CreateProgram));
  EXPECT_THAT(offload.calls(), Not(CalledInOrder(Op::CreateProgram, Op::CreateContext)));
  EXPECT_THAT(offload.calls(), Not(Called(Op::CreateProgram, Gt(1))));
  EXPECT_THAT(offload.calls(), Not(ReleasedEverythingOnce()));
  std::ignore = offload.destroyQueue(queue);
  std::ignore = offload.destroyContext(context);
  std::ignore = offload.destroyProgram(program);
  EXPECT_THAT(offload.calls(), ReleasedEverythingOnce());
  EXPECT_THAT(offload.calls(), Not(DestroyedProgramsBeforeTheirContext()));
  std::ignore = offload.destroyProgram(program);
  EXPECT_THAT(offload.calls(), Not(ReleasedEverythingOnce()));
}

TEST(MockAlone, RunsWorkWithoutBeingWaitedForUntilItIsStopped) {
  std::latch ran(1);
  const auto mock = Mock::create({});
  check(mock->init(), "start");
  const DeviceHandle gpu = mock->devices().value.at(0).handle;
  const QueueHandle queue =
      mock->createQueue(mock->createContext(std::array{gpu}).value, gpu).value;
  check(mock->launchHostFunction(
            queue, [](void *latch) { static_cast<std::latch *>(latch)->count_down(); }, &ran),
        "queue");
  ran.wait();
  mock->stop();
  EXPECT_EQ(mock->syncQueue(queue).code, Errc::Uninitialized);
}

} // namespace
} // namespace tenure::mock
