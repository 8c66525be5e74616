#pragma once

#include "tenure/scheduler/heap.h"
#include "tenure/scheduler/side.h"

namespace tenure::scheduler {

/// Where the intercepted calls of the code under test lead (`scheduler/hooks/`).
struct Hooks {
  Scheduler *scheduler = nullptr;
  Heap *heap = nullptr;
  /// Null unless there is instrumented code, and its accesses are checked.
  Memory *memory = nullptr;
  /// A whole program is under the scheduler, and not a subject that was compiled for it. Its clock
  /// is virtual, and its waits may end spuriously. Not all of its atomics are seen, so there is
  /// also a point after each operation that lets another thread go on.
  bool wholeProgram = false;
  /// For a subject's `operator new`.
  std::function<bool()> *failsAllocation = nullptr;
  /// How many more accesses instrumented code may make before it is taken to hang.
  std::uint64_t accessesLeft = UINT64_MAX;
  /// Where a lock or an atomic in freed memory was.
  const void *freedObject = nullptr;
  /// A semaphore was posted behind the scheduler's back, as by a signal's handler.
  bool postedOutside = false;
};

inline constinit Hooks hooks;

/// An order between two threads that no lock or atomic shows: what one did before `handOver`
/// happens before what the other does after `takeOver`.
inline void handOver(const void *token) {
  if (const On harness(Side::Harness); hooks.memory != nullptr)
    hooks.scheduler->order().release(hooks.scheduler->current(), token);
}

inline void takeOver(const void *token) {
  if (const On harness(Side::Harness); hooks.memory != nullptr)
    hooks.scheduler->order().acquire(hooks.scheduler->current(), token);
}

} // namespace tenure::scheduler
