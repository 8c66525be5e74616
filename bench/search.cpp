// How fast the search is, beside a bare hand-off in the same run.
#include "tenure/properties/target.h"
#include "tenure/scheduler/rng.h"

#include <benchmark/benchmark.h>

#include <cmath>
#include <linux/futex.h>
#include <map>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace {

/// Hand-offs a second, by the name of the bare loop.
std::map<std::string, double> handOffRates;

/// Two threads that do nothing but wake each other, on one core or wherever the system puts them.
void bareHandOff(benchmark::State &state) {
  constexpr std::uint32_t handOffs = 20'000;
  const bool oneCore = state.range(0) != 0;
  std::atomic<std::uint32_t> turn = 0;
  const auto play = [&, core = static_cast<unsigned>(sched_getcpu())](std::uint32_t mine) {
    cpu_set_t here{};
    CPU_SET(core, &here);
    if (oneCore)
      sched_setaffinity(0, sizeof here, &here);
    for (; mine < handOffs; mine += 2) {
      while (turn != mine)
        syscall(SYS_futex, &turn, FUTEX_WAIT_PRIVATE, mine - 1, nullptr);
      ++turn;
      syscall(SYS_futex, &turn, FUTEX_WAKE_PRIVATE, 1);
    }
  };
  const auto began = std::chrono::steady_clock::now();
  for ([[maybe_unused]] const auto iteration : state) {
    turn = 0;
    const std::jthread first(play, 0), second(play, 1);
  }
  const tenure::properties::Seconds elapsed = std::chrono::steady_clock::now() - began;
  state.counters["hand-offs/s"] = handOffRates[oneCore ? "on one core" : "on any"] =
      handOffs * static_cast<double>(state.iterations()) / elapsed.count();
}

void report(benchmark::State &state, const tenure::executor::Totals &totals,
            tenure::properties::Seconds elapsed) {
  const auto cases = static_cast<double>(totals.cases);
  const auto steps = static_cast<double>(totals.steps);
  const auto handOffs = static_cast<double>(totals.handOffs);
  state.counters["cases/s"] = cases / elapsed.count();
  state.counters["steps/s"] = steps / elapsed.count();
  state.counters["steps/case"] = steps / cases;
  state.counters["switches/case"] = static_cast<double>(totals.switches) / cases;
  state.counters["hand-offs/case"] = handOffs / cases;
  if (handOffs != 0)
    for (const auto &[name, rate] : handOffRates)
      state.counters["of bare " + name] = handOffs / elapsed.count() / rate;
}

/// The whole of `tenure fuzz`: generating, forking, running, and all three checks.
void search(benchmark::State &state) {
  tenure::properties::Search search{.scope = {.threads = static_cast<unsigned>(state.range(0))},
                                    .cases = 10'000,
                                    .jobs = static_cast<unsigned>(state.range(1))};
  tenure::executor::Totals totals;
  tenure::properties::Seconds elapsed{};
  for ([[maybe_unused]] const auto iteration : state) {
    ++search.seed;
    const tenure::properties::Outcome outcome = tenure::properties::search(search, {});
    if (outcome.report)
      state.SkipWithError("the search made a finding");
    totals += outcome.totals;
    elapsed += outcome.elapsed;
  }
  report(state, totals, elapsed);
  static double ofOneJob = 0;
  if (search.jobs == 1)
    ofOneJob = state.counters["cases/s"];
  else
    state.counters["of one job"] = state.counters["cases/s"] / ofOneJob;
}

/// Picks the next thread at random at every point, as no search does.
class Restless final : public tenure::executor::Strategy {
  unsigned choose(const tenure::scheduler::Question &question) override {
    return question.topic == tenure::scheduler::Topic::Switch ? rng_.pick(question.answers)
                                                              : question.usual;
  }

  tenure::scheduler::Rng rng_{rc::Random()};
};

/// The search's own three-thread cases, with so many switches that the scheduler's cost shows.
void restless(benchmark::State &state) {
  const auto log = tenure::executor::RunLog::create();
  tenure::executor::Executor executor({}, *log);
  Restless strategy;
  const auto began = std::chrono::steady_clock::now();
  for ([[maybe_unused]] const auto iteration : state)
    if (!executor.run(tenure::properties::caseAt({.threads = 3}, 1, log->totals.cases).scenario,
                      strategy))
      state.SkipWithError("a case made a finding");
  report(state, log->totals, std::chrono::steady_clock::now() - began);
}

/// The search of a small program, and a bare fork server whose children hand off as often.
void program(benchmark::State &state) {
  constexpr unsigned cases = 5000;
  const std::filesystem::path path =
      std::filesystem::canonical("/proc/self/exe").replace_filename("tenure-bench-program");
  for ([[maybe_unused]] const auto iteration : state) {
    const tenure::properties::Outcome outcome =
        tenure::properties::programTarget({.command = {path}})->search({.cases = cases});
    const double handOffs = static_cast<double>(outcome.totals.handOffs) / cases;
    const std::string bare = tenure::report::shellWord(path) + " " + std::to_string(cases) + " " +
                             std::to_string(std::lround(handOffs));
    // NOLINTNEXTLINE(bugprone-command-processor): the path is quoted.
    const std::unique_ptr<std::FILE, int (*)(std::FILE *)> output(popen(bare.c_str(), "r"), pclose);
    std::array<char, 64> line{};
    if (outcome.found || std::fgets(line.data(), line.size(), output.get()) == nullptr)
      return state.SkipWithError("the program failed");
    const double rate = cases / outcome.elapsed.count(), bareRate = std::stod(line.data());
    state.counters = {{"cases/s", rate},
                      {"hand-offs/case", handOffs},
                      {"bare cases/s", bareRate},
                      {"of bare", rate / bareRate}};
  }
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
BENCHMARK(bareHandOff)
    ->ArgName("oneCore")
    ->Arg(1)
    ->Arg(0)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(search)
    ->ArgNames({"threads", "jobs"})
    ->Args({1, 1})
    ->Args({1, 2})
    ->Args({2, 1})
    ->Args({2, 2})
    ->Iterations(2)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(program)->Iterations(1)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(restless)->Iterations(5000)->UseRealTime()->Unit(benchmark::kMillisecond);
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace

BENCHMARK_MAIN();
