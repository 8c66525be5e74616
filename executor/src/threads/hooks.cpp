// The subject is linked with `--wrap` for each of these, and its atomics call `tenureAtomicPoint`.
// Each models the operation, and then does the real thing, which by then cannot block, so that the
// sanitizers see it.
#include "threads/hooks.h"

#include "tenure/api.h"
#include "threads/side.h"

#include <condition_variable>
#include <cxxabi.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace tenure::executor {
namespace {

using Hold = Scheduler::Hold;

Hooks installed;

void point(Op op, const void *object) {
  installed.scheduler->point(op, object);
  if (Heap::looksFreed(object))
    installed.fatal({model::Rule::Crash,
                     op == Op::Atomic ? "an atomic operation touches freed memory"
                                      : "a lock or condition variable in freed memory is used",
                     {}});
}

/// Runs `model` if the caller is the subject, and says whether it was.
template <class Model> bool intercept(const Model &model) {
  if (!On::subject())
    return false;
  const On harness(Side::Harness);
  model(*installed.scheduler);
  return true;
}

Hold holdOf(const pthread_mutex_t *mutex) {
  return (mutex->__data.__kind & 3) == PTHREAD_MUTEX_RECURSIVE ? Hold::Recursive : Hold::Exclusive;
}

void lock(const void *object, Hold hold) {
  intercept([&](Scheduler &scheduler) {
    point(Op::Lock, object);
    scheduler.lock(object, hold);
  });
}

bool tryLock(const void *object, Hold hold) {
  bool free = true;
  intercept([&](Scheduler &scheduler) {
    point(Op::Lock, object);
    free = scheduler.tryLock(object, hold);
  });
  return free;
}

void unlock(const void *object) {
  intercept([&](Scheduler &scheduler) { scheduler.unlock(object); });
}

/// Returns whether it was notified.
bool wait(const void *condition, pthread_mutex_t *mutex, bool mayTimeOut) {
  bool notified = false;
  intercept([&](Scheduler &) { point(Op::Wait, condition); });
  pthread_mutex_unlock(mutex);
  intercept([&](Scheduler &scheduler) {
    scheduler.unlock(mutex);
    notified = scheduler.wait(condition, mayTimeOut);
    scheduler.lock(mutex, holdOf(mutex));
  });
  pthread_mutex_lock(mutex);
  return notified;
}

bool notify(const void *condition, bool all) {
  return intercept([&](Scheduler &scheduler) {
    point(Op::Notify, condition);
    scheduler.notify(condition, all);
  });
}

bool yield() {
  return intercept([](Scheduler &scheduler) { scheduler.yield(); });
}

/// The futex calls that `std::atomic::wait`, latches and semaphores make.
long futex(const std::uint32_t *word, long command, std::uint32_t value, bool timed) {
  if ((command & FUTEX_CMD_MASK) == FUTEX_WAKE || (command & FUTEX_CMD_MASK) == FUTEX_WAKE_BITSET) {
    notify(word, value > 1);
    return 0;
  }
  int error = EAGAIN;
  intercept([&](Scheduler &scheduler) {
    point(Op::Wait, word);
    if (*word == value)
      error = scheduler.wait(word, timed) ? 0 : ETIMEDOUT;
  });
  errno = error;
  return error == 0 ? 0 : -1;
}

} // namespace

Hooks &hooks() { return installed; }

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
#pragma GCC visibility push(default)
extern "C" {

void tenureAtomicPoint(const void *address) {
  intercept([&](Scheduler &) { point(Op::Atomic, address); });
}

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex) {
  lock(mutex, holdOf(mutex));
  return pthread_mutex_lock(mutex);
}

int __wrap_pthread_mutex_trylock(pthread_mutex_t *mutex) {
  return tryLock(mutex, holdOf(mutex)) ? pthread_mutex_trylock(mutex) : EBUSY;
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex) {
  unlock(mutex);
  return pthread_mutex_unlock(mutex);
}

int __wrap_pthread_rwlock_rdlock(pthread_rwlock_t *rwlock) {
  lock(rwlock, Hold::Shared);
  return pthread_rwlock_rdlock(rwlock);
}

int __wrap_pthread_rwlock_wrlock(pthread_rwlock_t *rwlock) {
  lock(rwlock, Hold::Exclusive);
  return pthread_rwlock_wrlock(rwlock);
}

