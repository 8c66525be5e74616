#pragma once

#include "tenure/scheduler/heap.h"

namespace tenure::scheduler {

/// Where the intercepted calls of the code under test lead (`scheduler/hooks/`).
struct Hooks {
  Scheduler *scheduler = nullptr;
  Heap *heap = nullptr;
  /// A whole program is under the scheduler, and not a subject that was compiled for it. Its clock
  /// is virtual, and its waits may end spuriously. Its atomics are not seen, so there is also a
  /// point after each operation that lets another thread go on.
  bool wholeProgram = false;
  /// For a subject's `operator new`.
  std::function<bool()> *failsAllocation = nullptr;
  /// Where a lock or an atomic in freed memory was.
  const void *freedObject = nullptr;
  /// A semaphore was posted behind the scheduler's back, as by a signal's handler.
  bool postedOutside = false;
};

inline constinit Hooks hooks;

} // namespace tenure::scheduler
