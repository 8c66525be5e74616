#include "confirm.h"
#include "nearby.h"
#include "tenure/executor/sandbox.h"

namespace tenure::properties {

Outcome replay(const Scenario &scenario, const executor::Setup &setup) {
  Outcome outcome = runOnce(scenario, setup);
  if (!outcome.misfit)
    return outcome;
  // The `expect` and `free` lines of a scenario with faults fit only with the faults where they
  // are.
  const Scenario steps = scenario.count(mock::Topic::Fault) != 0
                             ? withCarefulFrees(withoutExpectations(scenario))
                             : scenario;
  const std::uint64_t tries =
      std::clamp<std::uint64_t>(30'000 / std::max<std::size_t>(steps.lines.size(), 1), 10,
                                setup.realLibraries || setup.gpu ? 200 : 2000);
  executor::Sandbox sandbox;
  sandbox.run(setup, [&](executor::Executor &executor, executor::RunLog &) {
    for (std::uint64_t seed = 0; seed < tries; ++seed) {
      const NearbyCase next =
          nearby(steps, scenario, seed, scenario.count(mock::Topic::Switch) + 1);
      executor.run(next.scenario, *next.strategy);
    }
  });
  outcome.totals += sandbox.log().totals;
  if (sandbox.log().hasFinding() && !isSuppressed(sandbox.finding(steps), setup))
    outcome.report = confirm(sandbox.finding(steps), setup);
  return outcome;
}

} // namespace tenure::properties
