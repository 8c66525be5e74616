#include "addresses.h"

#include <algorithm>
#include <cstdlib>

namespace tenure::mock {

void *DeviceMemory::allocate(std::size_t size, Chooser &chooser) {
  constexpr std::size_t alignment = 256;

  Block block{{nullptr, std::free}, size};
  if (!freed_.empty() && freed_.back().size == size && chooser.yes(Topic::Reuse, Op::Allocate)) {
    block = std::move(freed_.back());
    freed_.pop_back();
    freedBytes_ -= size;
  } else if (size <= deviceMemory) {
    block.memory.reset(
        std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment));
  }
  void *address = block.memory.get();
  if (address != nullptr)
    live_.emplace(address, std::move(block));
  return address;
}

bool DeviceMemory::free(void *address) {
  constexpr std::size_t mostKept = std::size_t{64} << 20;
  auto node = live_.extract(address);
  if (!node)
    return false;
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
