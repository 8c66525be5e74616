#pragma once

#include "tenure/properties/generator.h"

namespace tenure::properties {

struct NearbyCase {
  Scenario scenario;
  std::unique_ptr<executor::Strategy> strategy;
};

/// A run of `steps` that is like the one that `original` records: the same kinds of reuse and
/// fault, in the same places or in others, and up to `mostSwitches` switches anywhere.
NearbyCase nearby(const Scenario &steps, const Scenario &original, std::uint64_t seed,
                  std::size_t mostSwitches);

} // namespace tenure::properties
