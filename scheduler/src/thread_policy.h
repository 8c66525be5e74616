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
enum class PointFilter : std::uint8_t {
  All,
  /// Not allocations, frees and plain accesses.
  Sync,
  /// A thread that stops at a call has looked a handle up and not yet used it.
  Calls,
};

inline bool isAmong(Point point, PointFilter points) {
  switch (points) {
  case PointFilter::All:
    return true;
  case PointFilter::Sync:
    return !point.is(PointKind::New, PointKind::Free, PointKind::Access);
  case PointFilter::Calls:
    return point.is(PointKind::Call);
  }
  return false;
}

/// Switches at `times` in `total` of the points.
std::unique_ptr<ThreadPolicy> randomWalk(unsigned times, unsigned total, PointFilter points);
/// For runs that have about `length` of the points.
std::unique_ptr<ThreadPolicy> pct(unsigned depth, unsigned length, PointFilter points);

struct SiteOptions {
  /// Each turn of a loop has priorities of its own.
  bool countsVisits;
  /// A thread that starts others goes on until it waits.
  bool spawnsFirst;
  /// Otherwise a thread keeps its priority over reads, unlocks and allocations, which makes a stop
  /// at each of the other points more likely.
  bool ranksReads;
  /// Otherwise it also keeps it within a prebuilt library, whose points may far outnumber the rest.
  bool ranksPrebuiltCode;
};

/// For instrumented code.
std::unique_ptr<ThreadPolicy> sitePriority(SiteOptions options);

} // namespace tenure::scheduler
