#pragma once

#include "tenure/scheduler/strategy.h"

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

namespace tenure::properties {

/// Watches one run, and says which preemptions could lead to a different one.
///
/// This is dynamic partial-order reduction (Flanagan and Godefroid, POPL 2005), in a form that
/// keeps to a bound on preemptions. A thread's *turn* lasts until another thread runs. Suppose that
/// it does X between two points of a turn, and that no other thread touches X's objects before its
/// next turn. Then a switch at the first point gives the same runs as a switch to the same thread
/// at the second, for no less of the bound. So each turn asks for one earlier switch: before the
/// last thing that it did which the others then touched. The runs with that switch ask for the
/// next.
class Conflicts {
public:
  /// It is given the point's depth, and the thread to switch to; `noThread` stands for each.
  using Want = std::function<void(std::size_t depth, scheduler::ThreadId thread)>;

  explicit Conflicts(Want want) : want_(std::move(want)) {}

  /// `thread` could have been preempted at the question of this depth, and goes on.
  void goesOn(scheduler::ThreadId thread, std::size_t depth);
  void switches(scheduler::ThreadId from, scheduler::ThreadId to, bool preempts);
  /// `canPreempt` says whether some of the bound is left.
  void touches(scheduler::ThreadId thread, const void *object, bool canPreempt);
  /// The scheduler takes the turn from `thread`, and offers no choice of the next.
  void yields(scheduler::ThreadId thread);
  void endRun();

private:
  struct Turn {
    /// By depth: its latest point, and the one before its last conflict.
    std::optional<std::size_t> point, conflict;
    /// For each word that it has touched, the point before it last did.
    std::unordered_map<std::uintptr_t, std::size_t> touched;
    scheduler::ThreadId next = scheduler::noThread;
    bool preempted = false;
  };

  Turn &turnOf(scheduler::ThreadId thread);
  void close(Turn &turn);

  Want want_;
  /// Each thread's latest.
  std::vector<Turn> turns_;
  scheduler::ThreadId running_ = scheduler::noThread;
};

} // namespace tenure::properties
