#include "core/runtime_state.h"

#include "base/text.h"

#include <cstdio>

namespace tenure::core {

RuntimeState::Lock RuntimeState::lock() {
  if (inherited())
    refuseInForkedChild();
  return Lock(mutex_);
}

std::shared_ptr<Driver> RuntimeState::driver() {
  // Starting the driver loads libraries, whose constructors may register images or use a device. So
  // no thread waits for another to start it: each starts its own, and all but the first are shut
  // down.
  std::shared_ptr<Driver> started;
  Lock held = lock();
  if (!driver_ && !stopped_) {
    held.unlock();
    started = std::make_shared<Driver>(options.start);
    held.lock();
  }
  checkRunning();
  if (!driver_) {
    driver_ = started;
    startedAtDepth_.store(forkDepth, std::memory_order_relaxed);
  }
  return driver_;
}

void RuntimeState::checkRunning() const {
  if (stopped_)
    fail(Errc::Uninitialized, "the runtime has shut down");
}

void RuntimeState::exit() noexcept {
  if (inherited())
    return;
  keepExitStatus();
  if (InDriver::depth == 0)
    return shutDown();
  // The call that this thread is inside will never return, and may hold the driver's locks.
  const Lock held(mutex_);
  stopped_ = true;
  if (driver_)
    driver_->abandon();
}

void RuntimeState::shutDown() noexcept {
  if (inherited())
    return;
  if (HostWork *work = (void(Lock(mutex_)), hostWork.get()))
    work->finish();
  decltype(defaultContexts) defaults;
  ProgramCache::Removed removed;
  Lock held(mutex_);
  stopped_ = true;
  Driver *driver = driver_.get();
  defaults.swap(defaultContexts);
  held.unlock();
  defaults.clear(); // Before the driver closes, so that their dropped queues are waited for.
  if (driver != nullptr)
    driver->close();
  held.lock();
  cache.clear(removed);
  slotChanged.notify_all();
}

void RuntimeState::unregister(const void *address) noexcept {
  if (inherited())
    return;
  ProgramCache::Removed removed;
  const Lock held(mutex_);
  for (const auto &image : registry.remove(address))
    cache.removeImage(image->id, removed);
  slotChanged.notify_all();
}

void RuntimeState::report(const std::exception &error) const noexcept {
  if (options.report)
    options.report(error);
  else
    std::fprintf(stderr, "tenure: %s\n", error.what());
}

} // namespace tenure::core
