#pragma once

#include "tenure/executor/run_log.h"
#include "tenure/mock/layer.h"

#include <unordered_map>

namespace tenure::executor {

/// Writes to the run log, in the scenario's words, what each step does to programs and contexts.
class Narrator {
public:
  Narrator(const model::Script &script, RunLog &log) : script_(script), log_(log) {}

  void tell(Index step, const mock::Call &call, Status status);

private:
  std::string ownerOf(std::string_view image) const;

  const model::Script &script_;
  RunLog &log_;
  /// The numbers are the ledger's: it too counts what was made, in order.
  std::unordered_map<const void *, std::string> names_;
  std::size_t programs_ = 0, contexts_ = 0;
};

} // namespace tenure::executor
