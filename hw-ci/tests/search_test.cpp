// The search on a GPU. Without one, the mock stands in for it and runs x86-64 kernels. No test here
// starts a driver in this process.
#include "tenure/executor/prebuilt.h"
#include "tenure/executor/sandbox.h"
#include "tenure/mock/mock.h"
#include "tenure/properties/report.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <atomic>
#include <dlfcn.h>

namespace tenure::properties {
namespace {

bool onRealGpu() { return Settings::fromEnvironment().offload == "liboffload"; }

/// Reuses addresses at once, and has finished its work every third time that it is asked. A thread
/// that really ran the work would make each search depend on the machine's load.
class LikeAGpu final : public mock::Chooser {
  unsigned choose(const mock::Question &question) override {
    return question.topic == mock::Topic::Reuse || ++asked_ % 3 == 0 ? 1 : 0;
  }

  std::atomic<unsigned> asked_ = 0;
};

std::shared_ptr<Offload> start() {
  if (onRealGpu())
    return startLiboffload(Settings::fromEnvironment().liboffload);
  static LikeAGpu chooser;
  static const std::shared_ptr<Offload> standIn = mock::Mock::create({&chooser});
  check(standIn->init(), "start the mock");
  return standIn;
}

executor::Setup quirky(const char *quirk) {
  setenv("QUIRK", quirk, 1);
  // The quirky subject wraps this one, whose entry points a scenario's libraries must find.
  executor::loadSubject({.gpu = start});
  return {.subject = executor::libraryFolder() / "libquirky-subject.so", .gpu = start};
}

std::string storyOf(const Outcome &outcome) {
  return outcome.report ? describe(*outcome.report) : "clean";
}

/// What the CUDA driver says; liboffload has no such query. 0 with any other driver.
std::size_t freeMemory() {
  void *cuda = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  std::size_t free = 0;
  std::size_t total = 0;
  if (cuda != nullptr)
    reinterpret_cast<int (*)(std::size_t *, std::size_t *)>(dlsym(cuda, "cuMemGetInfo_v2"))(&free,
                                                                                            &total);
  return free;
}

/// Throws unless `freeMemory` would show a leak.
void checkTheGauge() {
  constexpr std::size_t size = 64 << 20;
  const std::shared_ptr<Offload> gpu = start();
  const DeviceHandle device = gpu->devices().value.at(0).handle;
  const ContextHandle context = check(gpu->createContext({&device, 1}), "make a context");
  const std::size_t before = freeMemory();
  check(gpu->allocate(context, device, MemoryKind::Device, size), "allocate");
  if (freeMemory() + size > before)
    throw std::runtime_error("the driver's count of free memory does not move");
}

TEST(GpuSearch, GivesBackTheDeviceMemoryThatItTook) {
  const char *target = std::getenv("TENURE_HW_TARGET");
  if (target == nullptr || Target::named(target).family() != Family::Nvidia)
    GTEST_SKIP() << "only the CUDA driver is asked how much memory is free";
  // liboffload's pools grow with the busiest case so far and never shrink, so they start large
  // enough for any. Leaked queues or events would still outgrow them.
  setenv("LIBOMPTARGET_NUM_INITIAL_STREAMS", "64", 1);
  setenv("LIBOMPTARGET_NUM_INITIAL_EVENTS", "256", 1);
  executor::Sandbox sandbox;
  const Scope scope{.threads = 3, .faults = true};
  sandbox.run({.gpu = start}, [&](executor::Executor &executor, executor::RunLog &log) {
    const std::uint64_t &steps = log.totals.steps;
    const auto freeAfterACase = [&] {
      const Case next = caseAt(scope, 1, ++log.caseNumber);
      executor.run(next.scenario, *next.strategy());
      return freeMemory();
    };
    // The driver takes 128 MiB at a time and gives it back bit by bit, so the count has peaks.
    std::size_t atFirst = 0;
    while (steps < 50'000)
      if (const std::size_t free = freeAfterACase(); steps > 1'000)
        atFirst = std::max(atFirst, free);
    std::size_t atLast = 0;
    while (steps < 400'000 && atLast < atFirst)
      if (const std::size_t free = freeAfterACase(); steps > 150'000)
        atLast = std::max(atLast, free);
    fmt::print("{} bytes free at first, and {} after {} steps\n", atFirst, atLast, steps);
    std::fflush(stdout);
    if (atLast < atFirst)
      throw std::runtime_error("the search has lost device memory");
    checkTheGauge();
  });
  EXPECT_FALSE(sandbox.log().hasFinding()) << describe(
      {.finding = sandbox.finding(caseAt(scope, 1, sandbox.log().caseNumber).scenario)});
}

TEST(GpuSearch, IsCleanUnderTheSchedulerAndWithFreeThreads) {
  for (const bool free : {false, true}) {
    const Outcome outcome =
        search({.scope = {.threads = 3, .faults = true}, .seed = 2, .cases = 300},
               {.gpu = start, .freeThreads = free});
    EXPECT_EQ(storyOf(outcome), "clean");
    EXPECT_EQ(outcome.totals.cases, 300);
    EXPECT_EQ(outcome.totals.switches == 0, free);
  }
}

TEST(GpuSearch, SavesWhatTheDriverDidSoThatTheMockDoesItToo) {
  for (const auto &[quirk, choice] : {std::pair("dies-of-reuse", "with reuse at createProgram"),
                                      {"dies-of-completion", "with completion at"}}) {
    executor::Setup setup = quirky(quirk);
    // With some other steps the harness itself finishes the work, which needs no `with` line.
    const Scope scope{.stepSet = executor::StepSet::Basic};
    const Outcome outcome = search({.scope = scope, .seed = 1, .cases = 2000}, setup);
    ASSERT_TRUE(outcome.report && outcome.report->seenOnGpu) << quirk << ": " << storyOf(outcome);
    EXPECT_FALSE(outcome.report->needsGpu);
    setup.gpu = nullptr;
    for (const Scenario &steps : {*outcome.report->seenOnGpu, outcome.report->finding.scenario}) {
      EXPECT_NE(write(steps).find(choice), std::string::npos) << write(steps);
      const Outcome again = replay(steps, setup);
      EXPECT_TRUE(storyOf(again).starts_with("crash") && !again.misfit) << storyOf(again);
    }
  }
}

TEST(GpuSearch, FreeThreadsRunAtTheSameTime) {
  executor::Setup setup = quirky("spin-unseen");
  setup.freeThreads = true;
  EXPECT_EQ(storyOf(replay(scenario::read("library A kernels K\nload A\ncontext C on gpu0\n"
                                          "queue Q in C\nparallel\nthread\nlaunch K on Q\n"
                                          "thread\nlaunch K on Q\nend",
                                          "test"),
                           setup)),
            "clean");
}

TEST(GpuSearch, ReplaysTheLibraryAsWritten) {
  for (const std::string &file : filesIn(std::array<std::string, 1>{"scenarios/library"})) {
    const Outcome outcome = replay(scenario::readFile(file), {.gpu = start});
    EXPECT_EQ(storyOf(outcome), "clean") << file;
    EXPECT_FALSE(outcome.misfit) << file;
  }
}

TEST(GpuSearch, NamesItsLimit) {
  const Scenario large = scenario::read("library A kernels K0 K1 K2 K3 K4 K5 K6 K7 K8\nload A\n"
                                        "context C on gpu0\nqueue Q in C\nlaunch K0 on Q",
                                        "test");
  try {
    replay(large, {.gpu = start});
    ADD_FAILURE() << "it ran";
  } catch (const Error &error) {
    EXPECT_NE(std::string(error.what()).find("limit of 8 kernels"), std::string::npos);
  }
}

} // namespace
} // namespace tenure::properties
