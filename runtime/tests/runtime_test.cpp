// What scenarios cannot say. The runtime's lifetimes are tested by scenarios/library and the
// search.
#include "support.h"
#include "tenure/mock/ledger.h"
#include "tenure/mock/light_image.h"
#include "tenure/mock/mock.h"
#include "tenure/mock/testing.h"
#include "tenure/runtime.h"

#include <list>
#include <thread>

namespace tenure::test {
namespace {

using namespace testing;
using mock::Called;
using mock::Op;

class Running : public Test {
protected:
  void start(CachePolicy cache = {}) {
    runtime.emplace(Runtime::Options{[&] {
                                       check(recorder.init(), "start");
                                       return std::shared_ptr<Offload>(std::shared_ptr<void>(),
                                                                       &recorder);
                                     },
                                     systemToolchain({}), cache,
                                     [&](const std::exception &error) {
                                       reports.emplace_back(error.what());
                                       afterReport();
                                     }});
    context = runtime->createContext(std::array<std::size_t, 1>{0});
    queue = context->createQueue(0);
  }

  void SetUp() override { start(); }

  void TearDown() override {
    runtime.reset();
    ledger.close();
    EXPECT_THAT(recorder.calls(), mock::ReleasedEverythingOnce());
    EXPECT_THAT(recorder.calls(), mock::DestroyedProgramsBeforeTheirContext());
  }

  DeviceImage light(const std::string &kernel, std::uint32_t tag = 1) {
    const Target target = Target::named("x86_64");
    return {
        .target = target,
        .code = kept.emplace_back(mock::poseAs(
            target, mock::writeUnit({.tag = tag, .kernels = {{kernel, 1, {}}}, .globals = {"x"}}))),
        .kernels = {{kernel, {.arguments = 3}}}};
  }

  LibraryId load(const std::string &name, std::vector<DeviceImage> images) {
    const std::string &bytes = kept.emplace_back(writeContainer({name, std::move(images)}));
    return runtime->registerLibrary(bytes.data(), bytes.size());
  }

  template <class What> model::ProbeResult run(const What &what, std::uint32_t input = 0) {
    model::ProbeResult result;
    model::ProbeResult *const out = &result;
    queue->launch(what, {.arguments = std::array{Argument::of(out), Argument::of(input),
                                                 Argument::of(input)}});
    queue->wait();
    return result;
  }

  CallSite byName(std::string_view kernel) {
    return {runtime->kernelId(kernel), LibraryId::Any, ""};
  }

