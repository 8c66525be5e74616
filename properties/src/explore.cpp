#include "confirm.h"
#include "tenure/executor/sandbox.h"
#include "tenure/properties/explorer.h"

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
                const executor::Setup &setup) {
  using Clock = executor::Sandbox::Clock;
  const Scenario steps = whole(scenario);
  const Clock::time_point began = Clock::now();
  executor::Setup lenient = setup;
  lenient.expectOnlyWithoutFaults = true;
  executor::Sandbox sandbox;
  sandbox.run(lenient, [&](executor::Executor &executor, executor::RunLog &log) {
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
    log.finished = true;
  });
  const executor::RunLog &log = sandbox.log();
  Outcome outcome{.totals = log.totals, .elapsed = Clock::now() - began, .finished = log.finished};
  if (log.hasFinding())
    outcome.report = confirm(sandbox.finding(steps), setup);
  return outcome;
}

} // namespace tenure::properties
