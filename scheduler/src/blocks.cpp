// The heap's blocks: where they were made and freed, their use after that, and those that leak.
#include "memory_state.h"
#include "tenure/scheduler/heap.h"
#include "tenure/scheduler/libraries.h"

#include <utility>

namespace tenure::scheduler {
namespace {

std::string bytesText(std::size_t count) {
  return std::to_string(count) + (count == 1 ? " byte" : " bytes");
}

/// Follows every aligned word that could be a pointer into a block.
class Reachability {
public:
  /// They must be sorted.
  explicit Reachability(std::vector<AddressRange> blocks)
      : blocks_(std::move(blocks)), reached_(blocks_.size()) {}

  void addRoot(AddressRange root) {
    auto block = std::ranges::upper_bound(blocks_, root.begin, {}, &AddressRange::end);
    for (; block != blocks_.end() && block->begin < root.end; root.begin = block++->end)
      follow({root.begin, std::max(root.begin, block->begin)});
    if (root.begin < root.end)
      follow(root);
  }
  bool reached(std::size_t block) const { return reached_[block]; }

private:
  void follow(AddressRange start) {
    // The C library's allocator points to a free chunk's header, which is the end of the block
    // before.
    const bool inSystem = codeAt(start.begin) == CodeKind::System;
    for (scan(start, inSystem); !unscanned_.empty();) {
      const AddressRange next = unscanned_.back();
      unscanned_.pop_back();
      scan(next, false);
    }
  }

  [[clang::no_sanitize("address")]] void scan(AddressRange range, bool skipsLastWords) {
    for (std::uintptr_t word = (range.begin + Cell::bytes - 1) / Cell::bytes * Cell::bytes;
         word + Cell::bytes <= range.end; word += Cell::bytes) {
      const std::uintptr_t value = *std::bit_cast<const std::uintptr_t *>(word);
      if (value < blocks_.front().begin || value > blocks_.back().end)
        continue;
      const auto block =
          std::prev(std::ranges::upper_bound(blocks_, value, {}, &AddressRange::begin));
      const auto index = static_cast<std::size_t>(block - blocks_.begin());
      const std::uintptr_t end = block->end - (skipsLastWords ? Cell::bytes : 0);
      if (!reached_[index] && (value == block->begin || value < end)) {
        reached_[index] = true;
        unscanned_.push_back(*block);
      }
    }
  }

