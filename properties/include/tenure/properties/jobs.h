// What the `tenure` commands do: search, replay and explore.
#pragma once

#include "tenure/properties/generator.h"
#include "tenure/scenarios/executor.h"

#include <chrono>
#include <functional>

namespace tenure::properties {

using Seconds = std::chrono::duration<double>;

struct Report {
  scenario::Finding finding;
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

struct Outcome {
  scenario::Totals totals;
  std::optional<Report> report;
  /// How long it ran before any shrinking.
  Seconds elapsed{};
  /// Of `explore`: nothing within the bound is left to try.
  bool finished = false;
  /// Of `replay`: the line of the first step whose `with` lines no longer fit.
  std::optional<std::uint32_t> misfit;
};

struct Search {
  Scope scope;
  std::uint64_t seed = 0;
  std::uint64_t cases = UINT64_MAX;
  Seconds time = Seconds::max();
  unsigned jobs = 1;
  /// Called many times a second.
  std::function<void(const scenario::Totals &, Seconds)> progress;
};

/// Stops at the finding with the lowest case number, however many jobs there are.
Outcome search(const Search &search, const scenario::Setup &setup);

/// Runs `scenario` as written. If its `with` lines do not fit, also searches near them.
Outcome replay(const Scenario &scenario, const scenario::Setup &setup);

struct Exploration {
  unsigned bound = 2;
  bool faults = true;
  Seconds time = std::chrono::minutes(2);
};

/// Keeps the scenario's own `with` lines, except for its switches.
Outcome explore(const Scenario &scenario, const Exploration &exploration,
                const scenario::Setup &setup);

} // namespace tenure::properties
