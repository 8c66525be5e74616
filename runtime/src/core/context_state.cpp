#include "core/context_state.h"

#include "base/text.h"

#include <algorithm>

namespace tenure::core {

ContextState::ContextState(std::shared_ptr<RuntimeState> owner, std::span<const std::size_t> chosen)
    : runtime(std::move(owner)), devices(chosen.begin(), chosen.end()) {
  native->driver = runtime->driver();
  std::vector<DeviceHandle> handles;
  for (const std::size_t device : devices) {
    if (device >= native->driver->devices().size())
      fail(Errc::InvalidDevice, "there is no device ", device);
    handles.push_back(native->device(device).handle);
  }
  native->handle = native->driver->own<ContextHandle>(
      {}, "create a context",
      [&](const Driver::CallGuard &guard) { return guard->createContext(handles); });
  const RuntimeState::Lock lock = runtime->lock();
  id = ContextId{++runtime->lastId};
  runtime->contexts.insert(id);
}

ContextState::~ContextState() {
  if (runtime->inherited())
    return;
  {
    ProgramCache::Removed removed;
    const RuntimeState::Lock lock = runtime->lock();
    runtime->contexts.erase(id);
    runtime->cache.removeContext(id, removed);
  }
  for (const auto &each : dropped_) {
    InFlightWork &work = *each;
    // If the wait fails, there is no other way to see the work finish, and no caller to report to.
    if (const Driver::CallGuard guard = native->driver->tryEnter())
      std::ignore = work.finish(guard);
    reportFailedAssert(work);
  }
}

void ContextState::checkDevice(std::size_t device) const {
  const Driver::CallGuard usable = native->driver->enter();
  if (std::ranges::count(devices, device) == 0)
    fail(Errc::InvalidDevice, "device ", device, " is not in the context");
}

void ContextState::keepIfBusy(WorkList &work) noexcept {
  if (runtime->inherited())
    return;
  // If there is no guard to be had, the driver is closing, and waits for the work itself.
  bool finished = true;
  if (const Driver::CallGuard guard = native->driver->tryEnter())
    finished = work.front()->poll(guard);
  if (finished) {
    reportFailedAssert(*work.front());
    return;
  }
  work.front()->flagWhenOver(droppedFinished_);
  const std::scoped_lock lock(mutex_);
  dropped_.splice(dropped_.end(), work);
}

void ContextState::pollDropped(std::size_t count) noexcept {
  std::unique_lock lock(mutex_);
  for (count = std::min(count, dropped_.size()); count != 0 && !dropped_.empty(); --count) {
    WorkList oldest;
    oldest.splice(oldest.end(), dropped_, dropped_.begin());
    lock.unlock();
    keepIfBusy(oldest);
    oldest.clear();
    lock.lock();
  }
}

void ContextState::releaseFinishedDropped() noexcept {
  if (!droppedFinished_.load(std::memory_order_relaxed) ||
      !droppedFinished_.exchange(false, std::memory_order_acquire))
    return;
  WorkList finished;
  std::unique_lock lock(mutex_);
  for (auto next = dropped_.begin(); next != dropped_.end();)
    if (const auto work = next++; (*work)->succeeded((*work)->lastTicket()))
      finished.splice(finished.end(), dropped_, work);
  lock.unlock();
  for (const auto &work : finished)
    reportFailedAssert(*work);
}

void ContextState::reportFailedAssert(InFlightWork &work) const noexcept {
  try {
    if (const std::optional<Error> error = work.takeFailedAssert())
      runtime->report(*error);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): no memory to say it with.
  }
}

} // namespace tenure::core
