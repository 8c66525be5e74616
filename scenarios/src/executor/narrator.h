#pragma once

#include "tenure/mock/layer.h"
#include "tenure/scenarios/trail.h"

#include <unordered_map>

namespace tenure::scenario {

/// Writes to the trail, in the scenario's words, what each step does to programs and contexts.
class Narrator {
public:
  Narrator(const model::Script &script, Trail &trail) : script_(script), trail_(trail) {}

  void tell(Index step, const mock::Call &call, Status status);

private:
  std::string ownerOf(std::string_view image) const;

  const model::Script &script_;
  Trail &trail_;
  /// The numbers are the ledger's: it too counts what was made, in order.
  std::unordered_map<const void *, std::string> names_;
  std::size_t programs_ = 0, contexts_ = 0;
};

} // namespace tenure::scenario
