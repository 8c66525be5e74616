#pragma once

#include "core/program.h"

#include <utility>

namespace tenure::core {

/// The cached kernels that one queue has in flight. The table holds one reference to each, however
/// often it is launched, so a repeated launch writes to no memory that other queues share.
///
/// A try-lock guards the table, and no thread waits for it. A launch that finds it locked takes the
/// slower path through `InFlightWork::submit`. A thread that wants finished kernels released sets a
/// flag, and the lock's holder does it. The lock is the queue's `Driver::QueueLock`, so its holder
/// may call the driver without a `CallGuard`.
class InFlightKernels {
public:
  struct Entry {
    const KernelRecord *record;
    LibraryId library;
    /// Keeps `record` alive, so no other record can be allocated at that address.
    std::shared_ptr<const BuiltKernel> kernel;
    /// The ticket of its latest launch; 0 if it has had none.
    std::uint64_t ticket;
  };

  /// Locks the table for its own lifetime, unless another thread has it locked.
  class TryLock {
  public:
    // Locking with acquire makes the last holder's changes to the table visible.
    explicit TryLock(InFlightKernels &kernels) : kernels_(kernels) {
      std::uint8_t free = 0;
      owned_ = kernels.state_.compare_exchange_strong(free, locked, std::memory_order_acquire,
                                                      std::memory_order_relaxed);
    }
    TryLock(const TryLock &) = delete;
    TryLock &operator=(const TryLock &) = delete;
    ~TryLock() {
      if (owned_)
        kernels_.unlock(/*release=*/entry_ != nullptr && entry_->ticket == 0);
    }

    /// The kernel's entry, added if need be. Null if the lock was not taken, or the kernel is not
    /// in its record's cache.
    Entry *entryFor(const KernelRecord &record, Place place, LibraryId library) {
      if (!owned_)
        return nullptr;
      entry_ = kernels_.find(record, library);
      if (entry_ == nullptr)
        return entry_ = kernels_.add(record, place, library);
      // Relaxed is enough: a launch that is ordered after an unload or an eviction sees the flag,
      // and one that races with it may come first.
      return entry_->kernel->program.uncached.load(std::memory_order_relaxed) ? nullptr : entry_;
    }

  private:
    InFlightKernels &kernels_;
    bool owned_;
    Entry *entry_ = nullptr;
  };

  /// `retired` is the queue's latest ticket that was seen to finish.
  InFlightKernels(Driver::QueueLock &queueLock, const std::atomic<std::uint64_t> &retired)
      : state_(queueLock), retired_(retired) {}

  /// Releases the kernels whose work has finished: now, or when the holder of the lock unlocks.
  void releaseFinished() noexcept;

  /// The caller must hold the lock.
  Entry *find(const KernelRecord &record, LibraryId library) {
    Entry &entry = slotOf(record);
    return entry.record == &record && entry.library == library ? &entry : nullptr;
  }

private:
  static constexpr std::uint8_t locked = Driver::locked, releaseRequested = 2;

  /// The table is direct-mapped. A kernel whose slot is occupied takes the slower path until the
  /// occupant is released.
  Entry &slotOf(const KernelRecord &record) { return slots_[record.number % slots_.size()]; }
  Entry *add(const KernelRecord &record, Place place, LibraryId library);
  void unlock(bool release) noexcept;

  Driver::QueueLock &state_;
  const std::atomic<std::uint64_t> &retired_;
  std::array<Entry, 32> slots_{};
};

} // namespace tenure::core
