// The part of `InFlightWork` that tells one submission's end from that of the later ones.
#include "core/in_flight_work.h"

namespace tenure::core {

InFlightWork::Marker InFlightWork::record() {
  Marker made{lastTicket(), std::make_shared<InContext<EventHandle>>(queue_.context())};
  made.event->create("record an event",
                     [&](const Driver::CallGuard &guard) { return guard->createEvent(queue()); });
  return made;
}

InFlightWork::Marker InFlightWork::markerFor(std::uint64_t ticket) {
  const std::scoped_lock lock(mutex_);
  const auto found = markers_.lower_bound(ticket);
  return found == markers_.end() ? Marker{} : Marker{found->first, found->second.event};
}

InFlightWork::Marker InFlightWork::earliestMarker(std::uint64_t ticket) {
  if (Marker kept = markerFor(ticket); kept.event)
    return kept;
  Marker made = record();
  // Another thread may have marked the queue and added work before `record` reached the driver.
  Marker kept = markerFor(ticket);
  return kept.event ? std::move(kept) : std::move(made);
}

std::uint64_t InFlightWork::addMarker() {
  // A stale value is a lower one, and only leads to the same test under the lock.
  if (retired_.load(std::memory_order_relaxed) == lastTicket())
    return 0;
  Marker made;
  std::unique_lock lock(mutex_);
  made.ticket = lastTicket();
  if (made.ticket > retired_ && !markers_.contains(made.ticket)) {
    lock.unlock();
    made = record();
    lock.lock();
  }
  if (made.ticket <= retired_)
    return 0;
  ++markers_.try_emplace(made.ticket, made.event).first->second.holders;
  return made.ticket;
}

void InFlightWork::dropMarker(std::uint64_t ticket) noexcept {
  decltype(markers_)::node_type unused;
  const std::scoped_lock lock(mutex_);
  if (const auto found = markers_.find(ticket);
      found != markers_.end() && --found->second.holders == 0)
    unused = markers_.extract(found);
}

bool InFlightWork::poll(const Driver::CallGuard &guard, std::uint64_t ticket) {
  auto *events = sideInterfaceOf<OffloadEvents>(*guard);
  if (const Marker marker = markerFor(ticket); marker.event && events != nullptr) {
    const Result<bool> over = events->queryEvent(marker.event->get());
    if (over.status.ok() && over.value)
      retire(guard, marker.ticket, {});
    if (over.status.code != Errc::Unsupported && over.status.code != Errc::DeviceLost)
      return check(over, "ask whether an event is complete");
  }
  check(query(guard), "ask whether a queue has finished");
  return retired(ticket);
}

void InFlightWork::finish(const Driver::CallGuard &guard, std::uint64_t ticket) {
  if (retired(ticket))
    return;
  const Marker marker = earliestMarker(ticket);
  const Status status = (InDriverWait(), guard->syncEvent(marker.event->get()));
  if (status.ok() || status.code == Errc::DeviceLost)
    retire(guard, marker.ticket, status);
  check(status, "wait for an event");
}

void InFlightWork::follow(const std::shared_ptr<InFlightWork> &source, std::uint64_t ticket) {
  if (source.get() == this || source->retired(ticket))
    return;
  const Marker marker = source->earliestMarker(ticket);
  Held one;
  one.push_back({marker.event, 0, source, marker.ticket});
  const Driver::CallGuard guard = queue_.context()->driver->enter();
  check(guard->waitEvent(queue(), marker.event->get()), "make a queue wait for an event");
  const std::scoped_lock lock(mutex_);
  one.front().ticket = nextTicket();
  kept_.splice(kept_.end(), one);
}

} // namespace tenure::core
