// The scheduler's virtual time, and what it does when no thread has anything to do.
#include "tenure/scheduler/scheduler.h"

#include <utility>

namespace tenure::scheduler {

using namespace std::chrono_literals;

Time Scheduler::readClock() {
  constexpr std::uint32_t readingsInASpin = 16;
  Thread &self = threads_[current_];
  self.repeats_ = std::exchange(self.lastObject_, &now_) == &now_ ? self.repeats_ + 1 : 0;
  if (self.repeats_ >= readingsInASpin)
    yield(SpinCertainty::Likely);
  return now_ += 1us;
}

const Scheduler::Thread *Scheduler::firstTimer() const {
  const auto first = std::ranges::min_element(blocked_, {}, &Thread::deadline_);
  return first == blocked_.end() || (*first)->deadline_ == never ? nullptr : *first;
}

void Scheduler::advanceTo(Time time) {
  now_ = std::max(now_, time);
  const std::size_t before = blocked_.size();
  for (std::size_t i = before; i-- > 0;)
    if (Thread &thread = *blocked_[i]; thread.deadline_ <= now_) {
      thread.timedOut_ = true;
      wake(thread);
    }
  countIdleRounds(before - blocked_.size());
}

void Scheduler::countIdleRounds(std::uint64_t rounds) {
  progress_->idleRounds += rounds;
  if (progress_->idleRounds > options_.mostIdleRounds)
    fail(StopReason::Hang, options_.describe(current_) + " spins for ever");
}

/// No thread can run.
void Scheduler::idle() {
  if (const Thread *timer = firstTimer()) {
    for (Thread *thread : blocked_)
      thread->endedEarly_ = {};
    return advanceTo(timer->deadline_);
  }
  if (!options_.awaitOutside || !options_.awaitOutside())
    fail(StopReason::Deadlock, describeDeadlock());
  while (!blocked_.empty())
    wake(*blocked_.back());
}

/// Every thread that can run has spun once. The less sure it is that they only wait, the less time
/// passes, so that a long timeout does not end under a thread that is at work.
void Scheduler::endRound(SpinCertainty spin) {
  // Seeing that a spin is certain takes about as long as this many rounds of another kind.
  constexpr std::uint64_t certainRounds = 2000;
  for (const ThreadId id : runnable_)
    threads_[id].spun_ = false;
  const Thread *timer = firstTimer();
  Time until = now_ + (spin == SpinCertainty::Possible ? 10us : 200us);
  if (timer == nullptr) {
    countIdleRounds(spin == SpinCertainty::Certain ? certainRounds : 1);
  } else if (timer->mayEndEarly_ || (spin == SpinCertainty::Certain && runnable_.size() == 1)) {
    threads_[timer->id].endedEarly_ += timer->deadline_ - timer->began_;
    until = timer->deadline_;
  }
  advanceTo(until);
}

ThreadId Scheduler::chooseTimeout(Point point) {
  answers_ = {noThread};
  for (const Thread *thread : blocked_)
    if (thread->mayEndEarly_)
      answers_.push_back(thread->id);
  const ThreadId early = strategy().choose({Topic::Timeout, point, current_, answers_, noThread});
  if (early == noThread)
    return early;
  Thread &thread = threads_[early];
  thread.endedEarly_ += thread.deadline_ - thread.began_;
  thread.timedOut_ = true;
  now_ = std::max(now_, thread.deadline_);
  wake(thread);
  return early;
}

} // namespace tenure::scheduler
