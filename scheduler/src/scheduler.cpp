#include "tenure/scheduler/scheduler.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <utility>

namespace tenure::scheduler {
namespace {

/// A thread is taken to spin after this many points in a row on one object, or on any.
constexpr std::uint32_t spinOnOne = 16;
constexpr std::uint32_t spinOnAny = 2000;

void give(std::atomic<std::uint32_t> &baton) {
  baton.store(1, std::memory_order_release);
  syscall(SYS_futex, &baton, FUTEX_WAKE_PRIVATE, 1);
}

void take(std::atomic<std::uint32_t> &baton) {
  while (baton.exchange(0, std::memory_order_acquire) == 0)
    syscall(SYS_futex, &baton, FUTEX_WAIT_PRIVATE, 0, nullptr);
}

/// A thread that has left still gives its memory back to the C library, which must not overlap with
/// another's allocations. It might want a lock of that library's, so this does not wait for ever.
void awaitExit(const pid_t *kernelId) {
  constexpr timespec patience{1, 0};
  while (const pid_t id = __atomic_load_n(kernelId, __ATOMIC_ACQUIRE))
    if (syscall(SYS_futex, kernelId, FUTEX_WAIT, id, &patience) != 0 && errno == ETIMEDOUT)
      return;
}

} // namespace

CorePin::CorePin() {
  cpu_set_t here{};
  CPU_SET(static_cast<unsigned>(sched_getcpu()), &here);
  if (sched_getaffinity(0, sizeof before_, &before_) == 0)
    sched_setaffinity(0, sizeof here, &here);
}

void Scheduler::begin(Options options) {
  options_ = std::move(options);
  current_ = mainThread;
  runnable_.clear();
  held_.clear();
  now_ = {};
  order_.begin();
  spawn(thread(mainThread));
  progress_ = options_.progress != nullptr ? options_.progress : &ownProgress_;
  progress_->handOffs = progress_->notificationWaits = progress_->idleRounds = 0;
  progress_->running = threads_[mainThread].kernelId_ = gettid();
}

void Scheduler::fail(StopReason problem, const std::string &message) const {
  options_.fail(problem, message);
  std::abort();
}

void Scheduler::beat() const {
  progress_->beats.store(progress_->beats.load(std::memory_order_relaxed) + 1,
                         std::memory_order_relaxed);
}

Scheduler::Thread &Scheduler::thread(ThreadId id) {
  while (threads_.size() <= id)
    threads_.emplace_back(static_cast<ThreadId>(threads_.size()));
  return threads_[id];
}

void Scheduler::spawn(Thread &thread) {
  if (thread.id != mainThread)
    order_.spawn(current_, thread.id);
  thread.alive_ = true;
  thread.spun_ = false;
  thread.lastTurn_ = thread.id != mainThread ? std::uint64_t{progress_->handOffs} : 0;
  thread.repeats_ = thread.streak_ = 0;
  runnable_.insert(std::ranges::lower_bound(runnable_, thread.id), thread.id);
}

void Scheduler::enter(Thread &thread) {
  if (thread.kernelId_ == 0)
    thread.kernelId_ = gettid();
  park(thread);
}

void Scheduler::leave(const pid_t *exiting) {
  Thread &self = threads_[current_];
  self.alive_ = false;
  std::erase(runnable_, current_);
  notify(&self);
  for (const Held &held : held_) // A robust mutex passes on when its owner ends.
    if (held.thread == current_)
      notify(held.lock);
  const ThreadId next = chooseNext({PointKind::End});
  exiting_ = exiting;
  handTo(next);
}

bool Scheduler::join(const Thread &thread, Time deadline) {
  if (thread.alive_)
    wait(Wait::Thread, &thread, deadline);
  if (!thread.alive_)
    order_.join(current_, thread.id);
  return !thread.alive_;
}

void Scheduler::release(Thread &thread) { give(thread.baton_); }

void Scheduler::onEachThread(const std::function<void(ThreadId)> &errand) {
  errand_ = &errand;
  for (Thread &thread : threads_)
    if (thread.alive_ && thread.id == current_) {
      errand(thread.id);
    } else if (thread.alive_) {
      give(thread.baton_);
      take(threads_[current_].baton_);
    }
  errand_ = nullptr;
}

void Scheduler::park(Thread &self) {
  for (take(self.baton_); errand_ != nullptr; take(self.baton_)) {
    (*errand_)(self.id);
    give(threads_[current_].baton_);
  }
  if (exiting_ != nullptr)
    awaitExit(std::exchange(exiting_, nullptr));
  progress_->running.store(self.kernelId_, std::memory_order_relaxed);
  beat();
}

void Scheduler::handTo(ThreadId thread) {
  order_.catchUp(current_);
  current_ = thread;
  threads_[thread].lastTurn_ = ++progress_->handOffs;
  give(threads_[thread].baton_);
}

void Scheduler::switchTo(ThreadId thread) {
  if (thread == current_)
    return;
  Thread &self = threads_[current_];
  self.streak_ = 0;
  __builtin_unwind_init(); // Saves the registers that a caller may keep pointers in.
  self.parkedAt = __builtin_stack_address();
  handTo(thread);
  park(self);
}

ThreadId Scheduler::chooseNext(Point point) {
  wakeWatchers();
  while (runnable_.empty())
    idle();
  if (const ThreadId early = shortWaits_ != 0 ? chooseTimeout(point) : noThread; early != noThread)
    return early;
  if (runnable_.size() == 1)
    return runnable_.front();
  const ThreadId usual =
      std::ranges::binary_search(runnable_, current_) ? current_ : runnable_.front();
  return strategy().choose(
      {Topic::Switch, point, current_, runnable_, usual, caller.context ^ caller.site,
       caller.writes, !point.is(PointKind::Access) && (caller.unseen != 0 || caller.site == 0)});
}

void Scheduler::point(Point point, const void *object) {
  beat();
  Thread &self = threads_[current_];
  if (point.is(PointKind::Access)) { // `Memory` sees for itself when a thread spins on these.
    switchTo(chooseNext(point));
    return touch(object);
  }
  // Calls and allocations do work, even when they repeat.
  const bool repeats = !point.is(PointKind::Call, PointKind::Tool, PointKind::New, PointKind::Free,
                                 PointKind::Load) &&
                       std::exchange(self.lastObject_, object) == object;
  self.repeats_ = repeats ? self.repeats_ + 1 : 0;
  if (self.repeats_ >= spinOnOne || ++self.streak_ >= spinOnAny)
    yield(SpinCertainty::Possible);
  else if (liveThreads() > 1)
    switchTo(chooseNext(point));
  touch(object);
}

void Scheduler::touch(const void *object) {
  if (liveThreads() > 1)
    strategy().touches(current_, object);
}

void Scheduler::yield(SpinCertainty spin) {
  beat();
  Thread &self = threads_[current_];
  self.repeats_ = self.streak_ = 0;
  self.spun_ = true;
  wakeWatchers();
  if (std::ranges::all_of(runnable_, [&](ThreadId id) { return threads_[id].spun_; }))
    endRound(spin);
  if (runnable_.size() == 1)
    return;
  strategy().yields(current_);
  // Not the next by number, which would starve the old threads while new ones keep starting.
  switchTo(*std::ranges::min_element(runnable_, {}, [&](ThreadId id) {
    return std::pair(id == current_, threads_[id].lastTurn_);
  }));
}

bool Scheduler::wait(Wait reason, const void *object, Time deadline) {
  beat();
  if (deadline <= now_)
    return false;
  touch(object);
  Thread &self = threads_[current_];
  self.reason_ = reason;
  self.object_ = object;
  self.began_ = now_;
  self.deadline_ = deadline;
  self.timedOut_ = self.spun_ = false;
  self.mayEndEarly_ =
      reason != Wait::Outside && deadline - now_ <= options_.shortWait - self.endedEarly_;
  shortWaits_ += self.mayEndEarly_ ? 1 : 0;
  progress_->notificationWaits += reason == Wait::Notification ? 1 : 0;
  std::erase(runnable_, current_);
  blocked_.push_back(&self);
  switchTo(chooseNext({reason == Wait::Group ? PointKind::Start : PointKind::Block}));
  return !self.timedOut_;
}

void Scheduler::waitForChange(const std::uint32_t *word, std::uint32_t value) {
  Thread &self = threads_[current_];
  self.watches_ = true;
  self.expected_ = value;
  ++watchers_;
  wait(Wait::Lock, word);
}

void Scheduler::wakeWatchers() {
  for (std::size_t i = watchers_ != 0 ? blocked_.size() : 0; i-- > 0;)
    if (Thread &thread = *blocked_[i];
        thread.watches_ &&
        *static_cast<const volatile std::uint32_t *>(thread.object_) != thread.expected_)
      wake(thread);
}

void Scheduler::wake(Thread &thread) {
  shortWaits_ -= std::exchange(thread.mayEndEarly_, false) ? 1U : 0U;
  watchers_ -= std::exchange(thread.watches_, false) ? 1U : 0U;
  std::erase(blocked_, &thread);
  runnable_.insert(std::ranges::lower_bound(runnable_, thread.id), thread.id);
}

void Scheduler::interrupt(Thread &thread) {
  if (std::ranges::count(blocked_, &thread) != 0)
    wake(thread);
}

std::size_t Scheduler::notify(const void *object, std::size_t most) {
  touch(object);
  answers_.clear();
  for (const Thread *thread : blocked_)
    if (thread->object_ == object)
      answers_.push_back(thread->id);
  const std::size_t woken = std::min(most, answers_.size());
  for (std::size_t left = woken; left != 0; --left) {
    ThreadId waiter = answers_.front();
    if (options_.anyWaiter && left < answers_.size())
      waiter = strategy().choose({Topic::Waiter, {PointKind::Notify}, current_, answers_, waiter});
    std::erase(answers_, waiter);
    wake(threads_[waiter]);
  }
  return woken;
}

void Scheduler::acquired(const void *lock, const char *name, bool shared) {
  held_.push_back({lock, current_, name, shared});
  order_.acquire(current_, lock, shared);
}

void Scheduler::acquire(const void *lock, const char *name) {
  for (touch(lock); heldByAnother(lock); touch(lock))
    wait(Wait::Lock, lock);
  acquired(lock, name);
}

void Scheduler::released(const void *lock) {
  const auto mine = std::ranges::find_if(
      held_, [&](const Held &held) { return held.lock == lock && held.thread == current_; });
  if (mine == held_.end())
    fail(StopReason::BadUnlock,
         options_.describe(current_) + " releases a lock that it does not hold");
  order_.release(current_, lock, mine->shared);
  held_.erase(mine);
  notify(lock);
}

bool Scheduler::holds(const void *lock) const {
  return std::ranges::any_of(
      held_, [&](const Held &held) { return held.lock == lock && held.thread == current_; });
}

bool Scheduler::heldByAnother(const void *lock) const {
  return std::ranges::any_of(
      held_, [&](const Held &held) { return held.lock == lock && held.thread != current_; });
}

bool Scheduler::holdsOwnLock() const {
  return std::ranges::any_of(
      held_, [&](const Held &held) { return held.thread == current_ && held.name == nullptr; });
}

std::string Scheduler::describeDeadlock() const {
  const auto nameOf = [&](const void *lock) -> std::string {
    const auto held = std::ranges::find(held_, lock, &Held::lock);
    if (held == held_.end())
      return "a lock inside a library";
    return held->name != nullptr ? held->name : "lock#" + std::to_string(held - held_.begin() + 1);
  };
  std::string text = "no thread can go on";
  for (const Thread &thread : threads_) {
    if (!thread.alive_ || thread.reason_ == Wait::Group)
      continue;
    text += "; " + options_.describe(thread.id);
    for (const Held &held : held_)
      if (held.thread == thread.id)
        text += " holds " + nameOf(held.lock) + " and";
    if (thread.reason_ == Wait::Thread)
      text += " joins " + options_.describe(static_cast<const Thread *>(thread.object_)->id);
    else if (thread.reason_ == Wait::Lock)
      text += " wants " + nameOf(thread.object_);
    else
      text += " waits to be notified";
  }
  return text;
}

} // namespace tenure::scheduler
