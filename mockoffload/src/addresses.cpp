#include "addresses.h"

#include "tenure/validation/device_watcher.h"

#include <algorithm>
#include <cstdlib>

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): AddressSanitizer's.
extern "C" [[gnu::weak, gnu::visibility("default")]] void
__asan_poison_memory_region(const volatile void *, std::size_t);
extern "C" [[gnu::weak, gnu::visibility("default")]] void
__asan_unpoison_memory_region(const volatile void *, std::size_t);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tenure::mock {
namespace {

constexpr std::size_t redZone = validation::DeviceWatcher::redZone;

/// Tells the program's AddressSanitizer, if it has one.
void setUsable(const void *start, std::size_t size, bool usable) {
  if (__asan_poison_memory_region != nullptr)
    (usable ? __asan_unpoison_memory_region : __asan_poison_memory_region)(start, size);
}

void *allocateWithRedZones(std::size_t size) {
  constexpr std::size_t alignment = 256;
  static_assert(redZone % alignment == 0);
  void *memory = nullptr;
  if (posix_memalign(&memory, alignment, size + (2 * redZone)) != 0)
    return nullptr;
  setUsable(memory, redZone, false);
  setUsable(static_cast<std::byte *>(memory) + redZone + size, redZone, false);
  return static_cast<std::byte *>(memory) + redZone;
}

void freeWithRedZones(void *block) { std::free(static_cast<std::byte *>(block) - redZone); }

} // namespace

void *DeviceMemory::allocate(std::size_t size, Chooser &chooser) {
  Block block{{nullptr, freeWithRedZones}, size};
  if (!freed_.empty() && freed_.back().size == size && chooser.yes(Topic::Reuse, Op::Allocate)) {
    block = std::move(freed_.back());
    freed_.pop_back();
    freedBytes_ -= size;
    setUsable(block.memory.get(), size, true);
  } else if (size <= deviceMemory) {
    block.memory.reset(allocateWithRedZones(size));
  }
  void *address = block.memory.get();
  if (address != nullptr)
    live_.emplace(address, std::move(block));
  return address;
}

bool DeviceMemory::free(void *address, bool poisons) {
  constexpr std::size_t mostKept = std::size_t{64} << 20;
  auto node = live_.extract(address);
  if (!node)
    return false;
  if (poisons)
    setUsable(address, node.mapped().size, false);
  freedBytes_ += node.mapped().size;
  freed_.push_back(std::move(node.mapped()));
  for (; freedBytes_ > mostKept || freed_.size() > 4096; freed_.pop_front())
    freedBytes_ -= freed_.front().size;
  return true;
}

bool DeviceMemory::contains(const void *pointer) const {
  const auto next = live_.upper_bound(pointer);
  return next != live_.begin() && std::prev(next)->second.contains(pointer);
}

bool DeviceMemory::keepsFreed(const void *pointer) const {
  return std::ranges::any_of(freed_, [&](const Block &block) { return block.contains(pointer); });
}

void DeviceMemory::clear() { *this = {}; }

} // namespace tenure::mock
