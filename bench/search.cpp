// How fast the search is, beside a bare `rc::state` loop in the same run.
#include "tenure/properties/jobs.h"

#include <benchmark/benchmark.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>
#include <rapidcheck/state.h>

namespace {

std::uint64_t commandsRun = 0;

/// The least that a state property can do: a counter, against a counter.
template <int Sign> struct Add final : rc::state::Command<int, int> {
  void apply(int &model) const override { model += Sign * amount; }
  void run(const int &model, int &counter) const override {
    RC_ASSERT(counter == model);
    counter += Sign * amount;
    ++commandsRun;
  }

  int amount = *rc::gen::inRange(0, 100);
};

/// The least that one about lifetimes can: names are loaded and unloaded, in a set against a set. A
/// command that does not suit the state is discarded, as is usual with `rc::state`.
using Loaded = std::set<std::string>;
template <bool Loads> struct Change final : rc::state::Command<Loaded, Loaded> {
  void checkPreconditions(const Loaded &model) const override {
    RC_PRE(model.contains(name) != Loads);
  }
  void apply(Loaded &model) const override {
    if (Loads)
      model.insert(name);
    else
      model.erase(name);
  }
  void run(const Loaded &model, Loaded &loaded) const override {
    RC_ASSERT(loaded == model);
    apply(loaded);
    ++commandsRun;
  }

  std::string name = *rc::gen::element<std::string>("A", "B", "C");
};

std::map<std::string, double> bareRates;

template <class... Commands> void bareLoop(benchmark::State &state, const char *name) {
  using Model = std::common_type_t<typename Commands::Model...>;
  const auto property = [] {
    Model subject{};
    rc::state::check(Model{}, subject, rc::state::gen::execOneOfWithArgs<Commands...>());
  };
  commandsRun = 0;
  const auto began = std::chrono::steady_clock::now();
  rc::detail::TestParams parameters;
  rc::detail::TestListenerAdapter silent;
  for ([[maybe_unused]] const auto iteration : state) {
    ++parameters.seed;
    rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent);
  }
  const tenure::properties::Seconds elapsed = std::chrono::steady_clock::now() - began;
  state.counters["steps/s"] = bareRates[name] = static_cast<double>(commandsRun) / elapsed.count();
}

void bareCounter(benchmark::State &state) { bareLoop<Add<1>, Add<-1>>(state, "counter"); }
void bareSet(benchmark::State &state) { bareLoop<Change<true>, Change<false>>(state, "set"); }

/// The whole of `tenure fuzz --jobs 1`: generating, forking, running, and all three witnesses.
void search(benchmark::State &state) {
  tenure::properties::Search search{.scope = {.threads = static_cast<unsigned>(state.range(0))},
                                    .cases = 5000};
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
  for (const auto &[name, rate] : bareRates)
    state.counters["of bare " + name] = steps / elapsed.count() / rate;
}

// NOLINTBEGIN(bugprone-throwing-static-initialization)
BENCHMARK(bareCounter)->MinTime(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(bareSet)->MinTime(2)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(search)->ArgName("threads")->Arg(1)->Arg(2)->Iterations(2)->UseRealTime()->Unit(
    benchmark::kMillisecond);
// NOLINTEND(bugprone-throwing-static-initialization)

} // namespace

BENCHMARK_MAIN();
