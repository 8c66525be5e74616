// What the `tenure` commands do: search, replay and explore.
#pragma once

#include "tenure/executor/executor.h"
#include "tenure/properties/generator.h"
#include "tenure/report/timeline.h"

#include <chrono>
#include <functional>

namespace tenure::properties {

using Seconds = std::chrono::duration<double>;

struct Report {
  executor::Failure finding;
  /// How many steps it had before shrinking; 0 if it was not shrunk.
  std::size_t shrunkFrom = 0;
  /// False if replaying it did not break the same rule.
  bool repeats = true;
  /// Whether replaying it needs real libraries.
  bool realLibraries = false;
  /// Whether it needs a GPU, or free threads.
  bool needsGpu = false, needsFreeThreads = false;
  /// Of a finding on a GPU: the whole case, with the reuse and completion that were seen there.
  std::optional<Scenario> seenOnGpu;
};

/// A finding of any kind of case, ready to be reported.
struct Found {
  report::Finding finding;
  /// Its run, for the report page.
  report::Timeline timeline;
  /// What tells it from other failures before they are shrunk.
  std::string symptom;
};

struct Outcome {
  executor::Totals totals;
  /// Of a scenario, as the search has it; and of any case, as a `Target` gives it.
  std::optional<Report> report;
  std::optional<Found> found;
  /// How long it ran before any shrinking.
  Seconds elapsed{};
  /// Of `search`: how many of its shard's cases are behind it, `Search::from` included.
  std::uint64_t done = 0;
  /// Of `explore`: nothing within the bound is left to try.
  bool finished = false;
  /// Of `replay`: the first line whose choices no longer fit.
  std::optional<std::uint32_t> misfit;
  /// Of a `replay` without a finding: what happened.
  std::vector<executor::RunLogEntry> entries = {};
  report::Timeline timeline;
  /// Of a `replay` that was to be exact: it has not asked the questions that were recorded.
  bool diverged = false;
  /// What the user should know of how far the result can be trusted.
  std::vector<std::string> notes;
};

/// One of `count` parts of a seed's cases, from 1. The parts do not overlap.
struct Shard {
  static constexpr std::uint64_t limit = 100'000;
  std::uint64_t index = 1, count = 1;
};

struct Search {
  Scope scope;
  std::uint64_t seed = 0;
  /// Of all shards together.
  std::uint64_t cases = UINT64_MAX;
  Seconds time = Seconds::max();
  unsigned jobs = 1;
  Shard shard;
  /// How many of the shard's cases an earlier search has done.
  std::uint64_t from = 0;
  /// Where to save the cases that the model cannot decide, unless it is empty.
  std::filesystem::path undecided;
  /// Called many times a second, with the outcome so far.
  std::function<void(const Outcome &)> progress;
  /// If set, the search goes on past its findings, and gives each to this in the order of their
  /// cases. `shrink` makes its report, which takes a while.
  std::function<void(const std::string &symptom, const std::function<Found()> &shrink)> found;
};

/// Unless it goes on, stops at the finding with the lowest case number, however many jobs there
/// are.
Outcome search(const Search &search, const executor::Setup &setup);

/// Tells findings of one bug from those of another, as far as that can be done: it is the symptom
/// of the smallest part of the scenario that breaks any rule. This shrinks, and so takes a while.
std::string kindOf(const Report &report, executor::Setup setup);

/// Runs `scenario` as written. If its `with` lines do not fit, also searches near them.
Outcome replay(const Scenario &scenario, const executor::Setup &setup);

struct Exploration {
  unsigned bound = 2;
  bool faults = true;
  Seconds time = std::chrono::minutes(2);
  /// How many processes share a scenario's exploration, if that is long.
  unsigned jobs = 1;
  /// Called many times a second, with the number of cases so far.
  std::function<void(std::uint64_t)> progress = [](std::uint64_t) {};
};

class Explorer;
/// Calls `run` for each sequence of answers within the bound, until it returns false. Returns
/// whether none was left. Throws `scheduler::Diverged` if the runs do not repeat. `reduce` and
/// `claim` are the explorer's options.
bool exploreWithin(const Exploration &exploration, bool reduce,
                   const std::function<bool(Explorer &)> &run,
                   const std::function<bool(std::uint64_t)> &claim = {});

/// Keeps the scenario's own `with` lines, except for its switches.
Outcome explore(const Scenario &scenario, const Exploration &exploration,
                const executor::Setup &setup);

} // namespace tenure::properties
