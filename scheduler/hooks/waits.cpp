// Condition variables, semaphores, barriers, futexes and sleeps.
#include "hook.h"

#include <linux/futex.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::scheduler {
namespace {

/// Returns false if the deadline came first.
bool awaitNotification(const void *object, Time deadline, bool mayBeSpurious) {
  mayBeSpurious = mayBeSpurious && hooks.wholeProgram && On::subject();
  return withScheduler([&](Scheduler &scheduler) {
    if (!mayBeSpurious ||
        scheduler.strategy().choose({Topic::Spurious, {PointKind::Wait}, scheduler.current()}) == 0)
      return scheduler.wait(Wait::Notification, object, deadline);
    scheduler.point({PointKind::Unlock}, object);
    return true;
  });
}

std::size_t wake(const void *object, std::size_t most) {
  return withScheduler([&](Scheduler &scheduler) { return scheduler.notify(object, most); });
}

int failWith(int error) {
  errno = error;
  return -1;
}

clockid_t clockOf(const pthread_cond_t *condition) {
  return (condition->__data.__wrefs & 2) != 0 ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

int waitForSemaphore(sem_t *semaphore, Time deadline) {
  for (pointBefore(PointKind::Wait, semaphore); TENURE_REAL(sem_trywait)(semaphore) != 0;) {
    pthread_testcancel();
    if (!awaitNotification(semaphore, deadline, false))
      return failWith(ETIMEDOUT);
    withScheduler([&](Scheduler &) { checkNotFreed(PointKind::Wait, semaphore); });
  }
  takeOver(semaphore);
  return 0;
}

int tryToTake(sem_t *semaphore) {
  pointBefore(PointKind::Wait, semaphore);
  const int result = TENURE_REAL(sem_trywait)(semaphore);
  if (result == 0)
    takeOver(semaphore);
  return result;
}

int postSemaphore(sem_t *semaphore) {
  pointBefore(PointKind::Notify, semaphore);
  handOver(semaphore);
  wake(semaphore, SIZE_MAX);
  const int result = TENURE_REAL(sem_post)(semaphore);
  pointAfter(semaphore);
  return result;
}

int waitAtBarrier(pthread_barrier_t *barrier) {
  /// The first five words are glibc's. `round` takes spare room, and may start at any value.
  struct [[gnu::may_alias]] State {
    unsigned arrived, unused, count, alsoUnused[2], round;
  } &state = *reinterpret_cast<State *>(barrier);
  pointBefore(PointKind::Wait, barrier);
  // A thread may reach the next round before another has left this one, but not the one after.
  const unsigned round = state.round;
  const void *token = &state.alsoUnused[round % 2];
  handOver(token);
  if (++state.arrived < state.count) {
    while (state.round == round)
      awaitNotification(barrier, never, false);
    takeOver(token);
    return 0;
  }
  takeOver(token);
  state.arrived = 0;
  ++state.round;
  wake(barrier, SIZE_MAX);
  pointAfter(barrier);
  return PTHREAD_BARRIER_SERIAL_THREAD;
}

long waitAtFutex(const std::uint32_t *word, std::uint32_t value, Time deadline) {
  pointBefore(PointKind::Wait, word);
  if (*word != value)
    return failWith(EAGAIN);
  return awaitNotification(word, deadline, true) ? 0 : failWith(ETIMEDOUT);
}

long wakeAtFutex(const std::uint32_t *word, std::uint32_t most) {
  // A program's waiter may see the word change unnoticed, and free it, before it is woken.
  (hooks.wholeProgram ? pointAt : pointBefore)(PointKind::Notify, word);
  const std::size_t woken = wake(word, most);
  pointAfter(word);
  return static_cast<long>(woken);
}

} // namespace

int waitForCondition(pthread_cond_t *condition, pthread_mutex_t *mutex, Time deadline) {
  pointBefore(PointKind::Wait, condition);
  pthread_testcancel();
  if (const int error = unlockMutex(mutex))
    return error;
  const bool notified = awaitNotification(condition, deadline, true);
  withScheduler([&](Scheduler &) { checkNotFreed(PointKind::Lock, mutex); });
  const int error = lockMutex(mutex, never);
  pthread_testcancel();
  return error != 0 || notified ? error : ETIMEDOUT;
}

int notifyCondition(pthread_cond_t *condition, std::size_t most) {
  pointBefore(PointKind::Notify, condition);
  wake(condition, most);
  // For a waiter that the scheduler does not know of.
  const int result = TENURE_REAL(pthread_cond_broadcast)(condition);
  pointAfter(condition);
  return result;
}

int sleepUntil(Time deadline) {
  pthread_testcancel();
  withScheduler([&](Scheduler &scheduler) {
    if (!hooks.wholeProgram || deadline <= scheduler.now())
      scheduler.yield(SpinCertainty::Likely);
    else
      scheduler.wait(Wait::Deadline, nullptr, deadline);
  });
  pthread_testcancel();
  return 0;
}

/// Futures, latches, semaphores, atomic waits and the guards of statics make their futex calls so.
TENURE_DEFINE_HOOK(long, syscall,
                   (long number, const std::uint32_t *word, long operation, long third,
                    const timespec *time, long fifth, long sixth)) {
  const auto value = static_cast<std::uint32_t>(third);
  const clockid_t clock =
      (operation & FUTEX_CLOCK_REALTIME) != 0 ? CLOCK_REALTIME : CLOCK_MONOTONIC;
  const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
  if (number == SYS_futex && On::scheduled()) {
    if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET)
      return waitAtFutex(word, value,
                         command == FUTEX_WAIT ? deadlineAfter(time) : deadlineAt(clock, time));
    if (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) {
      TENURE_REAL(syscall)(number, word, operation, third, time, fifth, sixth);
      return wakeAtFutex(word, value);
    }
  }
  return TENURE_REAL(syscall)(number, word, operation, third, time, fifth, sixth);
}

