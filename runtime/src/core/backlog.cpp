#include "core/backlog.h"

#include "base/text.h"

#include <cstring>

namespace tenure::core {

Backlog::Backlog(const std::shared_ptr<NativeContext> &context, std::size_t device)
    : device_(device), queue_(context), loans_(open(), retired_) {}

Driver::Seat &Backlog::open() {
  const NativeContext &context = *queue_.context();
  queue_.create("create a queue", [&](const Driver::Permit &permit) {
    return permit->createQueue(context.handle.get(), context.device(device_).handle);
  });
  return queue_.seat();
}

std::list<Backlog::Watch> Backlog::watch(const KernelRecord &kernel) {
  std::list<Watch> one;
  if (const std::scoped_lock lock(mutex_); !spare_.empty())
    one.splice(one.end(), spare_, spare_.begin());
  if (one.empty()) {
    const NativeContext &context = *queue_.context();
    InContext<MemoryHandle> &memory = one.emplace_back(queue_.context()).memory;
    memory.create("allocate an assert record", [&](const Driver::Permit &permit) {
      return permit->allocate(context.handle.get(), context.device(device_).handle,
                              MemoryKind::Host, sizeof(AssertRecord));
    });
  }
  one.front().kernel = kernel.name;
  *one.front().record() = {};
  return one;
}

void Backlog::submit(std::shared_ptr<const Program> program, const KernelRecord *asserting,
                     Enqueue enqueue) {
  // Everything that can fail comes before `enqueue`: after it, the work is the device's.
  const Driver::Permit permit = queue_.context()->driver->enter();
  std::list<Watch> watched = asserting != nullptr ? watch(*asserting) : std::list<Watch>();
  decltype(pins_)::node_type unused;
  std::unique_lock lock(mutex_);
  const auto pin = pins_.try_emplace(program->id).first;
  // Swapped, so that the hold that is let go, if any, goes after the lock.
  pin->second.program.swap(program);
  ++pin->second.submitting;
  lock.unlock();
  try {
    enqueue(permit, queue_.get(), watched.empty() ? nullptr : watched.front().record());
  } catch (...) {
    lock.lock();
    if (--pin->second.submitting == 0 && pin->second.ticket == 0)
      unused = pins_.extract(pin);
    throw;
  }
  lock.lock();
  --pin->second.submitting;
  pin->second.ticket = nextTicket();
  if (!watched.empty())
    watched.front().ticket = pin->second.ticket;
  watches_.splice(watches_.end(), watched);
}

void Backlog::submit(std::shared_ptr<const void> kept,
                     llvm::function_ref<void(const Driver::Permit &, QueueHandle)> enqueue) {
  const Driver::Permit permit = queue_.context()->driver->enter();
  std::list<Kept> one;
  if (kept)
    one.push_back({std::move(kept)});
  enqueue(permit, queue_.get());
  const std::scoped_lock lock(mutex_);
  const std::uint64_t ticket = nextTicket();
  if (!one.empty())
    one.front().ticket = ticket;
  kept_.splice(kept_.end(), one);
}

bool Backlog::retired(std::uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  check(health_, "wait for a queue");
  return ticket <= retired_;
}

std::uint64_t Backlog::outstanding() {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t last = lastTicket();
  return retired_ == last ? 0 : last;
}

void Backlog::retire(const Driver::Permit & /*permit*/, std::uint64_t ticket,
                     Status seen) noexcept {
  decltype(pins_) released;
  std::list<Kept> done;
  std::unique_lock lock(mutex_);
  if (!seen.ok())
    health_ = seen;
  retired_ = std::max(retired_.load(), ticket);
  while (!kept_.empty() && kept_.front().ticket <= ticket)
    done.splice(done.end(), kept_, kept_.begin());
  while (!watches_.empty() && watches_.front().ticket <= ticket) {
    Watch &watch = watches_.front();
    if (watch.record()->failed != 0 && !failedAssert_)
      failedAssert_.emplace(std::move(watch.kernel), *watch.record());
    spare_.splice(spare_.end(), watches_, watches_.begin());
  }
  for (auto next = pins_.begin(); next != pins_.end();) {
    const auto pin = next++;
    if (pin->second.ticket > ticket)
      continue;
    pin->second.ticket = 0;
    if (pin->second.submitting == 0)
      released.insert(pins_.extract(pin));
  }
  lock.unlock();
  loans_.sweep();
}

Status Backlog::finish(const Driver::Permit &permit) noexcept {
  if (const std::uint64_t ticket = outstanding(); ticket != 0) {
    const Status status = permit->syncQueue(queue_.get());
    if (!status.ok() && status.code != Errc::DeviceLost)
      return status;
    retire(permit, ticket, status);
  }
  const std::scoped_lock lock(mutex_);
  return health_;
}

bool Backlog::poll(const Driver::Permit &permit) noexcept {
  const std::uint64_t ticket = outstanding();
  if (ticket == 0)
    return true;
  const Result<bool> empty = permit->queryQueue(queue_.get());
  const bool finished = empty.status.ok() ? empty.value : empty.status.code == Errc::DeviceLost;
  if (finished)
    retire(permit, ticket, empty.status);
  return finished;
}

std::optional<Error> Backlog::takeFailedAssert() {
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
