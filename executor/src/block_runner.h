#pragma once

#include "tenure/scenarios/scenario.h"
#include "tenure/scheduler/scheduler.h"

#include <thread>

namespace tenure::executor {

using scheduler::Scheduler;

/// Runs the threads of parallel blocks. It keeps its real threads from one block to the next.
class BlockRunner {
public:
  using Body = std::function<void(scheduler::ThreadId)>;

  /// If `free`, a block's threads run at the same time, and the subject's locks are real.
  BlockRunner(Scheduler &scheduler, bool free) : scheduler_(scheduler), free_(free) {}
  BlockRunner(const BlockRunner &) = delete;
  BlockRunner &operator=(const BlockRunner &) = delete;
  ~BlockRunner();

  /// Runs `body` on each of `threads`, which count from 1, and returns when all are done.
  void run(std::span<const scheduler::ThreadId> threads, const Body &body);
  /// Has `thread`, which no block uses now, run `body` under the scheduler. It returns at once.
  void start(scheduler::ThreadId thread, std::function<void()> body);

private:
  void serve(Scheduler::Thread &thread);
  void runFree(scheduler::ThreadId thread);

  Scheduler &scheduler_;
  const bool free_;
  std::array<std::thread, scenario::limits::threads + 1> real_;
  std::array<std::function<void()>, scenario::limits::threads + 1> started_;
  /// Null when the threads are to end.
  const Body *body_ = nullptr;
  std::atomic<std::size_t> unfinished_ = 0;
  /// Of free threads: how many have yet to reach the start, and whether one is in the harness.
  std::atomic<std::size_t> late_ = 0;
  std::atomic<bool> occupied_ = false;
  std::optional<scheduler::CorePin> corePin_;
};

/// Holds the modelled lock of the dynamic loader. The real one must never be wanted without it, or
/// a thread would block in the C library with the baton.
class LoaderLock {
public:
  explicit LoaderLock(Scheduler &scheduler);
  LoaderLock(const LoaderLock &) = delete;
  LoaderLock &operator=(const LoaderLock &) = delete;
  ~LoaderLock();

  static bool heldByAnother(const Scheduler &scheduler);

private:
  Scheduler &scheduler_;
};

} // namespace tenure::executor
