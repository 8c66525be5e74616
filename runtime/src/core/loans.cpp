#include "core/loans.h"

namespace tenure::core {

Loans::Loan *Loans::add(const KernelRecord &record, Place place, LibraryId library) {
  Loan &loan = slotOf(record);
  if (loan.kernel)
    return nullptr;
  std::shared_ptr<const BuiltKernel> kernel = record.cached(place, library);
  if (!kernel ||
      kernel->definition.traits.asserts) // Each launch of that needs a record of its own.
    return nullptr;
  loan = {&record, library, std::move(kernel), 0};
  return &loan;
}

// Releases `retired_` to the holder, if there is one; and otherwise acquires the table.
void Loans::sweep() noexcept {
  if ((state_.fetch_or(taken | sweepWanted, std::memory_order_acq_rel) & taken) == 0)
    leave(/*sweep=*/false);
}

void Loans::leave(bool sweep) noexcept {
  // Leaving fails only if a sweep is wanted. Taking the wish acquires the `retired_` behind it.
  for (std::uint8_t only = taken;
       sweep || !state_.compare_exchange_strong(only, 0, std::memory_order_release,
                                                std::memory_order_relaxed);
       only = taken) {
    sweep = false;
    state_.exchange(taken, std::memory_order_acquire);
    const std::uint64_t retired = retired_.load(std::memory_order_relaxed);
    for (Loan &loan : slots_)
      if (loan.kernel && loan.ticket <= retired)
        loan = {};
  }
}

} // namespace tenure::core
