#pragma once

#include "tenure/mock/chooser.h"

#include <array>
#include <vector>

namespace tenure::executor {

/// The subject's `new` and `delete`. A freed block is overwritten and set aside, so that its
/// address comes back only when the `Chooser` says, and a stale pointer reads the same rubbish on
/// every run.
///
/// Every block is the global allocator's, so the harness and the subject may free each other's.
class Heap {
public:
  Heap() = default;
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;
  ~Heap() { clear(); }

  /// Unless `setsAside`, blocks are really freed, which under ASan gives the better report.
  void begin(bool setsAside);
  void *allocate(std::size_t size, mock::Chooser &chooser);
  /// Call it on the subject's side: TSan must see the overwriting as a write.
  void free(void *block, std::size_t size);
  void clear();

  /// Whether the word at `address` looks as `free` left it.
  static bool looksFreed(const void *address);

private:
  static constexpr std::size_t largest = 1024;
  struct Block {
    void *address;
    /// 1 more than the index of the block of the same size that was freed before it.
    std::uint32_t previous;
    std::uint32_t size;
  };

  bool setsAside_ = true;
  std::vector<Block> freed_;
  std::array<std::uint32_t, largest + 1> latest_{};
};

} // namespace tenure::executor
