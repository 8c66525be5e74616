#pragma once

#include "threads/heap.h"
#include "threads/scheduler.h"

namespace tenure::executor {

/// Where the subject's intercepted calls lead while a thread is on `Side::Subject`.
/// cmake/Subject.cmake lists what is intercepted.
struct Hooks {
  Scheduler *scheduler = nullptr;
  Heap *heap = nullptr;
  mock::Chooser *chooser = nullptr;
  std::function<bool()> failsAllocation;
  /// Must not return.
  std::function<void(const model::Violation &)> fatal;
};

Hooks &hooks();

} // namespace tenure::executor
