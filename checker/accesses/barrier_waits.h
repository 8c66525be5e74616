#pragma once

#include "actor.h"
#include "tenure/mock_code.h"

namespace tenure::checker {

/// Where the work-items of one group wait. It reports a barrier that some of them miss.
class BarrierWaits {
public:
  /// The optimiser may have copied a barrier's code, so its site tells it from another.
  struct Wait {
    const on_device::AccessSite *site = nullptr;
    Address code = 0;
    bool ofWholeGroup = false;

    bool operator==(const Wait &other) const { return site == other.site; }
  };

  void begin(std::size_t items) {
    waits_.assign(items, {});
    isOutOfStep_ = false;
  }
  void arrive(std::size_t linearId, Wait wait) { waits_[linearId] = wait; }
  /// From now on, it is no news that a barrier is missed.
  void excuse() { isOutOfStep_ = true; }
  /// Lets go those among the `count` from `first` on. `firstOfGroup` is the number in the launch.
  void pass(Actor &actor, std::uint32_t firstOfGroup, unsigned first, unsigned count,
            bool wholeGroup);

private:
  std::vector<Wait> waits_;
  bool isOutOfStep_ = false;
};

} // namespace tenure::checker
