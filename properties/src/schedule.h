#pragma once

#include "rng.h"
#include "tenure/mock/chooser.h"

#include <memory>

namespace tenure::properties {

/// A way to pick the next thread.
class Schedule {
public:
  virtual ~Schedule() = default;

  virtual unsigned next(const mock::Question &question, Rng &rng) = 0;
  virtual void yields(unsigned /*thread*/) {}
};

std::unique_ptr<Schedule> randomWalk(unsigned switchesPerMille);
/// With `onlyCalls`, the points are the offload calls alone. They are few, and a thread that stops
/// at one has looked a handle up and not yet used it.
std::unique_ptr<Schedule> pct(unsigned depth, unsigned points, bool onlyCalls);

} // namespace tenure::properties
