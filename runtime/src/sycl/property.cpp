// The table that holds the values of property lists, which have room only for an entry's number.
#include "sycl/tenure/device.h"

#include <climits>
#include <deque>
#include <utility>

namespace sycl {
namespace {

constexpr unsigned propertyBits = 12;

struct PropertyTable {
  struct Entry {
    detail::PropertyValues values;
    size_t lists = 0;
    unsigned nextFree = 0;
  };

  Entry &of(unsigned bits) { return entries[bits >> propertyBits]; }

  std::mutex mutex;
  std::deque<Entry> entries;
  /// The size of `entries` if none is free.
  unsigned firstFree = 0;
};

/// Never destroyed, because a static may hold a list.
PropertyTable &propertyTable() {
  static auto *const table = new PropertyTable;
  return *table;
}

} // namespace

property::buffer::context_bound::context_bound(const context &bound)
    : state_(std::make_shared<const context>(bound)) {}

context property::buffer::context_bound::get_context() const { return *state_; }

void property_list::keep(detail::PropertyValues given) {
  PropertyTable &table = propertyTable();
  const std::scoped_lock lock(table.mutex);
  if (table.firstFree > UINT_MAX >> propertyBits)
    detail::raise(errc::memory_allocation, "too many property lists hold a mutex or a context");
  if (table.firstFree == table.entries.size())
    table.entries.emplace_back().nextFree = table.firstFree + 1;
  bits_ |= table.firstFree << propertyBits;
  PropertyTable::Entry &entry = table.of(bits_);
  table.firstFree = entry.nextFree;
  entry.values = std::move(given);
  entry.lists = 1;
}

const detail::PropertyValues &property_list::values() const noexcept {
  PropertyTable &table = propertyTable();
  const std::scoped_lock lock(table.mutex);
  return table.of(bits_).values;
}

void property_list::retain() const noexcept {
  PropertyTable &table = propertyTable();
  const std::scoped_lock lock(table.mutex);
  ++table.of(bits_).lists;
}

void property_list::release() const noexcept {
  detail::PropertyValues dropped; // Its context may end, which must not happen under the lock.
  PropertyTable &table = propertyTable();
  const std::scoped_lock lock(table.mutex);
  PropertyTable::Entry &entry = table.of(bits_);
  if (--entry.lists != 0)
    return;
  dropped = std::move(entry.values);
  entry.nextFree = std::exchange(table.firstFree, bits_ >> propertyBits);
}

} // namespace sycl
