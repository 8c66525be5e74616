#pragma once

#include "tenure/mock/ledger.h"
#include "tenure/mock/mock.h"
#include "tenure/models/observation.h"

namespace tenure::executor {

/// Checks a scenario's `expect` lines.
class Expectations {
public:
  /// Counts of programs are checked only if `countsApply`.
  Expectations(const model::Script &script, std::span<const model::Observation> seen,
               mock::Mock &devices, const mock::Ledger &ledger, bool countsApply)
      : script_(script), seen_(seen), devices_(devices), ledger_(ledger),
        countsApply_(countsApply) {}

  /// Takes one step or one block, once it has run. Throws a `Violation`.
  void check(model::Index begin, model::Index end);

private:
  /// The steps that an `expect` can be about.
  struct Latest {
    model::Index step = model::none, launch = model::none, read = model::none;
  };

  /// What is wrong; empty if the expectation holds.
  std::string failure(const model::Step &expect, Latest latest);
  std::string failureOfRan(const model::Step &expect, model::Index launch);
  std::string failureOfError(const model::Step &expect, model::Index step) const;

  const model::Script &script_;
  std::span<const model::Observation> seen_;
  mock::Mock &devices_;
  const mock::Ledger &ledger_;
  bool countsApply_;
  Latest latest_;
  std::unordered_map<std::uint32_t, const model::Image *> byTag_;
};

} // namespace tenure::executor
