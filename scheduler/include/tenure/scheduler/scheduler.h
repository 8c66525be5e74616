// Runs real threads one at a time.
//
// The running thread holds a baton, and every other sleeps in the kernel until it is given it. The
// running thread calls `point` before each operation that another thread could notice, and there a
// strategy may give the baton away. Instead of blocking in the kernel, a thread calls `wait`, and
// cannot be chosen until it is notified or its time has come. So the order of everything is a
// function of the strategy's answers.
//
// Time is virtual. It passes when no thread can run, when all that can are spinning, or when the
// strategy ends a short wait early.
#pragma once

#include "tenure/scheduler/happens_before.h"

#include <atomic>
#include <chrono>
#include <deque>
#include <functional>
#include <sched.h>
#include <string>
#include <vector>

namespace tenure::scheduler {

/// Since the case began.
using Time = std::chrono::nanoseconds;
inline constexpr Time never = Time::max();

/// Why a case cannot go on.
enum class StopReason : std::uint8_t {
  Deadlock,
  Hang,
  BadUnlock,
  UseAfterFree,
  DoubleFree,
  DataRace,
  Leak
};

/// What a thread waits for.
enum class Wait : std::uint8_t {
  Lock,
  Notification,
  /// The end of the thread that is the object.
  Thread,
  /// The end of a group of threads that it has started.
  Group,
  Deadline,
  /// Something outside the scheduler, so that it has to try again at its deadline.
  Outside,
};

/// How sure it is that a thread does nothing but wait for another.
enum class SpinCertainty : std::uint8_t {
  /// It does the same thing over and over, which may be work.
  Possible,
  /// It yields, or watches the clock.
  Likely,
  /// It is in a loop that changes nothing.
  Certain,
};

/// How a case is getting on. Another process may watch it.
struct CaseProgress {
  /// Changes whenever the scheduler is entered.
  std::atomic<std::uint64_t> beats = 0;
  /// The kernel's id of the thread that has the baton.
  std::atomic<pid_t> running = 0;
  std::uint64_t handOffs = 0, notificationWaits = 0, idleRounds = 0;
};

/// Keeps the caller, and the threads and processes that it starts, on the core where it is now.
/// Passing the baton is ten times as fast within one core.
class CorePin {
public:
  CorePin();
  CorePin(const CorePin &) = delete;
  CorePin &operator=(const CorePin &) = delete;
  ~CorePin() { sched_setaffinity(0, sizeof before_, &before_); }

private:
  cpu_set_t before_{};
};

class Scheduler {
public:
  struct Options {
    Strategy *strategy = nullptr;
    /// Must not return.
    std::function<void(StopReason, const std::string &message)> fail;
    /// A thread's name in such a message.
    std::function<std::string(ThreadId)> describe;
    /// If set, it is asked before a deadlock is reported whether something outside the scheduler
    /// may have ended a wait. If so, all waits end spuriously.
    std::function<bool()> awaitOutside;
    /// Waits that add up to no more than this may end while another thread could still run.
    Time shortWait{};
    /// Whether the strategy says which waiter a notification wakes. If not, it is the longest.
    bool anyWaiter = false;
    /// A hang is when all threads spin, or wake by the clock alone, so often with no
    /// `madeProgress`.
    std::uint64_t mostIdleRounds = 20'000;
    /// Where to keep it, if not in the scheduler.
    CaseProgress *progress = nullptr;
  };

  class Thread {
  public:
    explicit Thread(ThreadId id) : id(id) {}
    bool isAlive() const { return alive_; }

    const ThreadId id;
    /// While it does not have the baton, its registers and all of its frames are above this
    /// address.
    const void *parkedAt = nullptr;

  private:
    friend Scheduler;
    std::atomic<std::uint32_t> baton_ = 0;
    pid_t kernelId_ = 0;
    bool alive_ = false, timedOut_ = false, mayEndEarly_ = false, spun_ = false;
    Wait reason_{};
    const void *object_ = nullptr, *lastObject_ = nullptr;
    /// If set, the wait ends when the word at `object_` is no longer `expected_`.
    bool watches_ = false;
    std::uint32_t expected_ = 0, repeats_ = 0, streak_ = 0;
    /// The number of the hand-off that last gave it a turn, or of the one before its start.
    std::uint64_t lastTurn_ = 0;
    Time began_{}, deadline_ = never, endedEarly_{};
  };

