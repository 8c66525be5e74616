// The C++ memory model, for stores that have already been made.
//
// An atomic keeps its last few stores, in the order in which they ran. A load may step back through
// them until it meets one that it cannot miss: one that was written or read by an operation that
// happens before it, or that comes before it in the total order of fences and sequentially
// consistent operations. Relacy and loom do the same.
#pragma once

#include "tenure/scheduler/memory.h"

namespace tenure::scheduler {

class Atomics {
public:
  explicit Atomics(Scheduler &scheduler) : scheduler_(scheduler), order_(scheduler.order()) {}

  /// Returns the value that it reads. `between` is called after it acquires, and before it
  /// releases.
  template <class Between>
  AtomicValue perform(const AtomicOperation &operation, const Between &between) {
    using Kind = AtomicOperation::Kind;
    const AtomicValue value = operation.kind == Kind::Store ? operation.before : read(operation);
    between();
    if (operation.writes())
      write(operation);
    return value;
  }
  void fence(std::memory_order order);
  /// Drops the history of each atomic in the word.
  void forget(std::uintptr_t word) { histories_.erase(word); }
  void clear() { histories_.clear(); }

private:
  struct Store {
    AtomicValue value;
    /// What an acquire that reads it acquires.
    VectorClock released;
    /// The epoch in which each thread first wrote or read it.
    std::vector<std::pair<ThreadId, Epoch>> witnesses;
    /// The first sequentially consistent operation that did, or 0.
    std::uint64_t sequenced = 0;

    bool isKnownTo(const VectorClock &clock) const;
  };
  struct History {
    AddressRange range;
    std::vector<Store> stores;
  };

  AtomicValue read(const AtomicOperation &operation);
  void write(const AtomicOperation &operation);
  std::vector<Store> &storesOf(const AtomicOperation &operation);
  Store &choose(std::vector<Store> &stores, std::memory_order order);
  void witness(Store &store, std::memory_order order);

  Scheduler &scheduler_;
  HappensBefore &order_;
  /// By the word in which they begin.
  std::unordered_map<std::uintptr_t, std::vector<History>> histories_;
};

} // namespace tenure::scheduler
