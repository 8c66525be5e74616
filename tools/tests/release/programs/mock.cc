// The mock, its layers and its matchers.
#include <tenure/mock/faults.h>
#include <tenure/mock/ledger.h>
#include <tenure/mock/mock.h>
#include <tenure/mock/testing.h>
#include <tenure/runtime.h>

namespace {

using namespace tenure;
using namespace tenure::mock;
using namespace testing;
using model::Rule;
using tenure::mock::Mock;

struct Layers : Test {
  Chooser usual;
  const std::unique_ptr<Mock> devices = Mock::create({.chooser = &usual, .capacity = 8});

  static std::pair<ContextHandle, DeviceHandle> open(Offload &offload) {
    check(offload.init(), "start");
    const DeviceHandle device = offload.devices().value.at(0).handle;
    return {offload.createContext({&device, 1}).value, device};
  }
};

TEST_F(Layers, ARecorderKeepsEveryCall) {
  const auto recorder = std::make_shared<Recorder>(*devices);
  Runtime(recorder).defaultContext(0).allocate(MemoryKind::Device, 24, 0);
  const Recording &calls = recorder->calls();
  EXPECT_THAT(calls, AllOf(Called(Op::Allocate, 1), CalledInOrder(Op::Free, Op::DestroyContext),
                           DestroyedProgramsBeforeTheirContext(), ReleasedEverythingOnce()));
  const RecordedCall &call = *std::ranges::find(calls, Op::Allocate, &RecordedCall::op);
  EXPECT_EQ(call.size, 24);
  EXPECT_EQ(call.thread, std::this_thread::get_id());
  EXPECT_EQ(call.made, destroyedBy(*std::ranges::find(calls, Op::Free, &RecordedCall::op)));
  EXPECT_TRUE(call.status.ok() && call.context && call.device && !call.queue && !call.object &&
              !call.memory && !call.source && !call.answer);
  EXPECT_TRUE(call.symbol.empty() && call.devices.empty() && call.arguments.empty());
  EXPECT_EQ(call.shape.localMemory, 0);
  EXPECT_THAT(PrintToString(call), HasSubstr("allocate"));
  recorder->clear();
  EXPECT_THAT(recorder->calls(), IsEmpty());
}

TEST_F(Layers, ALedgerNamesTheRule) {
  std::vector<std::string_view> broken;
  Ledger ledger(*devices, [&](const model::Violation &violation) {
    EXPECT_FALSE(violation.message.empty() || violation.step);
    broken.push_back(model::id(violation.rule));
  });
  const auto [context, device] = open(ledger);
  const auto frees = ledger.frees(context);
  const MemoryHandle memory = ledger.allocate(context, device, MemoryKind::Host, 8).value;
  EXPECT_TRUE(ledger.free(context, memory).ok());
  EXPECT_FALSE(ledger.free(context, memory).ok());
  EXPECT_EQ(*frees, 1);
  EXPECT_EQ(ledger.livePrograms(), 0);
  EXPECT_FALSE(ledger.isLive({}));
  ledger.close();
  EXPECT_THAT(broken, ElementsAre("double-destroy", "leak"));
}

TEST_F(Layers, FaultsFollowAChooser) {
  struct FailAllocations : Chooser {
    unsigned choose(const Question &question) override {
      const bool fails = question.topic == Topic::Fault && question.op == Op::Allocate &&
                         (question.answers >> unsigned(Fault::OutOfResources) & 1);
      return fails ? unsigned(Fault::OutOfResources) : question.usual;
    }
  } chooser;
  EXPECT_FALSE(chooser.yes(Topic::Reuse, Op::New));
  Faults faults(*devices, chooser);
  const auto [context, device] = open(faults);
  const Status status = faults.allocate(context, device, MemoryKind::Device, 8).status;
  EXPECT_EQ(status.code, Errc::OutOfResources);
  EXPECT_TRUE(Faults::injected(status));
  EXPECT_FALSE(Mock::foundNoRoom(status) || Mock::cannotRun(status));
  faults.recover();
  EXPECT_FALSE(faults.hasLostDevice() || faults.failsAllocation());
}

TEST_F(Layers, AUsersLayerSeesAndStopsCalls) {
  struct NoQueues : Layer {
    using Layer::Layer;
    Status around(Call &call, const Next &next) override {
      if (call.op == Op::CreateQueue)
        return {Errc::Unsupported, "no"};
      const Status status = next();
      seen = call;
      return status;
    }
    Call seen{Op::Init};
  } layer(*devices);
  const auto [context, device] = open(layer);
  EXPECT_EQ(layer.createQueue(context, device).status.code, Errc::Unsupported);
  const Call &call = layer.seen;
  EXPECT_EQ(call.made, context.address);
  EXPECT_EQ(call.devices.size(), 1);
  EXPECT_FALSE(call.context || call.queue || call.object || call.memory || call.source ||
               call.size || call.launch || call.answer || !call.text.empty() || destroyedBy(call));
  devices->finishWork();
  devices->stop();
  EXPECT_FALSE(layer.destroyContext(context).ok());
}

TEST(GMockOffload, IsScripted) {
  const auto offload = std::make_shared<StrictMock<GMockOffload>>();
  EXPECT_CALL(*offload, init());
  EXPECT_CALL(*offload, devices()).WillOnce(Return(std::vector<DeviceInfo>(2)));
  EXPECT_CALL(*offload, shutDown());
  EXPECT_THAT(Runtime(offload).devices(), SizeIs(2));
}

TEST(Names, OfCallsAndRulesStay) {
  const std::pair<Op, std::string_view> ops[]{
      {Op::Init, "init"}, {Op::ShutDown, "shutDown"}, {Op::Devices, "devices"},
      {Op::CreateContext, "createContext"}, {Op::DestroyContext, "destroyContext"},
      {Op::IsValidBinary, "isValidBinary"}, {Op::CreateProgram, "createProgram"},
      {Op::DestroyProgram, "destroyProgram"}, {Op::GetSymbol, "getSymbol"},
      {Op::GlobalStorage, "globalStorage"}, {Op::CreateQueue, "createQueue"},
      {Op::DestroyQueue, "destroyQueue"}, {Op::SyncQueue, "syncQueue"},
      {Op::QueryQueue, "queryQueue"}, {Op::CreateEvent, "createEvent"},
      {Op::DestroyEvent, "destroyEvent"}, {Op::SyncEvent, "syncEvent"},
      {Op::WaitEvent, "waitEvent"}, {Op::Allocate, "allocate"}, {Op::Free, "free"},
      {Op::Copy, "copy"}, {Op::Fill, "fill"}, {Op::LaunchKernel, "launchKernel"},
      {Op::LaunchHostFunction, "launchHostFunction"}, {Op::New, "new"}, {Op::Map, "map"},
      {Op::Tool, "tool"}, {Op::Lock, "lock"}, {Op::Atomic, "atomic"}, {Op::Wait, "wait"},
      {Op::Notify, "notify"}, {Op::Start, "start"}, {Op::Block, "block"}, {Op::End, "end"}};
  for (const auto &[op, text] : ops) {
    EXPECT_EQ(name(op), text);
    EXPECT_EQ(opNames.at(static_cast<std::size_t>(op)), text);
  }
  const std::pair<Rule, std::string_view> rules[]{
      {Rule::UseAfterDestroy, "use-after-destroy"}, {Rule::DoubleDestroy, "double-destroy"},
      {Rule::StaleHandle, "stale-handle"}, {Rule::Leak, "leak"},
      {Rule::DestroyOrder, "destroy-order"}, {Rule::DestroyInFlight, "destroy-in-flight"},
      {Rule::AfterShutdown, "after-shutdown"}, {Rule::CrossContext, "cross-context"},
      {Rule::DanglingCacheEntry, "dangling-cache-entry"},
      {Rule::ReadAfterUnload, "read-after-unload"}, {Rule::WrongKernel, "wrong-kernel"},
      {Rule::LostSymbol, "lost-symbol"}, {Rule::StaleSymbol, "stale-symbol"},
      {Rule::RedundantBuild, "redundant-build"}, {Rule::Deadlock, "deadlock"}, {Rule::Hang, "hang"},
      {Rule::Crash, "crash"}, {Rule::DataRace, "data-race"}, {Rule::Expectation, "expectation"},
      {Rule::SpuriousError, "spurious-error"}, {Rule::MissedError, "missed-error"},
      {Rule::WrongArguments, "wrong-arguments"}, {Rule::WrongGlobal, "wrong-global"},
      {Rule::EarlyRelease, "early-release"}, {Rule::NeedlessWait, "needless-wait"},
      {Rule::LockHeld, "lock-held"}, {Rule::WrongOrder, "wrong-order"},
      {Rule::WrongMemory, "wrong-memory"}, {Rule::AfterFork, "after-fork"}};
  for (const auto &[rule, text] : rules) {
    EXPECT_EQ(model::id(rule), text);
    EXPECT_THAT(model::rules(), Contains(AllOf(Field(&model::RuleInfo::rule, rule),
                                               Field(&model::RuleInfo::id, text),
                                               Field(&model::RuleInfo::text, Ne("")))));
  }
}

[[maybe_unused]] constexpr Topic topics[]{Topic::Switch, Topic::Completion, Topic::Loader};
[[maybe_unused]] constexpr Fault faults[]{Fault::None, Fault::Unknown, Fault::Lasting,
                                          Fault::LostDevice};

} // namespace
