#pragma once

#include "core/tickets.h"
#include "sycl/node.h"

#include <list>

namespace sycl::detail {

/// One of the core's queues, as events see it. A concurrent SYCL queue has several.
struct DeviceQueue : std::enable_shared_from_this<DeviceQueue> {
  DeviceQueue(tenure::Queue core, std::shared_ptr<AsyncErrors> errors, bool concurrent)
      : core(std::move(core)), errors(std::move(errors)), concurrent(concurrent) {}

  bool sharesContextWith(const DeviceQueue &other) const {
    return tenure::Access::state(core)->context == tenure::Access::state(other.core)->context;
  }

  const tenure::Queue core;
  const std::shared_ptr<AsyncErrors> errors;
  /// Whether a wait for an event ends with the event's own command.
  const bool concurrent;
  /// The commands that wait on the host for its work, by ticket. The graph's lock guards it.
  Node::Watchers watchers;
};

/// Gives out the events of one `DeviceQueue`, and has the end of a command marked if its event is
/// still held when later work arrives.
///
/// An event holds its queue through a lease: a `shared_ptr` to the queue with a count of its own.
/// While nobody holds the latest lease it is given out again, so an event that is dropped in time
/// costs no allocation, lock or offload call.
class HeldEvents {
public:
  explicit HeldEvents(std::shared_ptr<DeviceQueue> queue);

  /// Call it before the queue gets more work.
  void markIfHeld() {
    // The acquire makes a new lease's members visible.
    if (Lease *latest = latest_.load(std::memory_order_acquire); latest->handle.use_count() > 1)
      mark(*latest);
  }
  /// The event of the work that was just given `ticket`.
  EventState eventFor(std::uint64_t ticket) const {
    return {latest_.load(std::memory_order_acquire)->handle, ticket, {}};
  }

  /// Keeps the list for `waitListOf` for as long as `event`, which is from `eventFor`, is held.
  static void setWaitList(const EventState &event, const Command &command) noexcept;
  static void waitListOf(const EventState &event, WaitList &list);

  const std::shared_ptr<DeviceQueue> queue;

private:
  struct Lease {
    std::shared_ptr<DeviceQueue> handle;
    /// The marker that was added for its events, or 0.
    std::uint64_t marker = 0;
  };

  Lease &addLease();
  void mark(Lease &held);

  std::mutex mutex_;
  /// The one that was given out longest ago is first. None is removed, so readers need no lock.
  std::list<Lease> leases_;
  std::atomic<Lease *> latest_;
};

} // namespace sycl::detail