TENURE_DEFINE_HOOK(int, sem_post, (sem_t * semaphore)) {
  if (On::scheduled())
    return postSemaphore(semaphore);
  std::atomic_ref(hooks.postedOutside) = true;
  return TENURE_REAL(sem_post)(semaphore);
}

// clang-format off
TENURE_HOOK(int, pthread_cond_wait, (pthread_cond_t *condition, pthread_mutex_t *mutex), (condition, mutex),
  waitForCondition(condition, mutex, never))
TENURE_HOOK(int, pthread_cond_timedwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, const timespec *until),
  (condition, mutex, until), waitForCondition(condition, mutex, deadlineAt(clockOf(condition), until)))
TENURE_HOOK(int, pthread_cond_clockwait, (pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock, const timespec *until),
  (condition, mutex, clock, until), waitForCondition(condition, mutex, deadlineAt(clock, until)))
TENURE_HOOK(int, pthread_cond_signal, (pthread_cond_t *condition), (condition), notifyCondition(condition, 1))
TENURE_HOOK(int, pthread_cond_broadcast, (pthread_cond_t *condition), (condition), notifyCondition(condition, SIZE_MAX))

TENURE_HOOK(int, sem_wait, (sem_t *semaphore), (semaphore), waitForSemaphore(semaphore, never))
TENURE_HOOK(int, sem_timedwait, (sem_t *semaphore, const timespec *until), (semaphore, until),
  waitForSemaphore(semaphore, deadlineAt(CLOCK_REALTIME, until)))
TENURE_HOOK(int, sem_clockwait, (sem_t *semaphore, clockid_t clock, const timespec *until), (semaphore, clock, until),
  waitForSemaphore(semaphore, deadlineAt(clock, until)))
TENURE_HOOK(int, sem_trywait, (sem_t *semaphore), (semaphore), tryToTake(semaphore))
TENURE_HOOK(int, pthread_barrier_wait, (pthread_barrier_t *barrier), (barrier), waitAtBarrier(barrier))

TENURE_HOOK(int, sched_yield, (), (), withScheduler([](Scheduler &scheduler) { scheduler.yield(SpinCertainty::Likely); }), 0)
TENURE_HOOK(int, nanosleep, (const timespec *duration, timespec *left), (duration, left), sleepUntil(deadlineAfter(duration)))
// clang-format on

} // namespace tenure::scheduler
