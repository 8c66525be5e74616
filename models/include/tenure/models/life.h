// A state machine for the lifetime of each kind of object. Their tables are in src/lives.cpp.
#pragma once

#include "tenure/models/rule.h"

namespace tenure::model {

/// An object of the offload layer.
struct HandleLife {
  enum class State : std::uint8_t { Idle, InFlight, Parent, Destroyed, Count };
  static constexpr State initial = State::Idle;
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

/// A library of a scenario. `Listed` and `NotListed` say whether the subject's registry has it.
struct LibraryLife {
  enum class State : std::uint8_t { Unloaded, Loaded, Count };
  static constexpr State initial = State::Unloaded;
  enum class Event : std::uint8_t { Loaded, Unloaded, Listed, NotListed, Count };
};

/// A context of a scenario. `Listed` and `NotListed` say whether the subject still has it.
struct ContextLife {
  /// `Kept`: the scenario has dropped it, but a queue or a bundle holds it.
  enum class State : std::uint8_t { Held, Kept, Gone, Count };
  static constexpr State initial = State::Held;
  enum class Event : std::uint8_t { Dropped, LastHolderGone, Waited, Listed, NotListed, Count };
};

/// A queue of a scenario.
struct QueueLife {
  /// Whether a kernel's assert has failed, and whether a wait has reported that.
  enum class State : std::uint8_t { NoFailure, Unreported, MaybeReported, Count };
  static constexpr State initial = State::NoFailure;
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
    Evictable,   ///< Cached, or evicted: the runtime was free to choose.
    Rejected,    ///< The build failed, and would again.
    Unexplained, ///< The build failed for no given reason, and nothing has been freed since.
    MaybeFailed, ///< A failure may or may not be remembered.
    Count
  };
  static constexpr State initial = State::Absent;
  enum class Event : std::uint8_t {
    BuildTried,
    Built,
    BuildRejected,
    BuildUnexplained,
    MayForgetFailure,
    Reused,
    FailureRecalled,
    MayEvict,
    SomethingFreed,
    Count
  };
};

/// A host task, a transfer or a host accessor. `Settled` says that no thread can go on, and that no
/// closed gate is before the command.
struct CommandLife {
  /// `Excused`: a failure may keep it from running, or let it pass a command that did not run.
  enum class State : std::uint8_t { Blocked, Ready, Excused, Running, Over, Released, Count };
  static constexpr State initial = State::Blocked;
  enum class Event : std::uint8_t {
    Unblocked,
    Excused,
    Started,
    Ended,
    Released,
    Settled,
    Exited,
    Count
  };
};

/// A buffer, with its slices and host accessors. `WrittenBack` says that its destination in the
/// host's memory has changed, and `Checked` that its value there has been looked at.
struct BufferLife {
  enum class State : std::uint8_t {
    Unwritten,
    MaybeWritten, ///< Only a step that was refused has asked to write it.
    Written,
    MaybeDue,
    Due, ///< It has ended, and owes its value to its destination.
    Over,
    Count
  };
  static constexpr State initial = State::Unwritten;
  enum class Event : std::uint8_t {
    Written,
    WriteRefused,
    Ended,
    EndedWithNoDestination,
    WrittenBack,
    Checked,
    StorageKept,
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
  State state_ = Kind::initial;
};

} // namespace tenure::model
