#pragma once

#include "core/loans.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

namespace tenure::core {

/// An offload queue, and what its unfinished work needs kept alive.
///
/// Each submission gets a ticket once the driver has it. Whoever then sees the queue finish may
/// release everything up to the ticket that was current before they looked.
class Backlog {
public:
  using Enqueue = llvm::function_ref<void(const Driver::Permit &, QueueHandle, AssertRecord *)>;

  Backlog(const std::shared_ptr<NativeContext> &context, std::size_t device);

  /// Calls `enqueue`, and keeps `program` until that work is seen to finish. `asserting`, a kernel
  /// of the program, asks for a record of failed asserts.
  void submit(std::shared_ptr<const Program> program, const KernelRecord *asserting,
              Enqueue enqueue);

  /// The same for work that runs no program. It needs `kept`, if that is not null.
  void submit(std::shared_ptr<const void> kept,
              llvm::function_ref<void(const Driver::Permit &, QueueHandle)> enqueue);

  QueueHandle queue() const { return queue_.get(); }
  /// For work that the driver has just taken, and whose needs the caller holds. A thread that reads
  /// the ticket in `lastTicket` acquires that call, so its wait covers the work.
  std::uint64_t nextTicket() { return lastTicket_.fetch_add(1, std::memory_order_release) + 1; }
  std::uint64_t lastTicket() const { return lastTicket_.load(std::memory_order_acquire); }
  Loans &loans() { return loans_; }
  /// Whether the work up to `ticket` was seen to finish. Throws if the device was seen to be lost.
  bool retired(std::uint64_t ticket);

  /// Waits for the work submitted so far. Work on a lost device counts as finished, but may never
  /// have run, so every wait from then on fails.
  Status finish(const Driver::Permit &permit) noexcept;
  /// Releases what finished work held, without waiting. Returns whether all work is finished.
  bool poll(const Driver::Permit &permit) noexcept;
  /// The first assert that failed since the last call, in work that was seen to finish.
  std::optional<Error> takeFailedAssert();

private:
  struct Pin {
    std::shared_ptr<const Program> program;
    std::uint64_t ticket = 0;
    /// Threads between pinning and getting their ticket.
    unsigned submitting = 0;
  };
  struct Kept {
    std::shared_ptr<const void> object;
    std::uint64_t ticket = 0;
  };
  struct Watch {
    explicit Watch(std::shared_ptr<NativeContext> context) : memory(std::move(context)) {}
    AssertRecord *record() const { return static_cast<AssertRecord *>(memory.get().address); }

    InContext<MemoryHandle> memory;
    std::string kernel;
    std::uint64_t ticket = 0;
  };

  /// Makes the queue, and returns its seat.
  Driver::Seat &open();
  std::list<Watch> watch(const KernelRecord &kernel);
  /// The latest ticket, or 0 if there is nothing to wait for.
  std::uint64_t outstanding();
  void retire(const Driver::Permit &permit, std::uint64_t ticket, Status seen) noexcept;

  const std::size_t device_;
  InContext<QueueHandle> queue_;
  std::mutex mutex_;
  std::atomic<std::uint64_t> lastTicket_ = 0;
  /// Written under the lock.
  std::atomic<std::uint64_t> retired_ = 0;
  Loans loans_;
  /// A success until the device is lost.
  Status health_;
  std::map<ProgramId, Pin> pins_;
  std::list<Kept> kept_;
  /// Records in use, by ticket, and records to use again: allocating host memory is slow.
  std::list<Watch> watches_, spare_;
  std::optional<std::pair<std::string, AssertRecord>> failedAssert_;
};

} // namespace tenure::core
