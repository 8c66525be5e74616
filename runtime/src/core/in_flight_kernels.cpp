#include "core/in_flight_kernels.h"

namespace tenure::core {

InFlightKernels::Entry *InFlightKernels::add(const KernelRecord &record, Place place,
                                             LibraryId library) {
  Entry &entry = slotOf(record);
  if (entry.kernel)
    return nullptr;
  std::shared_ptr<const BuiltKernel> kernel = record.cached(place, library);
  if (!kernel || kernel->definition.traits.asserts) // Each launch needs an assert record.
    return nullptr;
  entry = {&record, library, std::move(kernel), 0};
  return &entry;
}

// If the lock is held, the release makes this thread's write to `retired_` visible to the holder.
// If it is free, the acquire makes the table visible to this thread.
void InFlightKernels::releaseFinished() noexcept {
  if ((state_.fetch_or(locked | releaseRequested, std::memory_order_acq_rel) & locked) == 0)
    unlock(/*release=*/false);
}

void InFlightKernels::unlock(bool release) noexcept {
  // Unlocking fails only if `releaseRequested` is set. Clearing that flag with acquire makes the
  // requester's write to `retired_` visible.
  for (std::uint8_t only = locked;
       release || !state_.compare_exchange_strong(only, 0, std::memory_order_release,
                                                  std::memory_order_relaxed);
       only = locked) {
    release = false;
    state_.exchange(locked, std::memory_order_acquire);
    const std::uint64_t retired = retired_.load(std::memory_order_relaxed);
    for (Entry &entry : slots_)
      if (entry.kernel && entry.ticket <= retired)
        entry = {};
  }
}

} // namespace tenure::core
