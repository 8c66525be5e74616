// The state machines that judge the life of each kind of thing. Their tables are in src/lives.cpp.
#pragma once

#include "tenure/models/rule.h"

namespace tenure::model {

/// An object of the offload layer.
struct HandleLife {
  enum class State : std::uint8_t { Idle, InFlight, Parent, Destroyed, Count };
  enum class Event : std::uint8_t {
    Used,
    Destroyed,
    WorkQueued,
    WorkFinished,
    ChildMade,
    ChildrenGone,
    RunEnded,
    Count
  };
};

struct LibraryLife {
  enum class State : std::uint8_t { Unloaded, Loaded, Count };
  enum class Event : std::uint8_t { Loaded, Unloaded, Listed, NotListed, Count };
};

struct ContextLife {
  /// `Kept`: the scenario has dropped it, but a queue or a bundle holds it.
  enum class State : std::uint8_t { Held, Kept, Gone, Count };
  enum class Event : std::uint8_t { Dropped, LastHolderGone, Waited, Listed, NotListed, Count };
};

struct QueueLife {
  /// `Failing`: an assert has failed and nobody has been told. `Doubtful`: somebody may have been.
  enum class State : std::uint8_t { Sound, Failing, Doubtful, Count };
  enum class Event : std::uint8_t {
    AssertFails,
    WaitSaidNothing,
    WaitReported,
    WaitInterrupted,
    Drained,
    Count
  };
};

/// The cache's entry for one image, context and device.
struct ProgramLife {
  enum class State : std::uint8_t {
    Absent,
    Cached,
    Evictable, ///< Cached, or evicted: the runtime was free to choose.
    Rejected,  ///< The build failed, and would again.
    Stuck,     ///< The build failed for no given reason, and nothing has been freed since.
    Unsure,    ///< A failure may or may not be remembered.
    Count
  };
  enum class Event : std::uint8_t {
    BuildTried,
    Built,
    BuildRejected,
    BuildUnexplained,
    Disturbed,
    Reused,
    FailureRecalled,
    Pressed,
    SomethingFreed,
    Count
  };
};

/// One run of the machine for `Kind`, as a value that can be copied and compared.
template <class Kind> class Life {
public:
  using State = typename Kind::State;
  using Event = typename Kind::Event;

  /// The rule that `event` breaks now, if any. An event with no row changes nothing.
  std::optional<Rule> on(Event event);
  bool is(State state) const { return state_ == state; }

  friend bool operator==(Life, Life) = default;

private:
  State state_{};
};

} // namespace tenure::model
