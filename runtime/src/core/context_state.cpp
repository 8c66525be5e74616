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
  native->handle =
      native->driver->own<ContextHandle>({}, "create a context", [&](const Driver::Permit &permit) {
        return permit->createContext(handles);
      });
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
  for (Backlog &backlog : dropped_) {
    // If the wait fails there is no other way to learn of the work, and nobody left to tell.
    if (const Driver::Permit permit = native->driver->tryEnter())
      std::ignore = backlog.finish(permit);
    reportFailedAssert(backlog);
  }
}

void ContextState::checkDevice(std::size_t device) const {
  const Driver::Permit usable = native->driver->enter();
  if (std::ranges::count(devices, device) == 0)
    fail(Errc::InvalidDevice, "device ", device, " is not in the context");
}

void ContextState::keepIfBusy(std::list<Backlog> &backlog) noexcept {
  if (runtime->inherited())
    return;
  // Without a permit, the driver's own end waits for the work.
  bool finished = true;
  if (const Driver::Permit permit = native->driver->tryEnter())
    finished = backlog.front().poll(permit);
  if (finished) {
    reportFailedAssert(backlog.front());
    return;
  }
  const std::scoped_lock lock(mutex_);
  dropped_.splice(dropped_.end(), backlog);
}

void ContextState::reap(std::size_t count) noexcept {
  std::unique_lock lock(mutex_);
  for (count = std::min(count, dropped_.size()); count != 0 && !dropped_.empty(); --count) {
    std::list<Backlog> oldest;
    oldest.splice(oldest.end(), dropped_, dropped_.begin());
    lock.unlock();
    keepIfBusy(oldest);
    oldest.clear();
    lock.lock();
  }
}

void ContextState::reportFailedAssert(Backlog &backlog) const noexcept {
  try {
    if (const std::optional<Error> error = backlog.takeFailedAssert())
      runtime->report(*error);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): no memory to say it with.
  }
}

} // namespace tenure::core
