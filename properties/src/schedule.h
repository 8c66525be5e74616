#pragma once

#include "dice.h"
#include "tenure/mock/chooser.h"

#include <memory>

namespace tenure::properties {

/// A way to pick the next thread.
class Schedule {
public:
  virtual ~Schedule() = default;

  virtual unsigned next(const mock::Question &question, Dice &dice) = 0;
  virtual void yields(unsigned /*thread*/) {}
};

std::unique_ptr<Schedule> randomWalk(unsigned switchesPerMille);
std::unique_ptr<Schedule> pct(unsigned depth, unsigned points);

} // namespace tenure::properties
