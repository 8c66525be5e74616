#pragma once

#include "tenure/executor/extra_steps.h"
#include "tenure/executor/strategy.h"

#include <rapidcheck/Gen.h>

namespace tenure::properties {

using scenario::Scenario;

/// Raise this in a release whose seeds give other cases than those of the release before.
inline constexpr unsigned generatorVersion = 2;

/// What generated cases may contain.
struct Scope {
  unsigned threads = 1;
  bool faults = false;
  /// A cache policy for every case; without one, each case draws its own.
  std::optional<std::uint32_t> cacheLimit;
  /// If set, the libraries come from this seed, so that many cases can share one compilation.
  std::optional<std::uint64_t> librarySeed;
  executor::StepSet stepSet = executor::StepSet::All;
  executor::ExtraSteps extraSteps = {};
};

/// A scenario, and the seed of the answers to its questions.
struct Case {
  Scenario scenario;
  std::uint64_t seed = 0;
  bool faults = false;

  std::unique_ptr<executor::Strategy> strategy() const;
};

/// How RapidCheck prints a counterexample.
void showValue(const Case &generated, std::ostream &out);

/// Command sequences of `rc::state`, each step drawn for the state that the earlier ones leave.
rc::Gen<Case> cases(const Scope &scope);

/// Case `number` of the search with `seed`: always the same one.
Case caseAt(const Scope &scope, std::uint64_t seed, std::uint64_t number);

} // namespace tenure::properties
