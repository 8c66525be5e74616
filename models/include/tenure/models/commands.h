#pragma once

#include "tenure/models/buffer_uses.h"
#include "tenure/models/life.h"
#include "tenure/models/observation.h"

#include <map>
#include <set>
#include <span>

namespace tenure::model {

/// The model of the command graph: guarantees 17, 18, 20 and 21 for host tasks, transfers and the
/// uses of buffers.
///
/// It needs no search for an order, because the executor notes when each command starts and ends.
/// After each batch the executor lets the subject's threads run until all that are left stand at
/// closed gates. So whatever follows from no closed gate must be over by then, or on its device.
class Commands {
public:
  Commands(const Script &script, std::span<const Observation> seen)
      : script_(script), seen_(seen) {}

  /// Checks one step, or one block. Throws a `Violation`.
  void checkBatch(Index begin, Index end);

  /// Whether a failure or an exit may have kept the command from running.
  bool mayHaveFailed(Index step) const;
  /// Whether the handler of the command's queue has had an error, or could not be given one.
  bool mayBeReported(Index step) const;
  /// What went wrong in one batch.
  struct Trouble {
    bool failed = false, callFailed = false, onWorker = false, outOfMemory = false;
    bool exits = false, taskExits = false;
  };
  /// Of the batch in which a buffer ended. A lost device or a disturbed exit counts as `failed`.
  Trouble troubleAtEnd(Index buffer) const;

private:
  /// What the executor sees of a command.
  enum class Kind : std::uint8_t {
    None,
    Task,
    Transfer, ///< Only that it is done.
    Unseen,   ///< Nothing, because it writes only to a device.
    HostAccess,
  };
  struct Command {
    Kind kind = Kind::None;
    Life<CommandLife> life;
    /// The commands that it follows by its `after` and its queue's order; with those, the ones that
    /// it follows for a buffer; and with those, the ones that a race may have put before it.
    std::vector<Index> declared, earlier, perhapsEarlier;
    /// Its step failed. Later commands may still wait for what it would have waited for.
    bool refused = false;
    /// It has gone to its device.
    bool issued = false;
    /// A failure or an exit may have kept it from running.
    bool excused = false;
    /// Memory ran out, so it may be left until a thread waits for it, and its error may be lost.
    bool starved = false;
    /// An exit did not have to wait for it.
    bool leftByExit = false;
    /// Of an unseen one: the time by which all that it follows had ended.
    std::optional<std::uint64_t> clearAt;
    /// Which of its record's events its machine has had.
    bool started = false, ended = false;
  };
  using Edges = std::vector<Index> Command::*;

  static Kind kindOf(Verb verb);
  const Action &action(Index step) const { return script_.actions[step]; }
  const CommandRecord &record(Index command) const { return seen_[command].command; }
  Index queueOf(Index command) const { return action(command).uses.front(); }
  std::string nameOf(Index command) const;
  bool precedes(Index first, Index second) const {
    return seen_[first].ended < seen_[second].began;
  }

  // commands.cpp
  void add(Index step);
  void addEdges(Index step);
  void addBufferEdges(Index step, const BufferUse &use);
  /// `from`, and all that it follows.
  std::vector<Index> closure(std::vector<Index> from, Edges edges) const;
  bool isShut(Index command) const;
  bool isBehindGate(Index command, Edges edges) const;
  /// The commands that a step waits for.
  std::vector<Index> awaited(Index step, Edges edges) const;
  std::uint64_t clearAt(Index command) const;
  void on(Index command, CommandLife::Event event, std::string_view what);
  void advance(Index command);
  void settle();
  void checkStalls(Index step) const;
  void checkDeviceWaits(Index step) const;
  void checkJoin(Index step);
  void checkStatus(Index step);

  // command_failures.cpp
  void noteTrouble(Index begin, Index end);
  void excuse(Index command);
  void noteEnds();
  bool isNearLostDevice(std::vector<Index> commands) const;
  bool mayFail(Index step) const;
  void checkOutcome(Index step) const;
  void checkErrors() const;

  const Script &script_;
  std::span<const Observation> seen_;
  /// By the step that submitted them; and those of each queue and of each buffer.
  std::map<Index, Command> commands_;
  std::map<Index, std::vector<Index>> ofQueue_, ofBuffer_;
  /// Those that have not both ended and been released.
  std::vector<Index> open_;
  /// The buffers that have ended, each with the trouble of that batch.
  std::map<Index, Trouble> ends_;
  Index batch_ = 0;
  Trouble now_;
  DeviceSet lostDevices_;
  bool exited_ = false, hadBlock_ = false;
  /// A thread may have failed to start, after which a step's own thread does a worker's jobs.
  bool everOutOfMemory_ = false;
  /// A failure or a race may have kept exit from saving the buffers' values.
  bool exitWasDisturbed_ = false;
  /// A call failed in a drop or an exit, which may have been the last wait for some work.
  bool lastWaitMayHaveFailed_ = false;
};

} // namespace tenure::model
