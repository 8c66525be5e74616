#include "threads/heap.h"

#include "threads/side.h"

#include <bit>
#include <cstring>
#include <utility>

namespace tenure::executor {
namespace {

/// As a pointer it is not canonical, so following it always faults.
constexpr int rubbish = 0xDD;

} // namespace

void Heap::begin(bool setsAside) {
  clear();
  setsAside_ = setsAside;
}

void *Heap::allocate(std::size_t size, mock::Chooser &chooser) {
  if (size > largest || latest_[size] == 0 || !chooser.yes(mock::Topic::Reuse, mock::Op::New))
    return ::operator new(size);
  Block &block = freed_[latest_[size] - 1];
  latest_[size] = block.previous;
  sanitizers::unpoison(block.address, size);
  takeOver(block.address);
  return std::exchange(block.address, nullptr);
}

void Heap::free(void *block, std::size_t size) {
  constexpr std::size_t mostKept = std::size_t{1} << 18;
  if (!setsAside_ || size > largest || block == nullptr) {
    ::operator delete(block);
    return;
  }
  std::memset(block, rubbish, size);
  sanitizers::release(block);
  sanitizers::poison(block, size);
  const On harness(Side::Harness);
  if (freed_.size() == mostKept)
    clear();
  freed_.push_back({block, latest_[size], static_cast<std::uint32_t>(size)});
  latest_[size] = static_cast<std::uint32_t>(freed_.size());
}

void Heap::clear() {
  for (const Block &block : freed_) {
    latest_[block.size] = 0;
    if (block.address != nullptr)
      sanitizers::unpoison(block.address, block.size);
    ::operator delete(block.address);
  }
  freed_.clear();
}

// It may look past a flag of one byte, though never into another page.
[[clang::no_sanitize("address")]] bool Heap::looksFreed(const void *address) {
  const auto word = std::bit_cast<std::uintptr_t>(address) / 4 * 4;
  return *std::bit_cast<const volatile std::uint32_t *>(word) == rubbish * 0x01010101U;
}

} // namespace tenure::executor
