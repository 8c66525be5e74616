#include "hook.h"

namespace tenure::scheduler {
namespace {

using namespace std::chrono_literals;

Time timeOf(const timespec &time) {
  constexpr time_t longest = 4'000'000'000; // Two of them still fit.
  return std::chrono::seconds(std::clamp(time.tv_sec, -longest, longest)) + Time(time.tv_nsec);
}

/// A subject reads the real clock, so its times mean nothing here. They come when all else is idle.
Time subjectsDeadline() { return hooks.scheduler->now() + 1h; }

/// Programs wait for years where they mean for ever.
Time orNever(Time deadline) { return deadline > 24h * 365 ? never : deadline; }

} // namespace

void checkNotFreed(PointKind operation, const void *object) {
  if (!Heap::looksFreed(object))
    return;
  if (hooks.memory != nullptr && caller.site != 0) // It knows where the block was made and freed.
    hooks.memory->access(AddressRange::of(object, 1), true);
  hooks.freedObject = object;
  hooks.scheduler->fail(StopReason::UseAfterFree,
                        operation == PointKind::Atomic
                            ? "an atomic operation touches freed memory"
                            : "a lock or condition variable in freed memory is used");
}

void pointAt(PointKind operation, const void *object) {
  if (On::subject())
    withScheduler([&](Scheduler &scheduler) { scheduler.point({operation}, object); });
}

void pointBefore(PointKind operation, const void *object) {
  const bool subject = On::subject();
  withScheduler([&](Scheduler &scheduler) {
    if (subject)
      scheduler.point({operation}, object);
    checkNotFreed(operation, object);
  });
}

void pointAfter(const void *object) {
  if (hooks.wholeProgram)
    pointAt(PointKind::Unlock, object);
}

Time epochOf(clockid_t clock) {
  const bool calendar = clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE ||
                        clock == CLOCK_REALTIME_ALARM || clock == CLOCK_TAI;
  return calendar ? std::chrono::sys_days(2026y / 1 / 1).time_since_epoch() : Time(1000s);
}

Time deadlineAt(clockid_t clock, const timespec *time) {
  if (time == nullptr)
    return never;
  return hooks.wholeProgram ? orNever(timeOf(*time) - epochOf(clock)) : subjectsDeadline();
}

Time deadlineAfter(const timespec *duration) {
  if (duration == nullptr)
    return never;
  return hooks.wholeProgram ? orNever(hooks.scheduler->now() + timeOf(*duration))
                            : subjectsDeadline();
}

} // namespace tenure::scheduler
