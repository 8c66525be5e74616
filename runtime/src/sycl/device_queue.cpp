#include "sycl/device_queue.h"

namespace sycl::detail {
namespace {

/// What a lease's count owns. It is the lease's deleter, so that an event can find it.
struct LeaseState {
  explicit LeaseState(std::shared_ptr<DeviceQueue> queue) : queue(std::move(queue)) {}
  LeaseState(LeaseState &&other) noexcept : queue(std::move(other.queue)) {}
  void operator()(DeviceQueue * /*leased*/) { queue.reset(); }

  std::shared_ptr<DeviceQueue> queue;
  std::mutex mutex;
  /// Each with the ticket of the command that waited for it.
  llvm::SmallVector<std::pair<std::uint64_t, WeakEvent>, 4> waitedFor;
};

} // namespace

HeldEvents::HeldEvents(std::shared_ptr<DeviceQueue> queue)
    : queue(std::move(queue)), latest_(&addLease()) {}

HeldEvents::Lease &HeldEvents::addLease() {
  return leases_.emplace_back(std::shared_ptr<DeviceQueue>(queue.get(), LeaseState(queue)));
}

void HeldEvents::mark(Lease &held) {
  tenure::core::InFlightWork &work = tenure::core::workOf(queue->core);
  std::uint64_t marker = work.addMarker();
  const std::uint64_t marked = marker;
  {
    const std::scoped_lock lock(mutex_);
    if (latest_.load(std::memory_order_relaxed) == &held) {
      // Two are tried, so that leases which are held for long do not make the list grow for ever.
      Lease *next = nullptr;
      for (int tries = 0; tries < 2 && next == nullptr; ++tries) {
        leases_.splice(leases_.end(), leases_, leases_.begin());
        if (leases_.back().handle.use_count() == 1 && &leases_.back() != &held)
          next = &leases_.back();
      }
      if (next == nullptr)
        next = &addLease();
      held.marker = marker;
      marker = std::exchange(next->marker, 0);
      latest_.store(next, std::memory_order_release);
    }
  }
  // Another thread may have added work, and taken the old lease for it, since the marker.
  if (marked != 0 && work.lastTicket() != marked)
    work.addMarker();
  if (marker != 0 && marker != marked)
    work.dropMarker(marker);
}

void HeldEvents::setWaitList(const EventState &event, const Command &command) noexcept {
  auto &lease = *std::get_deleter<LeaseState>(event.queue);
  const std::scoped_lock lock(lease.mutex);
  if (event.queue.use_count() == 2) // The list of leases has one, and `event` the other.
    lease.waitedFor.clear();
  for (const EventState &earlier : command.earlier)
    lease.waitedFor.emplace_back(event.ticket, WeakEvent(earlier));
}

void HeldEvents::waitListOf(const EventState &event, WaitList &list) {
  auto *lease = std::get_deleter<LeaseState>(event.queue);
  if (lease == nullptr)
    return;
  const std::scoped_lock lock(lease->mutex);
  for (const auto &[ticket, earlier] : lease->waitedFor)
    if (ticket == event.ticket)
      list.push_back(earlier);
}

} // namespace sycl::detail
