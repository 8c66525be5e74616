#pragma once

#include "tenure/models/life.h"
#include "tenure/models/observation.h"

#include <map>
#include <span>

namespace tenure::model {

/// The model of the command graph: guarantees 17, 18 and 20 for host tasks and transfers.
///
/// It needs no search for an order, because the executor notes when each command starts and ends.
/// After each batch the executor lets the subject's threads run until all that are left stand at
/// closed gates. So whatever follows from no closed gate must be over by then.
class Commands {
public:
  Commands(const Script &script, std::span<const Observation> seen)
      : script_(script), seen_(seen) {}

  /// Checks one step, or one block. Throws a `Violation`.
  void checkBatch(Index begin, Index end);

private:
  struct Command {
    Life<CommandLife> life;
    /// The commands that it follows; and with those, the ones that a race may have put before it.
    std::vector<Index> earlier, perhapsEarlier;
    /// A failure or an exit may have kept it from running.
    bool excused = false;
    /// Which of its record's events its machine has had.
    bool started = false, ended = false;
  };
  using Edges = std::vector<Index> Command::*;

  const Action &action(Index step) const { return script_.actions[step]; }
  const CommandRecord &record(Index command) const { return seen_[command].command; }
  Index queueOf(Index command) const { return action(command).uses.front(); }
  bool precedes(Index first, Index second) const {
    return seen_[first].ended < seen_[second].began;
  }

  void add(Index step);
  /// `from`, and all that it follows.
  std::vector<Index> closure(std::vector<Index> from, Edges edges) const;
  /// The commands that a `join` waits for.
  std::vector<Index> joined(Index step, Edges edges) const;
  void on(Index command, CommandLife::Event event, std::string_view what);
  void advance(Index command);
  void settle();
  void checkOutcome(Index step, bool exits) const;
  void checkStalls(Index step) const;
  void checkJoin(Index step);
  void checkStatus(Index step);
  void checkEnd(bool last);

  const Script &script_;
  std::span<const Observation> seen_;
  /// By the step that submitted them; and those of each queue.
  std::map<Index, Command> commands_;
  std::map<Index, std::vector<Index>> ofQueue_;
  /// Those that have not both ended and been released.
  std::vector<Index> open_;
  Index batch_ = 0;
  bool failed_ = false, exited_ = false, hadBlock_ = false;
};

} // namespace tenure::model
