#pragma once

#include "core/program.h"

#include <utility>

namespace tenure::core {

/// The warm kernels that one queue has in flight. Each is held once, however often it is launched,
/// so a launch borrows it from here and writes to nothing that other queues share.
///
/// One thread at a time has the table, and nobody waits for it: a launch that finds it taken goes
/// the ordinary way, and a thread that has seen work finish leaves the sweeping to the holder. To
/// have the table is to have the queue's seat, so a launch needs no other permit.
class Loans {
public:
  struct Loan {
    const KernelRecord *record;
    LibraryId library;
    /// It holds `record`, so no other record can come to that address.
    std::shared_ptr<const BuiltKernel> kernel;
    /// Of its latest launch; 0 if it has had none.
    std::uint64_t ticket;
  };

  /// The table, if it was free.
  class Turn {
  public:
    // Acquires what the last holder released: its changes to the table.
    explicit Turn(Loans &loans) : loans_(loans) {
      std::uint8_t free = 0;
      mine_ = loans.state_.compare_exchange_strong(free, taken, std::memory_order_acquire,
                                                   std::memory_order_relaxed);
    }
    Turn(const Turn &) = delete;
    Turn &operator=(const Turn &) = delete;
    ~Turn() {
      if (mine_)
        loans_.leave(/*sweep=*/loan_ != nullptr && loan_->ticket == 0);
    }

    /// Null unless this has the table and the kernel is in its record's cache.
    Loan *borrow(const KernelRecord &record, Place place, LibraryId library) {
      if (!mine_)
        return nullptr;
      loan_ = loans_.find(record, library);
      if (loan_ == nullptr)
        return loan_ = loans_.add(record, place, library);
      // Relaxed is enough: a launch that is ordered after an unload or an eviction sees the flag,
      // and one that races with it may come first.
      return loan_->kernel->program.uncached.load(std::memory_order_relaxed) ? nullptr : loan_;
    }

  private:
    Loans &loans_;
    bool mine_;
    Loan *loan_ = nullptr;
  };

  /// `retired` is the queue's latest ticket that was seen to finish.
  Loans(Driver::Seat &seat, const std::atomic<std::uint64_t> &retired)
      : state_(seat), retired_(retired) {}

  /// Lets go of the kernels whose work is finished, now or when the holder leaves.
  void sweep() noexcept;

  /// For the holder.
  Loan *find(const KernelRecord &record, LibraryId library) {
    Loan &loan = slotOf(record);
    return loan.record == &record && loan.library == library ? &loan : nullptr;
  }

private:
  static constexpr std::uint8_t taken = Driver::taken, sweepWanted = 2;

  /// Each kernel has one place. The loser of a collision goes the ordinary way until the next
  /// sweep.
  Loan &slotOf(const KernelRecord &record) { return slots_[record.number % slots_.size()]; }
  Loan *add(const KernelRecord &record, Place place, LibraryId library);
  void leave(bool sweep) noexcept;

  Driver::Seat &state_;
  const std::atomic<std::uint64_t> &retired_;
  std::array<Loan, 32> slots_{};
};

} // namespace tenure::core
