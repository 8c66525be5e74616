#pragma once

#include "tenure/scheduler/caller.h"
#include "tenure/scheduler/strategy.h"

#include <vector>

namespace tenure::scheduler {

/// Every chain of calls that has been asked for, each stored once. 0 is the empty one.
class StackTable {
public:
  using Id = std::uint32_t;

  Id extend(Id outer, std::uintptr_t returnAddress) {
    // A function makes few different calls, so its list of them is short.
    Id id = calls_[outer].firstInner;
    while (id != 0 && calls_[id].returnAddress != returnAddress)
      id = calls_[id].next;
    if (id != 0)
      return id;
    calls_.push_back({returnAddress, outer, 0, calls_[outer].firstInner});
    return calls_[outer].firstInner = static_cast<Id>(calls_.size() - 1);
  }

  /// Innermost first, from `site`.
  std::vector<std::uintptr_t> addresses(Id calls, std::uintptr_t site) const {
    std::vector<std::uintptr_t> all{site};
    for (; calls != 0; calls = calls_[calls].outer)
      all.push_back(calls_[calls].returnAddress);
    return all;
  }

private:
  struct Call {
    std::uintptr_t returnAddress;
    /// The chain without this call, the first that extends this one, and the next with the same
    /// `outer`.
    Id outer, firstInner, next;
  };

  std::vector<Call> calls_{Call{}};
};

/// The instrumented functions that one thread is in. Keeping them costs far less than unwinding.
class CallStack {
public:
  bool empty() const { return frames_.empty(); }

  void push(std::uintptr_t returnAddress) {
    frames_.push_back({returnAddress, caller});
    caller.context = (caller.context * 31) + returnAddress;
  }

  void pop() {
    if (frames_.empty())
      return;
    // A pointer that the function has read may be one that its caller is about to call.
    const std::uint8_t unseen = std::max(caller.unseen, frames_.back().outer.unseen);
    caller = frames_.back().outer;
    caller.unseen = unseen;
    frames_.pop_back();
    named_ = std::min(named_, frames_.size());
  }

  StackTable::Id id(StackTable &table) {
    for (; named_ < frames_.size(); ++named_) {
      Frame &frame = frames_[named_];
      StackTable::Id outer = named_ != 0 ? frames_[named_ - 1].id : 0;
      if (frame.outer.unseen != 0 && frame.outer.site != 0) // The call of what has called back.
        outer = table.extend(outer, frame.outer.site);
      frame.id = table.extend(outer, frame.returnAddress);
    }
    return frames_.empty() ? 0 : frames_.back().id;
  }

private:
  struct Frame {
    std::uintptr_t returnAddress;
    Caller outer;
    StackTable::Id id = 0;
  };

  std::vector<Frame> frames_;
  /// How many frames have their id.
  std::size_t named_ = 0;
};

} // namespace tenure::scheduler
