#include "core/in_flight_work.h"

#include "base/text.h"

#include <cstring>

namespace tenure::core {

InFlightWork::InFlightWork(const std::shared_ptr<NativeContext> &context, std::size_t device)
    : device_(device), queue_(context), kernels_(open(), retired_) {}

Driver::QueueLock &InFlightWork::open() {
  const NativeContext &context = *queue_.context();
  queue_.create("create a queue", [&](const Driver::CallGuard &guard) {
    return guard->createQueue(context.handle.get(), context.device(device_).handle);
  });
  return queue_.queueLock();
}

std::list<InFlightWork::AssertSlot> InFlightWork::takeAssertSlot(const KernelRecord &kernel) {
  std::list<AssertSlot> one;
  if (const std::scoped_lock lock(mutex_); !spareSlots_.empty())
    one.splice(one.end(), spareSlots_, spareSlots_.begin());
  if (one.empty()) {
    const NativeContext &context = *queue_.context();
    InContext<MemoryHandle> &memory = one.emplace_back(queue_.context()).memory;
    memory.create("allocate an assert record", [&](const Driver::CallGuard &guard) {
      return guard->allocate(context.handle.get(), context.device(device_).handle, MemoryKind::Host,
                             sizeof(AssertRecord));
    });
  }
  one.front().kernel = kernel.name;
  *one.front().record() = {};
  return one;
}

void InFlightWork::submit(std::shared_ptr<const Program> program, const KernelRecord *asserting,
                          Enqueue enqueue) {
  // Everything that can fail comes before `enqueue`: after it, the work is the device's.
  const Driver::CallGuard guard = queue_.context()->driver->enter();
  std::list<AssertSlot> asserts =
      asserting != nullptr ? takeAssertSlot(*asserting) : std::list<AssertSlot>();
  decltype(programs_)::node_type unused;
  std::unique_lock lock(mutex_);
  const auto held = programs_.try_emplace(program->id).first;
  // If the entry already had a reference, the swap has it dropped after the lock is released.
  held->second.program.swap(program);
  ++held->second.submitting;
  lock.unlock();
  try {
    enqueue(guard, queue_.get(), asserts.empty() ? nullptr : asserts.front().record());
  } catch (...) {
    lock.lock();
    if (--held->second.submitting == 0 && held->second.ticket == 0)
      unused = programs_.extract(held);
    throw;
  }
  lock.lock();
  --held->second.submitting;
  held->second.ticket = nextTicket();
  if (!asserts.empty())
    asserts.front().ticket = held->second.ticket;
  assertSlots_.splice(assertSlots_.end(), asserts);
}

void InFlightWork::submit(
    std::shared_ptr<const void> kept,
    llvm::function_ref<void(const Driver::CallGuard &, QueueHandle)> enqueue) {
  const Driver::CallGuard guard = queue_.context()->driver->enter();
  std::list<HeldObject> one;
  if (kept)
    one.push_back({std::move(kept)});
  enqueue(guard, queue_.get());
  const std::scoped_lock lock(mutex_);
  const std::uint64_t ticket = nextTicket();
  if (!one.empty())
    one.front().ticket = ticket;
  kept_.splice(kept_.end(), one);
}

bool InFlightWork::retired(std::uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  check(deviceStatus_, "wait for a queue");
  return ticket <= retired_;
}

std::uint64_t InFlightWork::outstanding() {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t last = lastTicket();
  return retired_ == last ? 0 : last;
}

void InFlightWork::retire(const Driver::CallGuard & /*guard*/, std::uint64_t ticket,
                          Status seen) noexcept {
  decltype(programs_) released;
  std::list<HeldObject> done;
  std::unique_lock lock(mutex_);
  if (!seen.ok())
    deviceStatus_ = seen;
  retired_ = std::max(retired_.load(), ticket);
  while (!kept_.empty() && kept_.front().ticket <= ticket)
    done.splice(done.end(), kept_, kept_.begin());
  while (!assertSlots_.empty() && assertSlots_.front().ticket <= ticket) {
    AssertSlot &slot = assertSlots_.front();
    if (slot.record()->failed != 0 && !failedAssert_)
      failedAssert_.emplace(std::move(slot.kernel), *slot.record());
    spareSlots_.splice(spareSlots_.end(), assertSlots_, assertSlots_.begin());
  }
  for (auto next = programs_.begin(); next != programs_.end();) {
    const auto held = next++;
    if (held->second.ticket > ticket)
      continue;
    held->second.ticket = 0;
    if (held->second.submitting == 0)
      released.insert(programs_.extract(held));
  }
  lock.unlock();
  kernels_.releaseFinished();
}

Status InFlightWork::finish(const Driver::CallGuard &guard) noexcept {
  if (const std::uint64_t ticket = outstanding(); ticket != 0) {
    const Status status = guard->syncQueue(queue_.get());
    if (!status.ok() && status.code != Errc::DeviceLost)
      return status;
    retire(guard, ticket, status);
  }
  const std::scoped_lock lock(mutex_);
  return deviceStatus_;
}

bool InFlightWork::poll(const Driver::CallGuard &guard) noexcept {
  const std::uint64_t ticket = outstanding();
  if (ticket == 0)
    return true;
  const Result<bool> empty = guard->queryQueue(queue_.get());
  const bool finished = empty.status.ok() ? empty.value : empty.status.code == Errc::DeviceLost;
  if (finished)
    retire(guard, ticket, empty.status);
  return finished;
}

std::optional<Error> InFlightWork::takeFailedAssert() {
  const std::scoped_lock lock(mutex_);
  if (!failedAssert_)
    return std::nullopt;
  const auto &[kernel, record] = *failedAssert_;
  const std::string_view message(record.message, strnlen(record.message, sizeof record.message));
  Error error(Errc::AssertFailed, concat("an assert failed in kernel ", kernel, ": ", message));
  failedAssert_.reset();
  return error;
}

} // namespace tenure::core
