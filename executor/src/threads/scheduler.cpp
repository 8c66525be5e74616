#include "threads/scheduler.h"

#include "threads/side.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::executor {
namespace {

/// A thread is taken to spin after this many points in a row on one object, or on any.
constexpr std::uint32_t spinOnOne = 16;
constexpr std::uint32_t spinOnAny = 2000;
constexpr std::uint32_t yieldsBeforeHang = 20'000;

constexpr std::uint64_t bit(unsigned thread) { return thread < 64 ? 1ULL << thread : 0; }
unsigned lowest(std::uint64_t threads) { return static_cast<unsigned>(std::countr_zero(threads)); }

// A raw futex: TSan knows nothing of it, so passing the baton orders nothing.
void give(std::atomic<std::uint32_t> &baton) {
  baton.store(1, std::memory_order_release);
  syscall(SYS_futex, &baton, FUTEX_WAKE_PRIVATE, 1);
}

void take(std::atomic<std::uint32_t> &baton) {
  while (baton.exchange(0, std::memory_order_acquire) == 0)
    syscall(SYS_futex, &baton, FUTEX_WAIT_PRIVATE, 0, nullptr);
}

} // namespace

/// It spins, because a thread that slept would wake long after the others had finished.
class Scheduler::FreeTurn final : public Turn {
public:
  FreeTurn(Scheduler &scheduler, unsigned thread) : scheduler_(scheduler), thread_(thread) {}

  void take() override {
    while (scheduler_.occupied_.exchange(true, std::memory_order_acquire))
      sched_yield();
    scheduler_.current_ = thread_;
  }
  void give() override { scheduler_.occupied_.store(false, std::memory_order_release); }

private:
  Scheduler &scheduler_;
  unsigned thread_;
};

const void *Scheduler::loaderLock() {
  static const char lock = 0;
  return &lock;
}

Scheduler::~Scheduler() {
  body_ = nullptr;
  for (Thread &thread : threads_)
    if (thread.real.joinable()) {
      give(thread.baton);
      thread.real.join();
    }
  if (pinned_)
    sched_setaffinity(0, sizeof affinity_, &affinity_);
}

void Scheduler::begin(Host host) {
  host_ = std::move(host);
  held_.clear();
  sleeps_ = handOffs_ = 0;
}

void Scheduler::serve(unsigned thread) {
  const On harness(Side::Harness);
  for (take(threads_[thread].baton); body_ != nullptr; take(threads_[thread].baton)) {
    takeOver(&threads_[mainThread]);
    if (free_) {
      runFree(thread);
      continue;
    }
    (*body_)(thread);
    handOver(&threads_[thread]);
    unfinished_ &= ~bit(thread);
    runnable_ &= ~bit(thread);
    handTo(unfinished_ == 0 ? mainThread : chooseNext(Op::End));
  }
}

void Scheduler::runFree(unsigned thread) {
  FreeTurn turn(*this, thread);
  for (--late_; late_ != 0;)
    sched_yield();
  turn.take();
  On::turn = &turn;
  (*body_)(thread);
  On::turn = nullptr;
  handOver(&threads_[thread]);
  runnable_ = unfinished_ &= ~bit(thread);
  const bool last = unfinished_ == 0;
  turn.give();
  if (last)
    handTo(mainThread);
}

void Scheduler::runBlock(std::uint64_t threads, const std::function<void(unsigned)> &body) {
  // Passing the baton is ten times as fast within one core. New threads inherit the setting.
  if (!free_ && !pinned_ && sched_getaffinity(0, sizeof affinity_, &affinity_) == 0) {
    cpu_set_t here{};
    CPU_SET(static_cast<unsigned>(sched_getcpu()), &here);
    pinned_ = sched_setaffinity(0, sizeof here, &here) == 0;
  }
  for (std::uint64_t rest = threads; rest != 0; rest &= rest - 1) {
    Thread &thread = threads_[lowest(rest)];
    if (!thread.real.joinable()) {
      const On shown(Side::Neither);
      thread.real = std::thread(&Scheduler::serve, this, lowest(rest));
    }
    thread.repeats = thread.streak = 0;
  }
  body_ = &body;
  unfinished_ = runnable_ = threads;
  handOver(&threads_[mainThread]);
  if (free_) {
    late_ = std::popcount(threads);
    for (std::uint64_t rest = threads; rest != 0; rest &= rest - 1)
      give(threads_[lowest(rest)].baton);
    take(threads_[mainThread].baton);
  } else {
    switchTo(chooseNext(Op::Start));
  }
  for (std::uint64_t rest = threads; rest != 0; rest &= rest - 1)
    takeOver(&threads_[lowest(rest)]);
}

void Scheduler::handTo(unsigned thread) {
  current_ = thread;
  ++handOffs_;
  give(threads_[thread].baton);
}

void Scheduler::switchTo(unsigned thread) {
  if (thread == current_)
    return;
  Thread &self = threads_[current_];
  self.streak = 0;
  handTo(thread);
  take(self.baton);
}

