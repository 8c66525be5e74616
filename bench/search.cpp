// How fast the search is, beside a bare `rc::state` loop in the same run.
#include "tenure/properties/jobs.h"

#include <benchmark/benchmark.h>
#include <rapidcheck.h>
#include <rapidcheck/state.h>

namespace {

/// The least that a state property can do: a counter, against a counter.
template <int Change> struct Add final : rc::state::Command<int, int> {
  void apply(int &model) const override { model += Change * amount; }
  void run(const int &model, int &counter) const override {
    RC_ASSERT(counter == model);
    counter += Change * amount;
    ++commands();
  }
  static std::uint64_t &commands() {
    static std::uint64_t count = 0;
    return count;
  }

  int amount = *rc::gen::inRange(0, 100);
};

double bareRate = 0;

void bareStateLoop(benchmark::State &state) {
  const auto commands = [] { return Add<1>::commands() + Add<-1>::commands(); };
  const std::uint64_t before = commands();
  const auto began = std::chrono::steady_clock::now();
  rc::detail::TestParams parameters;
  for ([[maybe_unused]] const auto iteration : state) {
    ++parameters.seed;
    rc::detail::checkTestable(
        [] {
          int counter = 0;
          rc::state::check(0, counter, rc::state::gen::execOneOfWithArgs<Add<1>, Add<-1>>());
        },
        rc::detail::TestMetadata(), parameters);
  }
  const tenure::properties::Seconds elapsed = std::chrono::steady_clock::now() - began;
  bareRate = static_cast<double>(commands() - before) / elapsed.count();
  state.counters["steps/s"] = bareRate;
}

/// The whole of `tenure fuzz --jobs 1`: generating, forking, running, and all three witnesses.
void search(benchmark::State &state) {
  tenure::properties::Search search{.scope = {.threads = static_cast<unsigned>(state.range(0))}, .cases = 5000};
  tenure::scenario::Totals totals;
  tenure::properties::Seconds elapsed{};
  for ([[maybe_unused]] const auto iteration : state) {
    ++search.seed;
    const tenure::properties::Outcome outcome = tenure::properties::search(search, {});
    if (outcome.report)
      state.SkipWithError("the search made a finding");
    totals += outcome.totals;
    elapsed += outcome.elapsed;
  }
  const auto cases = static_cast<double>(totals.cases);
  const auto steps = static_cast<double>(totals.steps);
  state.counters["cases/s"] = cases / elapsed.count();
  state.counters["steps/s"] = steps / elapsed.count();
  state.counters["steps/case"] = steps / cases;
  state.counters["switches/case"] = static_cast<double>(totals.switches) / cases;
  if (bareRate != 0)
    state.counters["of bare"] = steps / elapsed.count() / bareRate;
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
BENCHMARK(bareStateLoop)->MinTime(4)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(search)->ArgName("threads")->Arg(1)->Arg(2)->Iterations(2)->UseRealTime()->Unit(benchmark::kMillisecond);
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace

BENCHMARK_MAIN();
