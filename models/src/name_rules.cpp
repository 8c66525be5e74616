#include "tenure/models/name_rules.h"

namespace tenure::model {

NameError ObjectNameRules::checkUse(Verb verb, StepPosition place) const {
  if (freed_)
    return "{} has been freed";
  if (dropped_ && (info(verb).is(StepInfo::Releases) || !place.racesWith(droppedAt_)))
    return "{} has been dropped";
  if (verb == Verb::Free && place.racesWith(usedAt_))
    return "another thread of this block uses {}, so this one cannot free it";
  return place.racesWith(madeAt_) ? "another thread of this block makes {}" : nullptr;
}

NameError ObjectNameRules::checkReuse(StepPosition place) const {
  if (!dropped_)
    return "{} is already in use: drop it first, or pick another name";
  if (place.thread != 0 && droppedAt_.block == place.block)
    return "{} is dropped in this block, so it cannot be made again before 'end'";
  return nullptr;
}

void ObjectNameRules::use(Verb verb, StepPosition place) {
  if (usedAt_.block != place.block)
    usedAt_ = place;
  if (info(verb).is(StepInfo::Releases)) {
    dropped_ = true;
    freed_ = verb == Verb::Free;
    droppedAt_ = place;
  }
}

NameError LibraryNameRules::checkUse(Verb verb, StepPosition place) const {
  if (verb != Verb::Load && verb != Verb::Unload)
    return place.racesWith(loadedAt) ? "another thread loads {}, so this one cannot run its code"
                                     : nullptr;
  if (place.racesWith(changedAt))
    return "only one thread of a block may load and unload {}";
  if (verb == Verb::Unload)
    return loaded ? nullptr : "{} is not loaded";
  if (place.racesWith(calledAt) || (severalCallers && calledAt.block == place.block))
    return "another thread runs code of {}, so this one cannot load it";
  return loaded ? "{} is already loaded" : nullptr;
}

void LibraryNameRules::use(Verb verb, StepPosition place) {
  if (verb == Verb::Load || verb == Verb::Unload) {
    loaded = verb == Verb::Load;
    everLoaded = true;
    changedAt = place;
    loadedAt = loaded ? place : loadedAt;
  } else {
    severalCallers = place.racesWith(calledAt) || (severalCallers && calledAt.block == place.block);
    calledAt = place;
  }
}

NameError BlockRules::check(Verb verb, StepPosition place) const {
  if (place.thread == 0)
    return nullptr;
  if (info(verb).is(StepInfo::Declaration) || info(verb).is(StepInfo::OutsideBlocks))
    return "this line must stand outside a parallel block";
  if ((verb == Verb::Exit && place.block == adoptBlock_) ||
      (verb == Verb::Adopt && place.block == exitBlock_))
    return "'adopt' calls the offload layer itself, so it cannot share a block with 'exit'";
  return nullptr;
}

void BlockRules::add(Verb verb, StepPosition place) {
  exitBlock_ = verb == Verb::Exit ? place.block : exitBlock_;
  adoptBlock_ = verb == Verb::Adopt ? place.block : adoptBlock_;
}

} // namespace tenure::model
