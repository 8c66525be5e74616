#include "nearby.h"

#include "tenure/scheduler/strategies.h"

namespace tenure::properties {

NearbyCase nearby(const Scenario &steps, const Scenario &original, std::uint64_t seed,
                  std::size_t mostSwitches) {
  using mock::Topic;
  scheduler::Rng rng{rc::Random(seed)};
  const bool movesFaults = original.count(Topic::Fault) != 0 && rng.percent(60);
  Scenario scenario = steps.without(Topic::Switch);
  return {movesFaults ? scenario.without(Topic::Fault) : std::move(scenario),
          scheduler::nearbyStrategy(
              executor::choicesOf(original), rng,
              {mostSwitches, movesFaults ? original.count(Topic::Fault) : 0, {}})};
}

} // namespace tenure::properties
