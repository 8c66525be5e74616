#pragma once

#include "tenure/models/observation.h"
#include "tenure/snapshot.h"

namespace tenure::executor {

/// What `Setup::observer` is shown after a step or a block.
struct Checkpoint {
  const model::Script &script;
  /// What the subject calls each of the script's symbols.
  std::span<const std::string> linkNames;
  /// One for each of the script's actions. Those from `begin` to `end` have just run.
  std::span<const model::Observation> seen;
  model::Index begin, end;
  Snapshot snapshot;
};

} // namespace tenure::executor
