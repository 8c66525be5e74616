// The host's memory, registered with a device. The mock's devices reach all of it anyway, so this
// only records the ranges.
#include "dropin.h"

namespace tenure::dropin {
namespace {

/// The first of the device's ranges that ends after `address`. The caller holds the mutex.
auto rangeFrom(ol_device_impl_t &device, const char *address) {
  const auto next = device.registered.upper_bound(address);
  return next != device.registered.begin() && address < std::prev(next)->second.end
             ? std::prev(next)
             : next;
}

/// A range within a registered one is one more user of that.
void add(ol_device_impl_t &device, const char *start, std::size_t size) {
  if (size == 0)
    refuse(OL_ERRC_INVALID_SIZE, "the memory needs a size");
  const std::scoped_lock lock(records().mutex);
  const auto range = rangeFrom(device, start);
  if (range == device.registered.end() || range->first >= start + size)
    device.registered[start] = {start + size, 1};
  else if (range->first <= start && start + size <= range->second.end)
    ++range->second.users;
  else
    refuse(OL_ERRC_INVALID_ARGUMENT, "a part of the memory is already registered");
}

void remove(ol_device_impl_t &device, const char *address) {
  const std::scoped_lock lock(records().mutex);
  const auto range = rangeFrom(device, address);
  if (range == device.registered.end() || range->first > address)
    refuse(OL_ERRC_INVALID_ARGUMENT, "the memory is not registered");
  if (--range->second.users == 0)
    device.registered.erase(range);
}

} // namespace

// clang-format off
TENURE_ENTRY(olMemRegister, (ol_device_handle_t device, char *memory, std::size_t size,
                             std::uint32_t /*flags*/, void **pinned),
  handle(device), pointer(pinned);
  add(*device, pointer(memory), size);
  *pinned = memory)

// Since 23 it also takes flags, which make no difference here.
TENURE_ENTRY(olMemUnregister, (ol_device_handle_t device, char *memory),
  remove(*handle(device), pointer(memory)))
// clang-format on

} // namespace tenure::dropin
