#include "confirm.h"
#include "tenure/properties/explorer.h"
#include "tenure/scenarios/sandbox.h"

namespace tenure::properties {
namespace {

/// With its teardown written out, so that failures are tried there too.
Scenario whole(const Scenario &scenario) {
  Scenario all = scenario.without(mock::Topic::Switch);
  model::Script script = all.resolve();
  script.addTeardown();
  for (const model::Action &action : std::span(script.actions).subspan(all.lines.size()))
    all.lines.push_back({.step = action.step});
  return all;
}

} // namespace

Outcome explore(const Scenario &scenario, const Exploration &exploration,
                const scenario::Setup &setup) {
  using Clock = scenario::Sandbox::Clock;
  const Scenario steps = whole(scenario);
  const Clock::time_point began = Clock::now();
  scenario::Setup lenient = setup;
  lenient.expectOnlyWithoutFaults = true;
  scenario::Sandbox sandbox;
  sandbox.run(lenient, [&](scenario::Executor &executor, scenario::Trail &trail) {
    // Small bounds first: they are quick, and what they find is the plainest.
    for (unsigned bound = 0; bound <= exploration.bound; ++bound)
      for (const bool reuse : {false, true}) {
        Explorer explorer({bound, exploration.faults ? std::max(bound, 2U) - 1 : 0, reuse});
        do {
          if (Clock::now() - began >= exploration.time)
            return;
          executor.run(steps, explorer);
        } while (explorer.next());
      }
    trail.finished = true;
  });
  const scenario::Trail &trail = sandbox.trail();
  Outcome outcome{
      .totals = trail.totals, .elapsed = Clock::now() - began, .finished = trail.finished};
  if (trail.hasFinding())
    outcome.report = confirm(sandbox.finding(steps), setup);
  return outcome;
}

} // namespace tenure::properties