unsigned Scheduler::chooseNext(Op op) {
  for (std::uint64_t rest = unfinished_; runnable_ == 0 && rest != 0; rest &= rest - 1)
    if (threads_[lowest(rest)].mayTimeOut)
      wake(lowest(rest));
  if (runnable_ == 0)
    host_.stuck({model::Rule::Deadlock, describeDeadlock(), {}});
  const unsigned usual = (runnable_ & bit(current_)) != 0 ? current_ : lowest(runnable_);
  if (std::has_single_bit(runnable_))
    return usual;
  return host_.strategy->choose({Topic::Switch, op, runnable_, usual});
}

void Scheduler::point(Op op, const void *object) {
  if (free_ && inBlock())
    return;
  Thread &self = threads_[current_];
  self.repeats =
      op <= Op::Tool || std::exchange(self.lastObject, object) != object ? 0 : self.repeats + 1;
  if (self.repeats >= spinOnOne || ++self.streak >= spinOnAny)
    yield();
  else if (inBlock())
    switchTo(chooseNext(op));
  if (inBlock())
    host_.strategy->touches(current_, object);
}

void Scheduler::yield() {
  Thread &self = threads_[current_];
  self.repeats = self.streak = 0;
  if (++self.yields > yieldsBeforeHang)
    host_.stuck({model::Rule::Hang, host_.describe(current_) + " spins for ever", {}});
  const std::uint64_t others = inBlock() ? runnable_ & ~bit(current_) : 0;
  if (others == 0)
    return;
  const std::uint64_t later = others & ~(bit(current_) - 1);
  host_.strategy->yields(current_);
  switchTo(lowest(later != 0 ? later : others));
}

void Scheduler::block(const void *object) {
  threads_[current_].wants = object;
  runnable_ &= ~bit(current_);
  switchTo(chooseNext(Op::Block));
}

void Scheduler::wake(unsigned thread) {
  threads_[thread].wants = nullptr;
  threads_[thread].mayTimeOut = false;
  runnable_ |= bit(thread);
}

bool Scheduler::tryLock(const void *lock, Hold hold) {
  if (inBlock())
    host_.strategy->touches(current_, lock);
  const auto excludes = [&](const Held &held) {
    const bool again = held.thread == current_ && (hold == Hold::Recursive || hold == Hold::System);
    return held.lock == lock && !again && (hold != Hold::Shared || held.hold != Hold::Shared);
  };
  if (std::ranges::any_of(held_, excludes))
    return false;
  held_.push_back({lock, current_, hold});
  return true;
}

void Scheduler::lock(const void *lock, Hold hold) {
  while (free_ && heldByAnother(lock)) {
    const On away(Side::Driver);
    sched_yield();
  }
  while (!tryLock(lock, hold))
    block(lock);
}

void Scheduler::unlock(const void *lock) {
  const auto mine = std::ranges::find_if(
      held_, [&](const Held &held) { return held.lock == lock && held.thread == current_; });
  if (mine == held_.end())
    host_.stuck({model::Rule::Crash,
                 host_.describe(current_) + " releases a lock that it does not hold",
                 {}});
  held_.erase(mine);
  if (inBlock())
    host_.strategy->touches(current_, lock);
  for (std::uint64_t rest = unfinished_ & ~runnable_; rest != 0; rest &= rest - 1)
    if (threads_[lowest(rest)].wants == lock)
      wake(lowest(rest));
}

bool Scheduler::holdsSubjectLock() const {
  return std::ranges::any_of(held_, [&](const Held &held) {
    return held.thread == current_ && held.hold != Hold::System;
  });
}

bool Scheduler::heldByAnother(const void *lock) const {
  return std::ranges::any_of(
      held_, [&](const Held &held) { return held.lock == lock && held.thread != current_; });
}

bool Scheduler::wait(const void *condition, bool mayTimeOut) {
  if (!inBlock() && mayTimeOut) {
    yield();
    return false;
  }
  Thread &self = threads_[current_];
  self.sleeping = true;
  self.mayTimeOut = mayTimeOut;
  self.sleptAt = ++sleeps_;
  block(condition);
  if (!std::exchange(self.sleeping, false))
    return true;
  yield();
  return false;
}

void Scheduler::notify(const void *condition, bool all) {
  do {
    unsigned first = mainThread;
    for (std::uint64_t rest = unfinished_ & ~runnable_; rest != 0; rest &= rest - 1)
      if (const Thread &thread = threads_[lowest(rest)];
          thread.wants == condition &&
          (first == mainThread || thread.sleptAt < threads_[first].sleptAt))
        first = lowest(rest);
    if (first == mainThread)
      return;
    threads_[first].sleeping = false;
    wake(first);
  } while (all);
}

std::string Scheduler::describeDeadlock() const {
  const auto nameOf = [&](const void *lock) {
    const auto position = std::ranges::find(held_, lock, &Held::lock) - held_.begin();
    return lock == loaderLock() ? "the loader's lock" : fmt::format("lock#{}", position + 1);
  };
  std::string text = "no thread can go on";
  for (unsigned index = 0; index <= mainThread; ++index) {
    if (inBlock() ? (unfinished_ & bit(index)) == 0 : index != mainThread)
      continue;
    text += "; " + host_.describe(index);
    for (const Held &held : held_)
      if (held.thread == index)
        text += fmt::format(" holds {} and", nameOf(held.lock));
    const Thread &thread = threads_[index];
    text += thread.sleeping ? " waits to be notified" : " wants " + nameOf(thread.wants);
  }
  return text;
}

} // namespace tenure::executor
