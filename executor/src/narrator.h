#pragma once

#include "tenure/executor/run_log.h"
#include "tenure/mock/ledger.h"

namespace tenure::executor {

/// Writes to the run log, in the scenario's words, what each step does to programs and contexts.
class Narrator {
public:
  Narrator(const model::Script &script, const mock::Ledger &ledger, RunLog &log)
      : script_(script), ledger_(ledger), log_(log) {}

  void tell(Index step, const mock::Call &call, Status status);

private:
  std::string ownerOf(std::string_view image) const;

  const model::Script &script_;
  const mock::Ledger &ledger_;
  RunLog &log_;
};

} // namespace tenure::executor
