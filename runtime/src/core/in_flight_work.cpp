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

std::list<InFlightWork::AssertSlot> InFlightWork::takeAssertSlot(const Driver::CallGuard &guard,
                                                                 const KernelRecord &kernel) {
  std::list<AssertSlot> one;
  std::unique_lock lock(mutex_);
  if (assertSlots_.size() >= mostAssertSlots) {
    lock.unlock();
    check(finish(guard), "wait for a queue");
    lock.lock();
  }
  if (!spareSlots_.empty())
    one.splice(one.end(), spareSlots_, spareSlots_.begin());
  lock.unlock();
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
      asserting != nullptr ? takeAssertSlot(guard, *asserting) : std::list<AssertSlot>();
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

void InFlightWork::keep(Held objects) noexcept {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t ticket = lastTicket();
  if (ticket == retired_)
    return;
  for (HeldObject &each : objects)
    each.ticket = ticket;
  kept_.splice(kept_.end(), objects);
}

bool InFlightWork::drained(std::uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  check(deviceStatus_, "wait for a queue");
  return ticket <= drained_;
}

bool InFlightWork::succeeded(std::uint64_t ticket) noexcept {
  const std::scoped_lock lock(mutex_);
  return deviceStatus_.ok() && ticket <= retired_;
}

void InFlightWork::flagWhenOver(std::atomic<bool> &flag) noexcept {
  const std::scoped_lock lock(mutex_);
  overFlag_ = &flag;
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
  Held done;
  retireOwn(ticket, seen, done);
  // `done` grows as this goes, so a chain of queues needs no recursion. A lost device's work
  // counts as finished without having waited, and so says nothing of the others'.
  for (; !done.empty(); done.pop_front())
    if (const auto source = seen.ok() ? done.front().source.lock() : nullptr)
      source->retireOwn(done.front().sourceTicket, {}, done);
}

void InFlightWork::retireOwn(std::uint64_t ticket, Status seen, Held &done) noexcept {
  decltype(programs_) released;
  decltype(markers_) passed;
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
  while (!markers_.empty() && markers_.begin()->first <= ticket)
    passed.insert(markers_.extract(markers_.begin()));
  if (overFlag_ != nullptr && retired_ == lastTicket())
    overFlag_->store(true, std::memory_order_release);
  lock.unlock();
  kernels_.releaseFinished();
}

Status InFlightWork::finish(const Driver::CallGuard &guard) noexcept {
  const std::uint64_t covered = lastTicket();
  if (const std::uint64_t ticket = outstanding(); ticket != 0) {
    const Status status = (InDriverWait(), guard->syncQueue(queue_.get()));
    if (!status.ok() && status.code != Errc::DeviceLost)
      return status;
    retire(guard, ticket, status);
  }
  const std::scoped_lock lock(mutex_);
  drained_ = std::max(drained_, covered);
  return deviceStatus_;
}

Result<bool> InFlightWork::query(const Driver::CallGuard &guard) noexcept {
  const std::uint64_t ticket = outstanding();
  if (ticket == 0)
    return true;
  const Result<bool> empty = guard->queryQueue(queue_.get());
  const bool finished = empty.status.ok() ? empty.value : empty.status.code == Errc::DeviceLost;
  if (!finished)
    return empty;
  retire(guard, ticket, empty.status);
  const std::scoped_lock lock(mutex_);
  drained_ = std::max(drained_, ticket);
  return true;
}

bool InFlightWork::poll(const Driver::CallGuard &guard) noexcept {
  const Result<bool> empty = query(guard);
  return empty.status.ok() && empty.value;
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
