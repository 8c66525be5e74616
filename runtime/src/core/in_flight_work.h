#pragma once

#include "core/in_flight_kernels.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace tenure::core {

/// An offload queue, and the objects that must stay alive until its work has finished.
///
/// Each submission gets a ticket, a rising number, once the driver has accepted it. A thread that
/// reads the latest ticket and then sees the queue finish may release everything up to that ticket.
/// So may one that sees the end of a marker, which is a driver's event recorded after that ticket,
/// or the end of another queue's work that had to follow such a marker.
class InFlightWork {
public:
  using Enqueue = llvm::function_ref<void(const Driver::CallGuard &, QueueHandle, AssertRecord *)>;

  struct HeldObject {
    std::shared_ptr<const void> object;
    std::uint64_t ticket = 0;
    /// If `object` is another queue's marker: that queue, and the marker's ticket there.
    std::weak_ptr<InFlightWork> source{};
    std::uint64_t sourceTicket = 0;
  };
  using Held = std::list<HeldObject>;

  InFlightWork(const std::shared_ptr<NativeContext> &context, std::size_t device);

  /// Calls `enqueue`, and keeps `program` until that work is seen to finish. If `asserting` is not
  /// null, it is the kernel being launched, and `enqueue` gets a record for failed asserts.
  void submit(std::shared_ptr<const Program> program, const KernelRecord *asserting,
              Enqueue enqueue);

  /// The same for work that runs no program. It keeps `kept` alive, if that is not null.
  void submit(std::shared_ptr<const void> kept,
              llvm::function_ref<void(const Driver::CallGuard &, QueueHandle)> enqueue);

  /// Keeps `objects` until the work submitted so far is seen to finish.
  void keep(Held objects) noexcept;
  /// Holds later work back until that of `source`, in the same context, has reached `ticket`.
  void follow(const std::shared_ptr<InFlightWork> &source, std::uint64_t ticket);

  /// Marks the end of the work so far. Returns the ticket to give to `dropMarker`, or 0 if that
  /// work is over. A marker also goes when its work is seen to finish.
  std::uint64_t addMarker();
  void dropMarker(std::uint64_t ticket) noexcept;

  QueueHandle queue() const { return queue_.get(); }
  /// Call it after the driver has accepted the work, while holding what that work needs. It
  /// releases and `lastTicket` acquires, so a wait that starts after reading a ticket covers its
  /// work.
  std::uint64_t nextTicket() { return lastTicket_.fetch_add(1, std::memory_order_release) + 1; }
  std::uint64_t lastTicket() const { return lastTicket_.load(std::memory_order_acquire); }
  InFlightKernels &kernels() { return kernels_; }
  /// Whether the work up to `ticket` was seen to finish. Throws if the device was seen to be lost.
  bool retired(std::uint64_t ticket);
  /// The same, where only a wait or a poll of the whole queue counts.
  bool drained(std::uint64_t ticket);
  /// As `retired`, but false for a lost device.
  bool succeeded(std::uint64_t ticket) noexcept;

  /// Waits for the work submitted so far. Work on a lost device counts as finished, but may never
  /// have run, so every wait from then on fails.
  Status finish(const Driver::CallGuard &guard) noexcept;
  /// Releases what finished work held, without waiting. Returns whether all work is finished.
  bool poll(const Driver::CallGuard &guard) noexcept;
  /// The same two for the work up to `ticket`. They throw if the driver fails.
  void finish(const Driver::CallGuard &guard, std::uint64_t ticket);
  bool poll(const Driver::CallGuard &guard, std::uint64_t ticket);
  /// As `Driver::awaitDrained`.
  Status awaitDrained() const { return queue_.context()->driver->awaitDrained(queue_.owner()); }
  /// Has `flag` set when another queue shows that all of this one's work is over.
  void flagWhenOver(std::atomic<bool> &flag) noexcept;
  /// The first assert that failed since the last call, in work that was seen to finish.
  std::optional<Error> takeFailedAssert();

private:
  struct HeldProgram {
    std::shared_ptr<const Program> program;
    std::uint64_t ticket = 0;
    /// How many threads have added this entry and do not have their ticket yet.
    unsigned submitting = 0;
  };
  struct Marker {
    std::uint64_t ticket = 0;
    std::shared_ptr<InContext<EventHandle>> event;
  };
  struct KeptMarker {
    std::shared_ptr<InContext<EventHandle>> event;
    unsigned holders = 0;
  };
  struct AssertSlot {
    explicit AssertSlot(std::shared_ptr<NativeContext> context) : memory(std::move(context)) {}
    AssertRecord *record() const { return static_cast<AssertRecord *>(memory.get().address); }

    InContext<MemoryHandle> memory;
    std::string kernel;
    std::uint64_t ticket = 0;
  };

  /// With so many in use, a launch that needs another first waits for the queue. CUDA blocks a
  /// launch at about that depth too.
  static constexpr std::size_t mostAssertSlots = 1024;

  /// Creates the offload queue, and returns its lock.
  Driver::QueueLock &open();
  std::list<AssertSlot> takeAssertSlot(const Driver::CallGuard &guard, const KernelRecord &kernel);
  /// The latest ticket, or 0 if there is nothing to wait for.
  std::uint64_t outstanding();
  void retire(const Driver::CallGuard &guard, std::uint64_t ticket, Status seen) noexcept;
  /// Leaves the other queues alone. Adds what `kept_` held to `done`.
  void retireOwn(std::uint64_t ticket, Status seen, Held &done) noexcept;
  Result<bool> query(const Driver::CallGuard &guard) noexcept;

  Marker record();
  /// The first kept marker that covers `ticket`, if any; and the same, recorded now if need be.
  Marker markerFor(std::uint64_t ticket);
  Marker earliestMarker(std::uint64_t ticket);

  const std::size_t device_;
  InContext<QueueHandle> queue_;
  std::mutex mutex_;
  std::atomic<std::uint64_t> lastTicket_ = 0;
  /// Written under the lock.
  std::atomic<std::uint64_t> retired_ = 0;
  InFlightKernels kernels_;
  /// A success until the device is lost.
  Status deviceStatus_;
  std::map<ProgramId, HeldProgram> programs_;
  Held kept_;
  std::map<std::uint64_t, KeptMarker> markers_;
  std::uint64_t drained_ = 0;
  std::atomic<bool> *overFlag_ = nullptr;
  /// Slots in use, in the order of their tickets, and slots to reuse: allocating host memory is
  /// slow.
  std::list<AssertSlot> assertSlots_, spareSlots_;
  std::optional<std::pair<std::string, AssertRecord>> failedAssert_;
};

} // namespace tenure::core
