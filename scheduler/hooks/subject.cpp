// What only a subject needs: the calls that it makes of libstdc++.
#include "hook.h"

#include <condition_variable>
#include <cxxabi.h>

namespace tenure::scheduler {
namespace {

void releaseGuard(const void *guard) {
  if (On::subject())
    withScheduler([&](Scheduler &scheduler) { scheduler.released(guard); });
}

} // namespace

/// A subject that was built with the first release calls this before each atomic operation.
extern "C" [[gnu::visibility("default")]] void tenureAtomicPoint(const void *address) {
  if (On::subject())
    pointBefore(PointKind::Atomic, address);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the C++ library's names.

// std::condition_variable::wait, notify_one and notify_all.
TENURE_DEFINE_HOOK(void, _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE,
                   (std::condition_variable * condition, std::unique_lock<std::mutex> &held)) {
  if (On::subject())
    waitForCondition(condition->native_handle(), held.mutex()->native_handle(), never);
  else
    condition->wait(held); // NOLINT(bugprone-spuriously-wake-up-functions): the caller loops.
}

TENURE_DEFINE_HOOK(void, _ZNSt18condition_variable10notify_oneEv,
                   (std::condition_variable * condition)) {
  On::subject() ? void(notifyCondition(condition->native_handle(), 1)) : condition->notify_one();
}

TENURE_DEFINE_HOOK(void, _ZNSt18condition_variable10notify_allEv,
                   (std::condition_variable * condition)) {
  On::subject() ? void(notifyCondition(condition->native_handle(), SIZE_MAX))
                : condition->notify_all();
}

// No point here: the atomic load before it is one, and this call comes in a process's first case
// only.
TENURE_DEFINE_HOOK(int, __cxa_guard_acquire, (__cxxabiv1::__guard * guard)) {
  if (On::subject())
    withScheduler([&](Scheduler &scheduler) { scheduler.acquire(guard, "a static's guard"); });
  const int first = __cxxabiv1::__cxa_guard_acquire(guard);
  if (first == 0)
    releaseGuard(guard);
  return first;
}

TENURE_DEFINE_HOOK(void, __cxa_guard_release, (__cxxabiv1::__guard * guard)) {
  __cxxabiv1::__cxa_guard_release(guard);
  releaseGuard(guard);
}

TENURE_DEFINE_HOOK(void, __cxa_guard_abort, (__cxxabiv1::__guard * guard)) {
  __cxxabiv1::__cxa_guard_abort(guard);
  releaseGuard(guard);
}

// NOLINTEND(bugprone-reserved-identifier)

} // namespace tenure::scheduler