  /// Begins a case, in which the caller is `mainThread`.
  void begin(Options options);
  Strategy &strategy() const { return *options_.strategy; }
  /// Threads that start and are joined, and locks, add their own edges to it.
  HappensBefore &order() { return order_; }
  [[noreturn]] void fail(StopReason problem, const std::string &message) const;

  // Threads. One that nobody joins is detached.
  ThreadId current() const { return current_; }
  /// The reference lasts as long as the scheduler.
  Thread &thread(ThreadId id);
  /// Makes `thread` one that can run. It is new, or has ended.
  void spawn(Thread &thread);
  /// The first thing that a real thread does. It returns when `thread` is given the baton.
  void enter(Thread &thread);
  /// The last thing. If `exiting` is given, the next thread first waits for the kernel to clear it.
  void leave(const pid_t *exiting = nullptr);
  /// Returns false if the thread has not ended, after a wait that timed out or was interrupted.
  bool join(const Thread &thread, Time deadline = never);
  std::size_t liveThreads() const { return runnable_.size() + blocked_.size(); }
  /// Has each live thread call `errand` on its own stack, one after another.
  void onEachThread(const std::function<void(ThreadId)> &errand);

  /// Lets `thread` out of `enter` without the baton. While any such thread runs, it must keep the
  /// others out of the scheduler by itself, and say with `runAs` that it is the current one.
  static void release(Thread &thread);
  void runAs(ThreadId thread) { current_ = thread; }

  /// The running thread is about to do something to `object`; another may run first.
  void point(Point point, const void *object);
  /// Lets the next thread in turn run. No strategy is asked, so a spin cannot starve the rest.
  void yield(SpinCertainty spin);
  /// Starts the count of idle rounds afresh.
  void madeProgress() { progress_->idleRounds = 0; }
  const CaseProgress &progress() const { return *progress_; }

  /// Blocks until `object` is notified. Returns false if the deadline came first.
  bool wait(Wait reason, const void *object, Time deadline = never);
  /// Blocks until a word has changed, for a wait whose notification cannot be seen.
  void waitForChange(const std::uint32_t *word, std::uint32_t value);
  /// Wakes up to `most` of those that wait for `object`, and returns how many it woke.
  std::size_t notify(const void *object, std::size_t most = SIZE_MAX);
  /// Ends the wait of `thread`, if it is in one.
  void interrupt(Thread &thread);

  /// The running thread has taken a lock. `name` is given for one of the system's own.
  void acquired(const void *lock, const char *name = nullptr, bool shared = false);
  void released(const void *lock);
  /// Takes a recursive lock of the system's that exists only here.
  void acquire(const void *lock, const char *name);
  /// Tells the strategy that the running thread acts on `object`.
  void touch(const void *object);
  bool holds(const void *lock) const;
  bool heldByAnother(const void *lock) const;
  /// Whether the running thread holds any lock but the system's.
  bool holdsOwnLock() const;

  /// Each reading takes a little time.
  Time readClock();
  Time now() const { return now_; }
  /// The running thread has computed for so long.
  void elapse(Time time) { now_ += time; }

private:
  struct Held {
    const void *lock;
    ThreadId thread;
    const char *name;
    bool shared;
  };

  void beat() const;
  void park(Thread &self);
  void handTo(ThreadId thread);
  void switchTo(ThreadId thread);
  ThreadId chooseNext(Point point);
  void wake(Thread &thread);
  void wakeWatchers();
  std::string describeDeadlock() const;

  // clock.cpp
  const Thread *firstTimer() const;
  void advanceTo(Time time);
  void idle();
  void endRound(SpinCertainty spin);
  void countIdleRounds(std::uint64_t rounds);
  ThreadId chooseTimeout(Point point);

  Options options_;
  HappensBefore order_;
  std::deque<Thread> threads_;
  ThreadId current_ = mainThread;
  /// Those that can run, by number, and those that cannot, longest waiting first.
  std::vector<ThreadId> runnable_;
  std::vector<Thread *> blocked_;
  /// How many of the blocked ones may end their wait early, or watch a word.
  std::size_t shortWaits_ = 0, watchers_ = 0;
  std::vector<Held> held_;
  std::vector<unsigned> answers_;
  Time now_{};
  CaseProgress ownProgress_, *progress_ = &ownProgress_;
  const pid_t *exiting_ = nullptr;
  const std::function<void(ThreadId)> *errand_ = nullptr;
};

} // namespace tenure::scheduler
