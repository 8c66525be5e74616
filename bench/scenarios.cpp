// How the replay of a scenario grows with its size, and what an exploration costs.
#include "tenure/properties/jobs.h"

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <map>
#include <sys/resource.h>
#include <thread>

namespace {

using tenure::properties::Outcome;

/// Cases run in child processes.
double processorSecondsOf(const std::function<void()> &work) {
  const auto now = [] {
    double all = 0;
    for (const auto who : {RUSAGE_SELF, RUSAGE_CHILDREN}) {
      rusage used{};
      getrusage(who, &used);
      for (const timeval &time : {used.ru_utime, used.ru_stime})
        all += static_cast<double>(time.tv_sec) + (static_cast<double>(time.tv_usec) / 1e6);
    }
    return all;
  };
  const double began = now();
  work();
  return now() - began;
}

/// `line`, with each number below `count` in its braces.
std::string numbered(std::string_view line, std::int64_t count) {
  std::string text;
  for (std::int64_t number = 0; number < count; ++number)
    text += fmt::format(fmt::runtime(line), number);
  return text;
}

constexpr const char *aQueue = "context C on gpu0\nqueue Q in C\n";

std::string sharedName(std::int64_t count) {
  return numbered("library L{} kernels K\n", count) + aQueue + numbered("load L{}\n", count) +
         numbered("launch K from L{} on Q\n", count) + "wait Q\n";
}

std::string ownNames(std::int64_t count) {
  return numbered("library L{0} kernels K{0}\n", count) + aQueue +
         numbered("load L{0}\nlaunch K{0} on Q\n", count) + "wait Q\n";
}

std::string launchesInABlock(std::int64_t count) {
  const std::string thread = "thread\n" + numbered("launch K on Q\n", count / 2);
  return fmt::format("library A kernels K\nload A\n{0}parallel\n{1}{1}end\nwait Q\n", aQueue,
                     thread);
}

/// Reports its time as a multiple of that of the first size.
void replayed(benchmark::State &state, std::string (*textOf)(std::int64_t)) {
  static std::map<decltype(textOf), double> firstTimes;
  const std::string text = textOf(state.range(0));
  for ([[maybe_unused]] const auto iteration : state) {
    const double time = processorSecondsOf([&] {
      if (tenure::properties::replay(tenure::scenario::read(text, "growth"), {}).report)
        state.SkipWithError("the scenario made a finding");
    });
    state.counters = {{"processor s", time},
                      {"growth", time / firstTimes.try_emplace(textOf, time).first->second}};
  }
}

/// An unload, a context's end, and a launch with a wait in another context.
void explored(benchmark::State &state) {
  const tenure::scenario::Scenario scenario = tenure::scenario::read(
      "library A kernels K\nload A\ncontext C on gpu0\ncontext D on gpu0\nqueue Q in C\n"
      "queue R in D\nlaunch K on Q\nwait Q\nparallel\nthread\nunload A\nthread\ndrop Q\ndrop C\n"
      "thread\nlaunch K on R\nwait R\nend\n",
      "three threads");
  const tenure::properties::Exploration exploration{.faults = state.range(0) != 0,
                                                    .time = std::chrono::minutes(10),
                                                    .jobs = std::thread::hardware_concurrency()};
  for ([[maybe_unused]] const auto iteration : state) {
    Outcome outcome;
    const double time = processorSecondsOf(
        [&] { outcome = tenure::properties::explore(scenario, exploration, {}); });
    if (!outcome.finished)
      state.SkipWithError("the exploration did not finish");
    state.counters = {{"processor s", time}, {"cases", static_cast<double>(outcome.totals.cases)}};
  }
}

void once(benchmark::internal::Benchmark *each) {
  each->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
BENCHMARK_CAPTURE(replayed, sharedName, sharedName)->Arg(3000)->Arg(30'000)->Apply(once);
BENCHMARK_CAPTURE(replayed, ownNames, ownNames)->Arg(5000)->Arg(50'000)->Apply(once);
BENCHMARK_CAPTURE(replayed, launchesInABlock, launchesInABlock)
    ->Arg(10'000)
    ->Arg(20'000)
    ->Arg(100'000)
    ->Apply(once);
BENCHMARK(explored)->ArgName("faults")->Arg(0)->Arg(1)->Apply(once);
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace
