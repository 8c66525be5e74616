#include "tenure/scheduler/heap.h"

#include "tenure/scheduler/sanitizers.h"

#include <bit>
#include <cstring>
#include <ranges>
#include <utility>

namespace tenure::scheduler {

void Heap::begin(bool setsAside) {
  clear();
  setsAside_ = setsAside;
}

void *Heap::reuse(std::size_t size, std::size_t slack, Scheduler &scheduler) {
  for (; slack != 0 && size < largestReused && latest_[size] == 0; --slack)
    ++size;
  if (size > largestReused || latest_[size] == 0 ||
      scheduler.strategy().choose({Topic::Reuse, {PointKind::New}, scheduler.current()}) == 0)
    return nullptr;
  Block &block = freed_[latest_[size] - 1];
  latest_[size] = block.previous;
  bytes_ -= size;
  sanitizers::unpoison(block.address, size);
  return std::exchange(block.address, nullptr);
}

void Heap::free(void *block, std::size_t size, Memory *memory, bool isAccess) {
  constexpr std::size_t mostBlocks = std::size_t{1} << 18, mostBytes = std::size_t{64} << 20;
  if (memory != nullptr && !memory->freed(AddressRange::of(block, size), isAccess))
    return;
  if (!setsAside_ || size > largestKept || block == nullptr)
    return release_(block);
  std::memset(block, rubbish & 0xFF, size);
  sanitizers::poison(block, size);
  if (freed_.size() == mostBlocks || bytes_ > mostBytes)
    clear();
  bytes_ += size;
  freed_.push_back({block, 0, static_cast<std::uint32_t>(size)});
  if (size <= largestReused)
    freed_.back().previous =
        std::exchange(latest_[size], static_cast<std::uint32_t>(freed_.size()));
}

void Heap::clear() {
  for (const Block &block : freed_) {
    if (block.size <= largestReused)
      latest_[block.size] = 0;
    if (block.address != nullptr)
      sanitizers::unpoison(block.address, block.size);
    release_(block.address);
  }
  freed_.clear();
  bytes_ = 0;
}

// It may look past a flag of one byte, though never into another page.
[[clang::no_sanitize("address")]] bool Heap::looksFreed(const void *address) {
  const auto word = std::bit_cast<std::uintptr_t>(address) / 4 * 4;
  return *std::bit_cast<const volatile std::uint32_t *>(word) == (rubbish & UINT32_MAX);
}

const void *Heap::freedBlockAt(const void *address) const {
  if (!looksFreed(address))
    return nullptr;
  for (const Block &block : std::views::reverse(freed_))
    if (std::bit_cast<std::uintptr_t>(address) - std::bit_cast<std::uintptr_t>(block.address) <
        block.size)
      return block.address;
  return nullptr;
}

} // namespace tenure::scheduler