  std::unique_ptr<mock::Mock> devices = mock::Mock::create({});
  mock::Ledger ledger{
      *devices, [](const model::Violation &violation) { ADD_FAILURE() << violation.message; }};
  mock::Recorder recorder{ledger};
  std::list<std::string> kept;
  std::vector<std::string> reports;
  std::function<void()> afterReport = [] {};
  std::optional<Runtime> runtime;
  std::optional<Context> context;
  std::optional<Queue> queue;
};

TEST_F(Running, AWarmLaunchMakesOneCall) {
  load("A", {light("K")});
  run(byName("K"));
  run(byName("K"));
  EXPECT_THAT(recorder.calls(), AllOf(Called(Op::IsValidBinary, 1), Called(Op::CreateProgram, 1),
                                      Called(Op::GetSymbol, 1), Called(Op::CreateEvent, 0),
                                      Called(Op::LaunchKernel, 2)));
}

TEST_F(Running, ARefusedRegistrationChangesNothing) {
  load("A", {light("K")});
  DeviceImage twice = light("L");
  twice.kernels.push_back(twice.kernels[0]);
  EXPECT_THAT([&] { load("B", {light("K"), twice}); },
              fails(Errc::InvalidBinary, "kernel L twice"));
  const Runtime::Scope scope(*runtime);
  __sycl_register_lib(kept.back().data(), 40);
  EXPECT_THAT(reports, ElementsAre(HasSubstr("truncated")));
  const Snapshot after = runtime->snapshot();
  EXPECT_THAT(after.libraries, SizeIs(1));
  EXPECT_THAT(after.symbols, SizeIs(1));
  EXPECT_THAT(after.definitions, SizeIs(1));
}

TEST_F(Running, ADiagnosticNamesBothOwnersOfAName) {
  load("libA.so", {light("K"), light("K"), light("L")});
  EXPECT_THAT(describeSharedNames(runtime->snapshot()), IsEmpty());
  load("libB.so", {light("K")});
  EXPECT_THAT(describeSharedNames(runtime->snapshot()),
              ElementsAre("kernel K is defined by libA.so and libB.so"));
}

TEST_F(Running, ACallSiteJoinsTheRecordAndMustAgreeWithItsImage) {
  const LibraryId library = load("libA.so", {light("K")});
  const CallSite site{runtime->kernelId("K"), library, "solver.cpp:12"};
  EXPECT_EQ(runtime->snapshot().definitions.at(0).callSite, "");
  run(site);
  EXPECT_EQ(runtime->snapshot().definitions.at(0).callSite, "solver.cpp:12");
  EXPECT_THAT(
      [&] { queue->launch(site, {}); },
      fails(Errc::InvalidArgument,
            "solver.cpp:12 passes 0 arguments to kernel K, but its image in libA.so takes 3"));
}

TEST_F(Running, PtxIsTakenUnaskedAndBitcodeLast) {
  const auto nvidia = [](const char *arch, std::string_view code) {
    return DeviceImage{.target = Target::named(arch), .code = code, .kernels = {{"K", {}}}};
  };
  constexpr std::string_view fitting = "//\n.target sm_80\n// the one to take";
  load("A", {nvidia("sm_90", "BC\xC0\xDE"), nvidia("sm_100", "//\n.target sm_100\n"),
             nvidia("sm_80", fitting), light("K")});
  context->bundle(byName("K"), 0).build();
  EXPECT_THAT(recorder.calls(), Called(Op::IsValidBinary, 0));
  EXPECT_EQ(recorder.calls().back().size, fitting.size());
}

TEST_F(Running, TheLeastRecentlyUsedProgramGoesFirst) {
  start({2});
  load("A", {light("K"), light("L"), light("M")});
  for (const char *kernel : {"K", "L", "K", "M", "K"})
    run(byName(kernel));
  const CacheCounters counters = runtime->snapshot().counters;
  EXPECT_EQ(counters.builds, 3);
  EXPECT_EQ(counters.evictions, 1);
}

TEST_F(Running, AnUnexplainedFailureIsRememberedUntilSomethingIsFreed) {
  DeviceImage bad = light("K");
  bad.code = kept.emplace_back(mock::poseAs(bad.target, mock::writeUnit({.unbuildable = true})));
  load("Bad", {bad});
  load("A", {light("L")});
  const auto launchBad = [&] { run(byName("K")); };
  EXPECT_THAT(launchBad, fails(Errc::Unknown, "does not build"));
  EXPECT_THAT(launchBad, fails(Errc::Unknown, "does not build"));
  run(byName("L"));
  EXPECT_THAT(recorder.calls(), Called(Op::CreateProgram, 3));
  runtime->unregisterLibrary(kept.back().data());
  EXPECT_THAT(launchBad, fails(Errc::Unknown, "does not build"));
  EXPECT_THAT(recorder.calls(), Called(Op::CreateProgram, 5));
}

TEST_F(Running, UploadsInARowWaitOnlyOnce) {
  auto *memory = static_cast<int *>(context->allocate(MemoryKind::Device, 3 * sizeof(int), 0));
  std::array<int, 3> host{};
  queue->call([&] { host = {1, 2, 3}; });
  for (std::size_t each = 0; each < host.size(); ++each)
    queue->copy(memory + each, &host[each], sizeof(int));
  EXPECT_EQ(std::ranges::count(recorder.calls(), mock::Op::SyncQueue, &mock::RecordedCall::op), 1);
  queue->wait();
  EXPECT_THAT(std::vector(memory, memory + 3), ElementsAre(1, 2, 3));
}

TEST_F(Running, CopiesFillsAndCallbacksRunInOrder) {
  auto *first = static_cast<int *>(context->allocate(MemoryKind::Device, 3 * sizeof(int), 0));
  auto *second =
      static_cast<int *>(context->allocate(MemoryKind::Shared, 3 * sizeof(int), 0, 4096));
  const int seven = 7;
  std::array<int, 3> out{};
  std::array<int, 3> seen{};
  queue->fill(first, std::as_bytes(std::span(&seven, 1)), sizeof out);
  queue->copy(second, first, sizeof out);
  queue->copy(out.data(), second, sizeof out);
  queue->call([&] { seen = out; });
  queue->event().wait();
  EXPECT_THAT(seen, Each(7));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(second) % 4096, 0U);
  EXPECT_EQ(context->allocation(second + 2).value().kind, MemoryKind::Shared);
  EXPECT_FALSE(context->allocation(second + 3));
  EXPECT_THAT([&] { queue->copy(first + 1, second, sizeof out); },
              fails(Errc::InvalidSize, "do not fit"));
  context->free(first);
  EXPECT_THAT([&] { context->free(first); }, fails(Errc::InvalidArgument, "not an allocation"));
}

TEST_F(Running, AnEventIsRecordedOnlyForAnotherQueueThatWaits) {
  const Queue other = context->createQueue(0);
  int step = 0;
  queue->call([&] { step = 1; });
  queue->waitFor(queue->event());
  EXPECT_THAT(recorder.calls(), Called(Op::CreateEvent, 0));
  other.waitFor(queue->event());
  other.call([&] { step *= 2; });
  other.wait();
  EXPECT_EQ(step, 2);
  EXPECT_THAT(recorder.calls(), Called(Op::DestroyEvent, 1));
}

TEST_F(Running, TheHandlerOfAFailedAssertMayShutTheRuntimeDown) {
  for (const bool finishedFirst : {true, false}) {
    start();
    afterReport = [&] { runtime->shutDown(); };
    DeviceImage image = light("K");
    image.kernels[0].traits.asserts = true;
    image.code = kept.emplace_back(mock::poseAs(
        image.target, mock::writeUnit({.tag = 1, .kernels = {{"K", 1, {.asserts = true}}}})));
    load("A", {image});
    model::ProbeResult result;
    model::ProbeResult *const out = &result;
    queue->launch(byName("K"),
                  {.arguments = std::array{Argument::of(out), Argument::of(1U), Argument::of(1U)}});
    if (finishedFirst)
      devices->finishWork();
    queue.reset();
    context.reset();
    EXPECT_THAT(std::exchange(reports, {}), ElementsAre(HasSubstr("an assert failed in kernel K")));
  }
}

TEST_F(Running, APlatformHasOneDefaultContext) {
  EXPECT_EQ(runtime->defaultContext(0).id(), runtime->defaultContext(1).id());
  EXPECT_NE(runtime->defaultContext(0).id(), runtime->defaultContext(2).id());
  void *memory = runtime->defaultContext(0).allocate(MemoryKind::Device, 8, 0);
  EXPECT_TRUE(runtime->defaultContext(1).allocation(memory));
}

TEST_F(Running, ACopyPastAGlobalsEndIsRefused) {
  DeviceImage image = light("K");
  image.globals = {"x"};
  load("A", {image});
  std::array<std::byte, 4> bytes{};
  EXPECT_THAT([&] { queue->read({"x"}, 1, bytes); }, fails(Errc::InvalidSize, "which has 4"));
  EXPECT_THAT([&] { queue->write({"x"}, SIZE_MAX, bytes); }, fails(Errc::InvalidSize, "global x"));
}

TEST_F(Running, FreeThreadsLaunchOneKernelEachWithItsOwnArguments) {
  load("A", {light("K")});
  const Kernel kernel = context->bundle(byName("K"), 0).build().kernel("K");
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (std::uint32_t first = 0; first < 2000; first += 500)
    threads.emplace_back([&, first] {
      for (std::uint32_t input = first; input < first + 500; ++input)
        ASSERT_EQ(run(kernel, input).value, model::probe::value(0, input, input));
    });
}

TEST_F(Running, SourceTextIsCompiledAndItsKernelsAreInNoRegistry) {
  const ExecutableBundle bundle =
      context
          ->compile(
              {"TENURE_KERNEL(scale, int *data; int by;) { *data *= by + EXTRA; }", {"-DEXTRA=1"}},
              0)
          .build();
  int data = 6;
  int *const pointer = &data;
  const int by = 6;
  queue->launch(bundle.kernel(kernelSymbol("scale")),
                {.arguments = std::array{Argument::of(pointer), Argument::of(by)}});
  queue->wait();
  EXPECT_EQ(data, 42);
  EXPECT_EQ(bundle.kernelIds().at(0).name(), kernelSymbol("scale"));
  EXPECT_THAT(runtime->snapshot().symbols, IsEmpty());
}

TEST_F(Running, ASecondRuntimeWorksLikeTheFirst) {
  for (std::uint32_t round = 1; round <= 3; ++round) {
    const Queue old = *queue;
    start();
    load("A", {light("K", round)});
    EXPECT_EQ(run(byName("K")).image, round);
    EXPECT_THAT([&] { old.wait(); }, fails(Errc::Uninitialized, "shut down"));
  }
}

TEST(Starting, WaitsForTheFirstUseOfADeviceAndCanBeTriedAgain) {
  const auto offload = std::make_shared<StrictMock<mock::GMockOffload>>();
  Runtime runtime(offload);
  const std::string bytes = writeContainer({"A", {{.code = "x", .kernels = {{"K", {}}}}}});
  runtime.registerLibrary(bytes.data(), bytes.size());
  const InSequence inOrder;
  EXPECT_CALL(*offload, init)
      .WillOnce(Return(Status{Errc::OutOfResources, "busy"}))
      .WillOnce(Return(Status{}));
  EXPECT_CALL(*offload, devices).WillOnce(Return(std::vector<DeviceInfo>(1)));
  EXPECT_CALL(*offload, shutDown).WillOnce(Return(Status{}));
  EXPECT_THAT([&] { runtime.devices(); }, fails(Errc::OutOfResources, "busy"));
  EXPECT_THAT(runtime.devices(), SizeIs(1));
}

TEST(Liboffload, SaysWhatIsMissing) {
  EXPECT_THAT([] { startLiboffload("/nonexistent/libLLVMOffload.so"); },
              AllOf(fails(Errc::Unavailable, "liboffload is missing"),
                    fails(Errc::Unavailable, "No such file")));
  EXPECT_THAT([] { startLiboffload("libm.so.6"); }, fails(Errc::Unavailable, "it has no olInit"));
}

TEST(Settings, ABadValueNamesTheVariableAndWhatItTakes) {
  const auto with = [](const char *name, const char *value) {
    return [=] {
      setenv(name, value, 1);
      const std::unique_ptr<const char, int (*)(const char *)> restore(name, unsetenv);
      return Settings::fromEnvironment();
    };
  };
  EXPECT_EQ(with("TENURE_CACHE", "OFF")().cache.limit, 0);
  EXPECT_EQ(with("TENURE_CACHE", "12")().cache.limit, 12);
  EXPECT_THAT(with("TENURE_CACHE", "-1"),
              fails(Errc::InvalidArgument, "TENURE_CACHE is '-1', but it takes on, off"));
  EXPECT_THAT(with("TENURE_OFFLOAD", "cuda"),
              fails(Errc::InvalidArgument, "takes mock, liboffload"));
  EXPECT_THAT(with("TENURE_DISK_CACHE_LIMIT", "1G"), fails(Errc::InvalidArgument, "MiB"));
}

TEST(Settings, AreAllInTheManual) {
  const std::string manual = contents("docs/runtime.md");
  for (const Settings::Variable &variable : Settings::variables())
    EXPECT_THAT(manual, HasSubstr(std::string("| `") + variable.name + "` |"));
}

TEST(MockDevices, RefuseWhatTheirVendorsPluginsRefuse) {
  const std::unique_ptr<mock::Mock> devices = mock::Mock::create({});
  check(devices->init(), "start");
  const Target host = Target::named("x86_64");
  const std::string image =
      mock::poseAs(host, mock::writeUnit({.tag = 1, .kernels = {{"k", 1, {}}}}));
  for (const DeviceInfo &device : check(devices->devices(), "list")) {
    const ContextHandle context = devices->createContext({&device.handle, 1}).value;
    const QueueHandle queue = devices->createQueue(context, device.handle).value;
    const ProgramHandle program = devices->createProgram(context, device.handle, image).value;
    const SymbolHandle kernel = devices->getSymbol(program, "k", SymbolKind::Kernel).value;
    alignas(4) std::array<std::byte, 8> bytes{};
    EXPECT_EQ(devices->fill(queue, &bytes[1], std::array{std::byte{1}}, 4).ok(),
              device.target.family() != Family::Amd);
    model::ProbeResult result;
    model::ProbeResult *const out = &result;
    const unsigned input = 0;
    const std::array arguments{Argument::of(out), Argument::of(input), Argument::of(input)};
    EXPECT_EQ(devices->launchKernel(queue, kernel, {.arguments = arguments, .localMemory = 8}).ok(),
              device.target.family() != Family::SpirV);
    devices->finishWork();
  }
  check(devices->shutDown(), "stop");
}

} // namespace
} // namespace tenure::test
