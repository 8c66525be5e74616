#pragma once

#include "atomics.h"
#include "call_stack.h"
#include "shadow.h"

#include <set>

namespace tenure::scheduler {

struct Memory::State {
  /// Who did something, and where.
  struct Origin {
    std::uintptr_t site = 0;
    StackTable::Id calls = 0;
    ThreadId thread = 0;
  };

  struct Use {
    bool writes = false, atomic = false, frees = false;
  };

  struct Access {
    Origin origin;
    Epoch epoch = 0;
    std::uint32_t next = 0;
    /// A bit for each byte of the word.
    std::uint8_t bytes = 0;
    Use use;
  };

  struct Block {
    AddressRange range{};
    /// A site of 0 says that it was made unseen, or is not freed.
    Origin made, freed;
    /// Counts all allocations from 1.
    std::uint64_t number = 0;
  };

  struct Thread {
    CallStack calls;
    /// Its thread pointer, which leads to its thread-local variables.
    const void *storage = nullptr;
    /// How often each site has come up, by its low bits, which do not depend on where it is loaded.
    std::vector<std::uint16_t> visits;
    /// Reads since it last wrote, or read anything new.
    std::uint32_t idleReads = 0;
  };

  explicit State(Scheduler &scheduler)
      : scheduler(scheduler), order(scheduler.order()), atomics(scheduler) {}

  Thread &self() {
    const ThreadId id = scheduler.current();
    if (threads.size() <= id)
      threads.resize(id + 1);
    return threads[id];
  }
  Origin here() { return {caller.site, self().calls.id(stacks), scheduler.current()}; }
  MemoryError::Stack stackOf(StackLog::Role role, const Origin &origin) const {
    return {role, origin.thread, stacks.addresses(origin.calls, origin.site)};
  }
  /// Whether the two sites are together in an error for the first time in this case.
  bool isNew(std::uintptr_t one, std::uintptr_t other) {
    return reported.emplace(one, other).second;
  }

  // accesses.cpp
  void noteUnseen();
  void offerSwitch(AddressRange range, bool writes);
  void check(AddressRange range, Use use);
  bool races(const Access &earlier, std::uint8_t bytes, Use use);
  bool checkWord(Cell &cell, std::uint8_t bytes, Use use, bool records);
  void dropAccesses(Cell &cell);
  void dropAtomics(std::uintptr_t word, Cell &cell);
  void reportRace(Access earlier, Use use);
  // blocks.cpp
  void reportFreed(StopReason problem, std::uint32_t index, AddressRange range, Use use);

  Scheduler &scheduler;
  HappensBefore &order;
  Options options;
  Shadow shadow;
  StackTable stacks;
  Pool<Access> accesses;
  Pool<Block> blocks;
  Atomics atomics;
  std::vector<Thread> threads;
  std::set<std::pair<std::uintptr_t, std::uintptr_t>> reported;
  /// How many blocks were ever made, how many before this case, and how many of its own are live.
  std::uint64_t blocksMade = 0, blocksBefore = 0, liveBlocks = 0;
  /// Where the latest caller was instrumented, so that the next is probably too.
  std::uintptr_t instrumentedPage = 0;
};

} // namespace tenure::scheduler
