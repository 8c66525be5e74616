// Which of one thread's operations happen before another's, kept with vector clocks.
//
// Code that is not instrumented may synchronise with atomics that nobody sees. So a thread that
// passes through such code is taken to acquire all that was released before, and to release all
// that it has done. That can hide a race in one schedule, but it never makes one up.
#pragma once

#include "tenure/scheduler/caller.h"
#include "tenure/scheduler/strategy.h"

#include <memory>
#include <unordered_map>
#include <vector>

namespace tenure::scheduler {

/// Counts a thread's releases, from 1.
using Epoch = std::uint32_t;

class VectorClock {
public:
  struct Entry {
    /// The latest epoch of a thread that happens before the clock's owner.
    Epoch ordered = 0;
    /// The latest whose atomic operations it cannot miss. Fences put this ahead of `ordered`.
    Epoch seen = 0;
  };

  Entry of(ThreadId thread) const { return thread < entries_.size() ? entries_[thread] : Entry(); }
  void set(ThreadId thread, Epoch epoch);
  void join(const VectorClock &other);
  /// Joins `seen` alone.
  void see(const VectorClock &other);

  /// How many of the sequentially consistent operations it cannot miss.
  std::uint64_t sequenced = 0;

private:
  std::vector<Entry> entries_;
};

class HappensBefore {
public:
  struct Thread {
    Epoch epoch = 0;
    VectorClock clock;
    /// The clock at its latest release fence, and what its next acquire fence will acquire.
    VectorClock fenced, unacquired;
    bool unjoined = false;
  };

  /// Begins a case. All that was done before happens before it.
  void begin();
  /// No clock is kept until there is instrumented code.
  void enable() { enabled_ = true; }
  /// Whether the main thread has joined every other, so that nothing can race with it.
  bool isSequential() const { return unjoined_ == 0; }

  Thread &thread(ThreadId id) { return id < threads_.size() ? *threads_[id] : added(id); }
  void spawn(ThreadId parent, ThreadId child);
  void join(ThreadId waiter, ThreadId ended);

  /// What a thread did before it releases `object` happens before what another does after it
  /// acquires that, unless both are `shared`.
  void release(ThreadId id, const void *object, bool shared = false);
  void acquire(ThreadId id, const void *object, bool shared = false);
  /// The same for an atomic, whose stores have a clock each.
  void releaseInto(ThreadId id, VectorClock &clock);
  void acquireFrom(ThreadId id, const VectorClock &clock);

  /// Accounts for the code that the calling thread has run unseen, if it has.
  void catchUp(ThreadId id) {
    if (caller.unseen != 0 && isActive())
      synchroniseUnseen(id);
  }
  /// Puts the thread in the total order of fences. It sees the atomic stores of those before it,
  /// but that orders no plain access.
  void sequence(ThreadId id);
  /// What a sequentially consistent operation cannot miss.
  VectorClock &sequenced() { return sequenced_; }

private:
  struct Released {
    VectorClock exclusive, shared;
  };

  bool isActive() const { return enabled_ && !isSequential(); }
  Thread &added(ThreadId id);
  void tick(ThreadId id);
  void synchroniseUnseen(ThreadId id);

  bool enabled_ = false;
  std::size_t unjoined_ = 0;
  std::vector<std::unique_ptr<Thread>> threads_;
  std::unordered_map<const void *, Released> objects_;
  /// What was released by code that is not instrumented, and by atomics, which such code may read.
  VectorClock releasedUnseen_, releasedByAtomics_;
  VectorClock sequenced_;
};

} // namespace tenure::scheduler
