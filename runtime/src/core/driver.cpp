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

Driver::Permit::~Permit() {
  if (driver_ != nullptr)
    driver_->leave();
}

bool Driver::admit() noexcept {
  if (bornAt_ != forkDepth)
    return false;
  // Relaxed is enough: either this sees `closed`, or `close` sees this count and waits for the
  // release in `leave`. Acquiring here would order all threads' calls, and hide races from TSan.
  if ((permits_.fetch_add(1, std::memory_order_relaxed) & closed) == 0)
    return true;
  leave();
  return false;
}

Driver::Permit Driver::enter() {
  if (admit())
    return Permit(this);
  if (bornAt_ != forkDepth)
    refuseInForkedChild();
  fail(Errc::Uninitialized, "the runtime has shut down");
}

void Driver::leave() noexcept {
  if (permits_.fetch_sub(1, std::memory_order_release) == closed + 1)
    permits_.notify_all();
}

void Driver::release(Entry entry) noexcept {
  const Permit permit = tryEnter();
  if (!permit)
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
  if (bornAt_ != forkDepth || (permits_.fetch_or(closed, std::memory_order_relaxed) & closed) != 0)
    return;
  for (std::uint32_t now = 0; (now = permits_.load(std::memory_order_acquire)) != closed;)
    permits_.wait(now, std::memory_order_relaxed);
  // Only permit holders use the list, so it needs no lock from here on.
  for (Owned &object : owned_) {
    if (object.kind != HandleKind::Queue)
      continue;
    // Acquires the calls of whoever sat there. They tell nobody when they leave, so this polls.
    while ((object.seat.fetch_or(taken, std::memory_order_acquire) & taken) != 0)
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    std::ignore = offload_->syncQueue({object.address});
  }
  // A context is listed before anything that was made in it. The entries stay, for their seats.
  for (Owned &object : std::views::reverse(owned_)) {
    destroy(object);
    object.giveBack = nullptr;
  }
  std::ignore = offload_->shutDown();
}

} // namespace tenure::core