int __wrap_pthread_rwlock_tryrdlock(pthread_rwlock_t *rwlock) {
  return tryLock(rwlock, Hold::Shared) ? pthread_rwlock_tryrdlock(rwlock) : EBUSY;
}

int __wrap_pthread_rwlock_trywrlock(pthread_rwlock_t *rwlock) {
  return tryLock(rwlock, Hold::Exclusive) ? pthread_rwlock_trywrlock(rwlock) : EBUSY;
}

int __wrap_pthread_rwlock_unlock(pthread_rwlock_t *rwlock) {
  unlock(rwlock);
  return pthread_rwlock_unlock(rwlock);
}

// std::condition_variable::wait, notify_one and notify_all, which live in libstdc++.
void __wrap__ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(
    std::condition_variable *condition, std::unique_lock<std::mutex> &held) {
  if (On::subject())
    wait(condition->native_handle(), held.mutex()->native_handle(), false);
  else
    condition->wait(held); // NOLINT(bugprone-spuriously-wake-up-functions): the caller loops.
}

void __wrap__ZNSt18condition_variable10notify_oneEv(std::condition_variable *condition) {
  if (!notify(condition->native_handle(), false))
    condition->notify_one();
}

void __wrap__ZNSt18condition_variable10notify_allEv(std::condition_variable *condition) {
  if (!notify(condition->native_handle(), true))
    condition->notify_all();
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {
  if (!On::subject())
    return pthread_cond_wait(condition, mutex);
  wait(condition, mutex, false);
  return 0;
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const timespec *until) {
  if (!On::subject())
    return pthread_cond_timedwait(condition, mutex, until);
  return wait(condition, mutex, true) ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  clockid_t clock, const timespec *until) {
  if (!On::subject())
    return pthread_cond_clockwait(condition, mutex, clock, until);
  return wait(condition, mutex, true) ? 0 : ETIMEDOUT;
}

int __wrap_pthread_cond_signal(pthread_cond_t *condition) {
  return notify(condition, false) ? 0 : pthread_cond_signal(condition);
}

int __wrap_pthread_cond_broadcast(pthread_cond_t *condition) {
  return notify(condition, true) ? 0 : pthread_cond_broadcast(condition);
}

int __wrap_pthread_once(pthread_once_t *once, void (*initialise)()) {
  lock(once, Hold::System);
  const std::unique_ptr<const void, void (*)(const void *)> held(once, unlock);
  return pthread_once(once, initialise);
}

// No point here: the atomic load before it is one, and this call comes in a process's first case
// only.
int __wrap___cxa_guard_acquire(__cxxabiv1::__guard *guard) {
  intercept([&](Scheduler &scheduler) { scheduler.lock(guard, Hold::System); });
  const int first = __cxxabiv1::__cxa_guard_acquire(guard);
  if (first == 0)
    unlock(guard);
  return first;
}

void __wrap___cxa_guard_release(__cxxabiv1::__guard *guard) {
  __cxxabiv1::__cxa_guard_release(guard);
  unlock(guard);
}

void __wrap___cxa_guard_abort(__cxxabiv1::__guard *guard) {
  __cxxabiv1::__cxa_guard_abort(guard);
  unlock(guard);
}

long __wrap_syscall(long number, const std::uint32_t *first, long second, long third, long fourth,
                    long fifth, long sixth) {
  if (number == SYS_futex && On::subject())
    return futex(first, second, static_cast<std::uint32_t>(third), fourth != 0);
  return syscall(number, first, second, third, fourth, fifth, sixth);
}

int __wrap_sched_yield() { return yield() ? 0 : sched_yield(); }

int __wrap_nanosleep(const timespec *duration, timespec *left) {
  return yield() ? 0 : nanosleep(duration, left);
}

// operator new(size_t) and operator delete(void *, size_t).
void *__wrap__Znwm(std::size_t size) {
  if (!On::subject())
    return ::operator new(size);
  const On harness(Side::Harness);
  if (installed.failsAllocation())
    throw std::bad_alloc();
  return installed.heap->allocate(size, *installed.chooser);
}

void __wrap__ZdlPvm(void *block, std::size_t size) {
  if (On::subject())
    installed.heap->free(block, size);
  else
    ::operator delete(block);
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

} // namespace tenure::executor
