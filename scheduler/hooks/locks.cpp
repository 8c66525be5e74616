// Locks. The real one says whether it is free, so every kind keeps its own rules.
// But it is only ever tried: a thread that finds it taken waits in the scheduler.
#include "hook.h"

#include <memory>

namespace tenure::scheduler {
namespace {

/// `attempt` returns what `pthread_mutex_trylock` would.
template <class Attempt>
int acquire(const void *lock, Time deadline, const Attempt &attempt, bool shared = false) {
  for (;;) {
    const int result = attempt();
    const bool again = withScheduler([&](Scheduler &scheduler) {
      scheduler.touch(lock);
      if (result == 0 || result == EOWNERDEAD)
        scheduler.acquired(lock, nullptr, shared);
      if (result != EBUSY || !scheduler.wait(Wait::Lock, lock, deadline))
        return false;
      checkNotFreed(PointKind::Lock, lock);
      return true;
    });
    if (!again)
      return result == EBUSY ? ETIMEDOUT : result;
  }
}

template <class Lock> int lockBy(int (*attempt)(Lock *), Lock *lock, Time deadline = never) {
  const void *object = const_cast<std::remove_volatile_t<Lock> *>(lock);
  pointBefore(PointKind::Lock, object);
  bool shared = false;
  if constexpr (std::same_as<Lock, pthread_rwlock_t>)
    shared = attempt == TENURE_REAL(pthread_rwlock_tryrdlock);
  return acquire(object, deadline, [&] { return attempt(lock); }, shared);
}

template <class Lock> int tryLockBy(int (*attempt)(Lock *), Lock *lock) {
  const int result = lockBy(attempt, lock, Time::min());
  return result == ETIMEDOUT ? EBUSY : result;
}

template <class Lock> int release(int (*unlock)(Lock *), Lock *lock) {
  const void *object = const_cast<std::remove_volatile_t<Lock> *>(lock);
  withScheduler([&](Scheduler &scheduler) {
    checkNotFreed(PointKind::Unlock, object);
    scheduler.released(object);
  });
  return unlock(lock);
}

template <class Lock> int unlockBy(int (*unlock)(Lock *), Lock *lock) {
  const int result = release(unlock, lock);
  pointAfter(const_cast<std::remove_volatile_t<Lock> *>(lock));
  return result;
}

bool isHeld(const pthread_mutex_t *mutex) {
  return withScheduler([&](Scheduler &scheduler) { return scheduler.holds(mutex); });
}

int kindOf(const pthread_mutex_t *mutex) { return mutex->__data.__kind & 3; }

int lockMutexAtPoint(pthread_mutex_t *mutex, Time deadline) {
  pointBefore(PointKind::Lock, mutex);
  return lockMutex(mutex, deadline);
}

int unlockMutexAtPoint(pthread_mutex_t *mutex) {
  const int result = unlockMutex(mutex);
  pointAfter(mutex);
  return result;
}

int callOnce(pthread_once_t *once, void (*initialise)()) {
  pointBefore(PointKind::Lock, once);
  withScheduler([&](Scheduler &scheduler) { scheduler.acquire(once, "a call_once"); });
  const auto unlock = [](pthread_once_t *held) {
    withScheduler([&](Scheduler &scheduler) { scheduler.released(held); });
  };
  const std::unique_ptr<pthread_once_t, decltype(unlock)> held(once); // `initialise` may throw.
  return TENURE_REAL(pthread_once)(once, initialise);
}

} // namespace

int lockMutex(pthread_mutex_t *mutex, Time deadline) {
  if (kindOf(mutex) == PTHREAD_MUTEX_ERRORCHECK && isHeld(mutex))
    return EDEADLK;
  return acquire(mutex, deadline, [&] { return TENURE_REAL(pthread_mutex_trylock)(mutex); });
}

int unlockMutex(pthread_mutex_t *mutex) {
  // These kinds define what the unlock of a mutex that is not held does. A subject never means it.
  const bool checks =
      kindOf(mutex) == PTHREAD_MUTEX_ERRORCHECK || kindOf(mutex) == PTHREAD_MUTEX_RECURSIVE;
  if (hooks.wholeProgram && checks && !Heap::looksFreed(mutex) && !isHeld(mutex))
    return EPERM;
  return release(TENURE_REAL(pthread_mutex_unlock), mutex);
}

// clang-format off
TENURE_HOOK(int, pthread_mutex_lock, (pthread_mutex_t *mutex), (mutex), lockMutexAtPoint(mutex, never))
TENURE_HOOK(int, pthread_mutex_timedlock, (pthread_mutex_t *mutex, const timespec *until), (mutex, until),
  lockMutexAtPoint(mutex, deadlineAt(CLOCK_REALTIME, until)))
TENURE_HOOK(int, pthread_mutex_clocklock, (pthread_mutex_t *mutex, clockid_t clock, const timespec *until),
  (mutex, clock, until), lockMutexAtPoint(mutex, deadlineAt(clock, until)))
TENURE_HOOK(int, pthread_mutex_trylock, (pthread_mutex_t *mutex), (mutex),
  tryLockBy(TENURE_REAL(pthread_mutex_trylock), mutex))
TENURE_HOOK(int, pthread_mutex_unlock, (pthread_mutex_t *mutex), (mutex), unlockMutexAtPoint(mutex))

#define TENURE_RWLOCK_HOOKS(how)                                                                   \
  TENURE_HOOK(int, pthread_rwlock_##how##lock, (pthread_rwlock_t *lock), (lock),                   \
    lockBy(TENURE_REAL(pthread_rwlock_try##how##lock), lock))                                      \
  TENURE_HOOK(int, pthread_rwlock_try##how##lock, (pthread_rwlock_t *lock), (lock),                \
    tryLockBy(TENURE_REAL(pthread_rwlock_try##how##lock), lock))                                   \
  TENURE_HOOK(int, pthread_rwlock_timed##how##lock, (pthread_rwlock_t *lock, const timespec *until), \
    (lock, until), lockBy(TENURE_REAL(pthread_rwlock_try##how##lock), lock, deadlineAt(CLOCK_REALTIME, until))) \
  TENURE_HOOK(int, pthread_rwlock_clock##how##lock, (pthread_rwlock_t *lock, clockid_t clock, const timespec *until), \
    (lock, clock, until), lockBy(TENURE_REAL(pthread_rwlock_try##how##lock), lock, deadlineAt(clock, until)))
TENURE_RWLOCK_HOOKS(rd)
TENURE_RWLOCK_HOOKS(wr)
TENURE_HOOK(int, pthread_rwlock_unlock, (pthread_rwlock_t *lock), (lock),
  unlockBy(TENURE_REAL(pthread_rwlock_unlock), lock))

TENURE_HOOK(int, pthread_spin_lock, (pthread_spinlock_t *lock), (lock), lockBy(TENURE_REAL(pthread_spin_trylock), lock))
TENURE_HOOK(int, pthread_spin_trylock, (pthread_spinlock_t *lock), (lock), tryLockBy(TENURE_REAL(pthread_spin_trylock), lock))
TENURE_HOOK(int, pthread_spin_unlock, (pthread_spinlock_t *lock), (lock), unlockBy(TENURE_REAL(pthread_spin_unlock), lock))

TENURE_HOOK(int, pthread_once, (pthread_once_t *once, void (*initialise)()), (once, initialise), callOnce(once, initialise))
// clang-format on

} // namespace tenure::scheduler
