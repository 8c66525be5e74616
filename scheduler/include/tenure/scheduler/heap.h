#pragma once

#include "tenure/scheduler/memory.h"

namespace tenure::scheduler {

/// What the code under test has freed. A freed block is overwritten and set aside, so that its
/// address comes back only when the strategy says, and a stale pointer reads the same rubbish on
/// every run. Every block is the real allocator's, so anyone may free anyone's.
class Heap {
public:
  /// As a pointer this is not canonical, so following it always faults.
  static constexpr std::uint64_t rubbish = 0xDDDD'DDDD'DDDD'DDDD;
  /// A larger block is really freed.
  static constexpr std::size_t largestKept = std::size_t{1} << 20;
  static constexpr std::size_t largestReused = 1024;

  /// `release` really frees a block.
  explicit Heap(void (*release)(void *)) : release_(release) {}
  Heap(const Heap &) = delete;
  Heap &operator=(const Heap &) = delete;
  ~Heap() { clear(); }

  /// Unless `setsAside`, blocks are really freed, which under ASan gives the better report.
  void begin(bool setsAside);
  /// The latest freed block of `size` to `size + slack` bytes, if the strategy wants it. Else null.
  void *reuse(std::size_t size, std::size_t slack, Scheduler &scheduler);
  /// Tells `memory` too, if that is given, with `isAccess`.
  void free(void *block, std::size_t size, Memory *memory = nullptr, bool isAccess = false);

  /// Whether the word at `address` looks as `free` left it.
  static bool looksFreed(const void *address);
  /// The start of the block that is set aside and has `address` in it, or null. It is slow where
  /// the address `looksFreed`.
  const void *freedBlockAt(const void *address) const;

private:
  struct Block {
    void *address;
    /// 1 more than the index of the block of the same size that was freed before it.
    std::uint32_t previous;
    std::uint32_t size;
  };

  void clear();

  void (*release_)(void *);
  bool setsAside_ = true;
  std::vector<Block> freed_;
  std::size_t bytes_ = 0;
  /// By size, as `Block::previous`.
  std::array<std::uint32_t, largestReused + 1> latest_{};
};

} // namespace tenure::scheduler
