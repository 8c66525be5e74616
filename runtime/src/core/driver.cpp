#include "core/driver.h"

#include "base/text.h"

#include <ranges>
#include <thread>

namespace tenure::core {

Driver::Driver(const std::function<std::shared_ptr<Offload>()> &start) : offload_(start()) {
  try {
    devices_ = check(offload_->devices(), "list the devices");
  } catch (...) {
    std::ignore = offload_->shutDown();
    throw;
  }
}

void Driver::abandon() noexcept {
  guards_.fetch_or(closed, std::memory_order_relaxed);
  drained_.store(1, std::memory_order_release);
  drained_.notify_all();
}

Status Driver::awaitDrained(const UniqueHandle<QueueHandle> &queue) const {
  if (InDriver::depth != 0 && !drained()) // `close` is waiting for this thread.
    return {Errc::Uninitialized, "the runtime has shut down"};
  drained_.wait(0, std::memory_order_acquire);
  return {queue.entry_->drainError, "the last wait failed as the runtime shut down"};
}

Driver::CallGuard::~CallGuard() {
  if (driver_ != nullptr)
    driver_->removeGuard();
}

bool Driver::tryAddGuard() noexcept {
  if (createdAtDepth_ != forkDepth)
    return false;
  if (InDriverWait::depth != 0 && insideExit())
    abandon();
  // Relaxed is enough: either this sees `closed`, or `close` sees this count and waits for the
  // release in `removeGuard`. Acquiring here would order all threads' calls, and hide races from
  // a race detector.
  if ((guards_.fetch_add(1, std::memory_order_relaxed) & closed) == 0)
    return true;
  removeGuard();
  return false;
}

Driver::CallGuard Driver::enter() {
  if (tryAddGuard())
    return CallGuard(this);
  if (createdAtDepth_ != forkDepth)
    refuseInForkedChild();
  fail(Errc::Uninitialized, "the runtime has shut down");
}

void Driver::removeGuard() noexcept {
  if (guards_.fetch_sub(1, std::memory_order_release) == closed + 1)
    guards_.notify_all();
}

void Driver::release(Entry entry) noexcept {
  const CallGuard guard = tryEnter();
  if (!guard)
    return;
  std::list<Owned> node;
  {
    const std::scoped_lock lock(mutex_);
    node.splice(node.end(), owned_, entry);
  }
  destroy(node.front());
}

// A failed destroy may not be tried again, so there is nothing to do about one.
void Driver::destroy(const Owned &object) noexcept {
  if (object.giveBack)
    object.giveBack();
  else if (object.kind == HandleKind::Event)
    std::ignore = offload_->destroyEvent({object.address});
  else if (object.kind == HandleKind::Queue)
    std::ignore = offload_->destroyQueue({object.address});
  else if (object.kind == HandleKind::Program)
    std::ignore = offload_->destroyProgram({object.address});
  else if (object.kind == HandleKind::Memory)
    std::ignore = offload_->free(object.context, {object.address});
  else
    std::ignore = offload_->destroyContext({object.address});
}

void Driver::close() noexcept {
  if (createdAtDepth_ != forkDepth ||
      (guards_.fetch_or(closed, std::memory_order_relaxed) & closed) != 0)
    return;
  for (std::uint32_t now = 0; (now = guards_.load(std::memory_order_acquire)) != closed;)
    guards_.wait(now, std::memory_order_relaxed);
  // Only threads with a guard use the list, so it needs no lock from here on.
  for (Owned &object : owned_) {
    if (object.kind != HandleKind::Queue)
      continue;
    // The acquire orders the last holder's calls before ours. Unlocking wakes nobody, so this
    // polls.
    while ((object.queueLock.fetch_or(locked, std::memory_order_acquire) & locked) != 0)
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    object.drainError = offload_->syncQueue({object.address}).code;
  }
  drained_.store(1, std::memory_order_release);
  drained_.notify_all();
  // In reverse, because a context is listed before what was made in it. The entries stay in the
  // list, since queues still refer to their locks.
  for (Owned &object : std::views::reverse(owned_)) {
    destroy(object);
    object.giveBack = nullptr;
  }
  std::ignore = offload_->shutDown();
}

} // namespace tenure::core
