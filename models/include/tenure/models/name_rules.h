// When a step may use the name of an object or a library. `Script` refuses a step that breaks these
// rules, and the generator draws none.
#pragma once

#include "tenure/models/step_table.h"

namespace tenure::model {

/// Where a step stands. The steps of one parallel block share a number, and its threads count from
/// 1. Both are 0 outside blocks.
struct StepPosition {
  std::uint32_t block = 0;
  std::uint8_t thread = 0;

  bool racesWith(StepPosition other) const {
    return thread != 0 && block == other.block && thread != other.thread;
  }
};

/// Why a step is not valid, with `{}` for the name. Null if it is valid.
using NameError = const char *;

/// The name of an object, from the step that makes it.
class ObjectNameRules {
public:
  explicit ObjectNameRules(StepPosition made) : madeAt_(made) {}

  bool dropped() const { return dropped_; }
  /// Each thread has its own copy of what it uses, so another thread's `drop` does not stop it.
  bool visibleFrom(StepPosition place) const {
    return !place.racesWith(madeAt_) && (!dropped_ || (!freed_ && place.racesWith(droppedAt_)));
  }
  NameError checkUse(Verb verb, StepPosition place) const;
  /// Of a step that gives the name to a new object.
  NameError checkReuse(StepPosition place) const;
  void use(Verb verb, StepPosition place);

private:
  /// `usedAt_` is the first use in the latest block that had one.
  StepPosition madeAt_, droppedAt_, usedAt_;
  bool dropped_ = false, freed_ = false;
};

/// The name of a library. A step loads it, unloads it, or else runs its code.
struct LibraryNameRules {
  NameError checkUse(Verb verb, StepPosition place) const;
  void use(Verb verb, StepPosition place);

  bool loaded = false, everLoaded = false;
  /// The latest load or unload, the latest load, and the latest step that ran its code.
  StepPosition changedAt, loadedAt, calledAt;
  /// More than one thread has run its code in the block of `calledAt`.
  bool severalCallers = false;
};

/// Which steps may stand in a block.
class BlockRules {
public:
  NameError check(Verb verb, StepPosition place) const;
  void add(Verb verb, StepPosition place);

private:
  std::uint32_t exitBlock_ = 0, adoptBlock_ = 0;
};

} // namespace tenure::model
