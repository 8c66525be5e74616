// All that can be seen of one run, kept so that a guarantee's statement can be checked against it.
#pragma once

#include "tenure/executor/checkpoint.h"
#include "tenure/executor/executor.h"

#include <set>

namespace tenure::properties {

using model::Index;

/// The end of a step, or of a parallel block.
struct Moment {
  Index begin = 0, end = 0;
  Snapshot snapshot;
  /// The script's libraries that are loaded, oldest first.
  std::vector<Index> loaded;
  /// The accepted launches and callbacks that have not run yet.
  std::set<Index> waiting;
  bool exited = false;

  bool alone() const { return end == begin + 1; }
};

struct History {
  /// Runs `scenario` with the model off. The checks of each offload call stay on.
  History(const scenario::Scenario &scenario, executor::Strategy &strategy);

  /// Calls `visit` with each moment but the first, and the one before it.
  template <class Visit> void forEachChange(const Visit &visit) const {
    for (std::size_t i = 1; i < moments.size(); ++i)
      visit(moments[i - 1], moments[i]);
  }
  bool did(Index step, model::Verb verb) const {
    return script.actions[step].step.verb == verb && seen[step].outcome == model::Outcome::Done;
  }
  bool broke(model::Rule rule) const { return finding && finding->rule == rule; }
  /// The step that made the first object that `step` uses.
  const model::Action &makerOfFirst(const model::Action &step) const {
    return script.actions[step.uses.front()];
  }
  std::set<Index> imagesOf(std::span<const Index> libraries) const;
  /// The image whose code a launch ran, or null.
  const model::Image *imageRunBy(Index launch) const;
  std::vector<executor::Op> callsOf(Index step) const;

  model::Script script;
  /// What the subject calls each of the script's symbols.
  std::vector<std::string> linkNames;
  /// As they were after the last step.
  std::vector<model::Observation> seen;
  std::vector<Moment> moments;
  std::vector<executor::RunLogEntry> calls;
  std::optional<model::Violation> finding;

private:
  void add(const executor::Checkpoint &checkpoint);
};

} // namespace tenure::properties
