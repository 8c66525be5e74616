#pragma once

#include "tenure/executor/strategy.h"
#include "tenure/models/rule.h"

#include <atomic>
#include <functional>
#include <thread>

namespace tenure::executor {

/// Runs real threads one at a time, and asks a `Strategy` which goes next at every point.
///
/// Locks and waits are modelled here before the real thing is touched, so that no thread blocks in
/// the kernel while it has the baton. The caller's own thread, between blocks, is modelled too.
class Scheduler {
public:
  static constexpr unsigned mainThread = limits::threads;

  enum class Hold : std::uint8_t {
    Exclusive,
    Recursive,
    Shared,
    /// Recursive, and not one of the subject's own: the loader's lock, a static's guard.
    System,
  };

  struct Host {
    Strategy *strategy = nullptr;
    /// Must not return.
    std::function<void(const model::Violation &)> stuck;
    /// What a thread is doing, for a report.
    std::function<std::string(unsigned thread)> describe;
  };

  /// If `free`, a block's threads run at the same time instead, and the subject's locks are real.
  explicit Scheduler(bool free) : free_(free) {}
  Scheduler(const Scheduler &) = delete;
  Scheduler &operator=(const Scheduler &) = delete;
  ~Scheduler();

  void begin(Host host);
  /// Runs `body` on each thread whose bit is set, and returns when all are done.
  void runBlock(std::uint64_t threads, const std::function<void(unsigned)> &body);
  unsigned current() const { return current_; }
  bool inBlock() const { return current_ != mainThread; }

  /// The running thread is about to do `op` on `object`; another may run first.
  void point(Op op, const void *object);
  /// Starts the count of spins afresh.
  void progress() { threads_[current_].yields = 0; }
  /// Lets the next thread in turn run. Nobody is asked, so a spin loop cannot starve the rest.
  void yield();

  void lock(const void *lock, Hold hold);
  bool tryLock(const void *lock, Hold hold);
  void unlock(const void *lock);
  bool holdsSubjectLock() const;
  bool heldByAnother(const void *lock) const;

  /// Sleeps until `notify`. A wait that `mayTimeOut` does so, returning false, when no other thread
  /// can run.
  bool wait(const void *condition, bool mayTimeOut);
  void notify(const void *condition, bool all);

  /// Stands for the dynamic loader's lock.
  static const void *loaderLock();

  /// How many times a thread has slept in `wait` in this case.
  std::size_t sleeps() const { return sleeps_; }
  std::size_t handOffs() const { return handOffs_; }

private:
  struct Thread {
    std::thread real;
    std::atomic<std::uint32_t> baton = 0;
    /// What it is blocked on, if anything.
    const void *wants = nullptr;
    bool sleeping = false, mayTimeOut = false;
    std::size_t sleptAt = 0;
    const void *lastObject = nullptr;
    std::uint32_t repeats = 0, streak = 0, yields = 0;
  };
  struct Held {
    const void *lock;
    unsigned thread;
    Hold hold;
  };

  class FreeTurn;

  void serve(unsigned thread);
  void runFree(unsigned thread);
  void switchTo(unsigned thread);
  void handTo(unsigned thread);
  unsigned chooseNext(Op op);
  void block(const void *object);
  void wake(unsigned thread);

  std::string describeDeadlock() const;

  const bool free_;
  /// Of free threads: how many have yet to reach the start, and whether one is in the harness.
  std::atomic<int> late_ = 0;
  std::atomic<bool> occupied_ = false;

  Host host_;
  std::array<Thread, limits::threads + 1> threads_;
  unsigned current_ = mainThread;
  std::uint64_t unfinished_ = 0, runnable_ = 0;
  const std::function<void(unsigned)> *body_ = nullptr;
  std::vector<Held> held_;
  std::size_t sleeps_ = 0, handOffs_ = 0;
  bool pinned_ = false;
  cpu_set_t affinity_{};
};

} // namespace tenure::executor