  std::vector<AddressRange> blocks_, unscanned_;
  std::vector<bool> reached_;
};

} // namespace

void Memory::forget(AddressRange range) {
  State &state = *state_;
  state.shadow.forEach(range, [&](std::uintptr_t word, Cell &cell) {
    if (std::bit_cast<std::uint64_t>(cell) == 0)
      return;
    Cell old = std::exchange(cell, {}); // What follows may free, and so come here again.
    if (old.accesses != 0)
      state.dropAccesses(old);
    if (old.atomics != 0)
      state.dropAtomics(word, old);
    if (old.block != 0 && state.blocks[old.block].range.begin == word) {
      state.liveBlocks -= old.freed == 0 && state.blocks[old.block].number > state.blocksBefore;
      state.blocks.remove(old.block);
    }
  });
}

void Memory::allocated(AddressRange block) {
  State &state = *state_;
  forget({block.begin, std::max(block.end, block.begin + 1)});
  if (caller.site == 0)
    return;
  ++state.liveBlocks;
  const std::uint32_t index = state.blocks.add({block, state.here(), {}, ++state.blocksMade});
  state.shadow.at(block.begin).block = index & Cell::mostBlocks;
}

std::size_t Memory::sizeOf(const void *block) const {
  const Cell *cell = state_->shadow.find(std::bit_cast<std::uintptr_t>(block));
  return cell != nullptr && cell->block != 0 ? state_->blocks[cell->block].range.size() : 0;
}

bool Memory::freed(AddressRange block, bool isAccess) {
  State &state = *state_;
  Cell &first = state.shadow.at(block.begin);
  if (first.freed != 0) {
    state.reportFreed(StopReason::DoubleFree, first.block, block, {.frees = true});
    return false;
  }
  state.order.catchUp(state.scheduler.current());
  if (isAccess && !state.order.isSequential())
    state.check(block, {.writes = true, .frees = true});
  if (first.block == 0)
    first.block = state.blocks.add({.range = block}) & Cell::mostBlocks;
  State::Block &record = state.blocks[first.block];
  state.liveBlocks -= record.number > state.blocksBefore;
  record.freed = state.here();
  first.freed = 1;
  if (block.size() > Heap::largestKept)
    return true;
  for (std::uintptr_t word = block.begin + Cell::bytes; word < block.end; word += Cell::bytes) {
    Cell &cell = state.shadow.at(word);
    cell.block = first.block;
    cell.freed = 1;
  }
  return true;
}

void Memory::State::reportFreed(StopReason problem, std::uint32_t index, AddressRange range,
                                Use use) {
  using enum StackLog::Role;
  const Block block = blocks[index];
  if (!isNew(block.freed.site, caller.site))
    return;
  MemoryError error{problem, "a block of memory is freed twice", {}};
  if (!use.frees)
    error.message = nameOf(scheduler.current()) + (use.writes ? " writes " : " reads ") +
                    bytesText(range.size()) + " at offset " +
                    std::to_string(static_cast<std::ptrdiff_t>(range.begin - block.range.begin)) +
                    " of a freed block of " + bytesText(block.range.size());
  error.stacks.push_back(stackOf(use.frees ? Failure : use.writes ? Write : Read, here()));
  for (const auto &[role, origin] : {std::pair(Freed, block.freed), std::pair(Made, block.made)})
    if (origin.site != 0)
      error.stacks.push_back(stackOf(role, origin));
  options.report(error);
}

void Memory::checkLeaks(const std::function<std::vector<AddressRange>()> &roots) {
  State &state = *state_;
  if (state.liveBlocks == 0)
    return;
  std::vector<State::Block> live;
  for (const State::Block &block : state.blocks.items())
    if (block.number != 0 && state.shadow.find(block.range.begin)->freed == 0)
      live.push_back(block);
  std::ranges::sort(live, {}, [](const State::Block &block) { return block.range.begin; });
  std::vector<AddressRange> ranges(live.size());
  std::ranges::transform(live, ranges.begin(), &State::Block::range);
  Reachability reachability(std::move(ranges));
  for (const AddressRange root : roots())
    reachability.addRoot(root);

  std::vector<State::Block> leaked;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < live.size(); ++i)
    if (!reachability.reached(i) && live[i].number > state.blocksBefore)
      bytes += leaked.emplace_back(live[i]).range.size();
  std::ranges::sort(leaked, {}, &State::Block::number);
  const std::string others = leaked.size() == 1
                                 ? ""
                                 : "; " + std::to_string(leaked.size()) + " blocks and " +
                                       bytesText(bytes) + " leak in all";
  for (const State::Block &block : leaked)
    if (state.isNew(block.made.site, block.made.calls))
      state.options.report({StopReason::Leak,
                            "nothing points to a block of " + bytesText(block.range.size()) +
                                " of host memory" + others,
                            {state.stackOf(StackLog::Role::Made, block.made)}});
}

std::vector<AddressRange> Memory::variables() const {
  struct Search {
    const State &state;
    std::vector<AddressRange> found;
  } search{*state_, {}};
  const auto add = [](dl_phdr_info *library, std::size_t /*size*/, void *data) {
    auto &[state, found] = *static_cast<Search *>(data);
    if (codeAt(std::bit_cast<std::uintptr_t>(library->dlpi_phdr)) != CodeKind::Instrumented)
      return 0;
    for (const Elf64_Phdr &segment : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
      const std::uintptr_t start = library->dlpi_addr + segment.p_vaddr;
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
        found.push_back({start, start + segment.p_memsz});
      for (const State::Thread &thread : state.threads)
        if (segment.p_type == PT_TLS && thread.storage != nullptr) {
          // The ABI's dynamic thread vector: two words for each library, after its length.
          const std::intptr_t *vector = static_cast<std::intptr_t *const *>(thread.storage)[1];
          const auto slot = static_cast<std::intptr_t>(library->dlpi_tls_modid);
          if (slot <= vector[-2] && vector[2 * slot] > 0)
            found.push_back(
                AddressRange::of(std::bit_cast<void *>(vector[2 * slot]), segment.p_memsz));
        }
    }
    return 0;
  };
  dl_iterate_phdr(add, &search);
  return search.found;
}

} // namespace tenure::scheduler
