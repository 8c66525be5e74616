#pragma once

#include "tenure/scheduler/rng.h"
#include "tenure/scheduler/strategy.h"

#include <memory>

namespace tenure::scheduler {

/// A way to pick the next thread.
class ThreadPolicy {
public:
  virtual ~ThreadPolicy() = default;

  virtual ThreadId next(const Question &question, Rng &rng) = 0;
  /// `thread` should not run again while another can.
  virtual void demote(ThreadId /*thread*/) {}
};

/// The points at which a policy may interrupt a thread. Fewer of them make each more likely.
enum class Points : std::uint8_t {
  All,
  /// Not allocations and frees.
  Sync,
  /// A thread that stops at a call has looked a handle up and not yet used it.
  Calls,
};

inline bool isAmong(Point point, Points points) {
  switch (points) {
  case Points::All:
    return true;
  case Points::Sync:
    return !point.is(Operation::New, Operation::Free);
  case Points::Calls:
    return point.is(Operation::Call);
  }
  return false;
}

/// Switches at `times` in `total` of the points.
std::unique_ptr<ThreadPolicy> randomWalk(unsigned times, unsigned total, Points points);
/// For runs that have about `length` of the points.
std::unique_ptr<ThreadPolicy> pct(unsigned depth, unsigned length, Points points);

} // namespace tenure::scheduler
