// Which accesses of one launch's work-items happen before which: through barriers, and through
// fences and atomic operations whose scopes include both sides.
#pragma once

#include "command_order.h"
#include "shadow.h"

#include <unordered_map>

namespace tenure::checker {

/// For runs of work-items, the phase before which their accesses are known. Work-items mostly run
/// in the order of their numbers, so a few runs are enough.
class ItemClock {
public:
  bool knows(Stamp stamp) const;
  bool empty() const { return runs_.empty(); }
  void add(std::uint32_t first, std::uint32_t count, std::uint32_t phase);
  /// Past a limit on the runs it knows more than it should, which can only hide a race.
  void join(const ItemClock &other);

private:
  struct Run {
    std::uint64_t first, end;
    std::uint32_t phase;
  };
  std::vector<Run> runs_;
};

class ItemOrder {
public:
  /// A group, or a sub-group.
  struct Team {
    std::uint32_t first = 0, size = 0;
    /// The phase that began at its latest barrier, and what its members had acquired by then.
    std::uint32_t phase = 0;
    ItemClock known = {};

    bool contains(std::uint32_t item) const { return item - first < size; }
  };
  struct Item {
    /// What it has acquired; what its next acquire fence will, of each reach; and what its latest
    /// release fence of each reach has released.
    ItemClock known, fromGroup, fromDevice, toGroup, toDevice;
    std::uint32_t phase = 0;
  };
  struct Group : Team {
    void begin(std::uint32_t firstItem, std::uint32_t items, std::uint32_t lanes);

    unsigned subGroupShift = 0;
    std::uint32_t latestPhase = 0;
    std::vector<Team> subGroups;
    /// Empty until one of them has a fence or reads what was released.
    std::vector<Item> items;
  };

  /// Makes that work-item the running one.
  void resume(Group &group, unsigned linearId) {
    group_ = &group;
    subGroup_ = &group.subGroups[linearId >> group.subGroupShift];
    item = group.first + linearId;
    phase = std::max(
        {group.phase, subGroup_->phase, group.items.empty() ? 0 : group.items[linearId].phase});
  }
  /// Of the sub-group that has `first`, or the whole group.
  static void passBarrier(Group &group, unsigned first, bool wholeGroup);

  /// Whether an access of this launch happens before what the running work-item does now.
  [[gnu::always_inline]] bool follows(Stamp earlier) const {
    return earlier.item == item ||
           (earlier.phase < group_->phase && group_->contains(earlier.item)) ||
           (earlier.phase < subGroup_->phase && subGroup_->contains(earlier.item)) ||
           (synchronises && hasAcquired(earlier));
  }
  /// Whether a scope of the running work-item has `other` in it, and so the other way round.
  bool includes(Scope scope, std::uint32_t other) const;

  void acquire(Scope scope);
  void release(Scope scope);
  void readAtomic(Address address);
  /// An update continues what earlier writes have released.
  void writeAtomic(Address address, bool updates);

  /// The running work-item's.
  std::uint32_t item = 0, phase = 0;
  /// Whether any work-item has released anything.
  bool synchronises = false;

private:
  struct Released {
    ItemClock toDevice;
    /// By the first work-item of the group; only the latest few.
    std::vector<std::pair<std::uint32_t, ItemClock>> toGroups;
  };

  bool hasAcquired(Stamp earlier) const;
  Item &self();

  /// Until `resume`, there is one work-item.
  Group alone_;
  Group *group_ = &alone_;
  Team *subGroup_ = &alone_;
  std::unordered_map<Address, Released> atomics_;
};

} // namespace tenure::checker
