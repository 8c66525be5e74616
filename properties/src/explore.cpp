#include "confirm.h"
#include "tenure/executor/sandbox.h"
#include "tenure/properties/explorer.h"
#include "tenure/scheduler/transcript.h"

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

bool exploreWithin(const Exploration &exploration, bool reduce,
                   const std::function<bool(Explorer &)> &run) {
  // A subject initialises each of its statics in the first run that reaches it, which so differs
  // from those that follow. There are only so many statics, so starting again gets past them.
  unsigned restarts = 4;
  const auto finishes = [&](Explorer::Options options) {
    for (;;) {
      try {
        for (Explorer explorer(options); run(explorer);)
          if (!explorer.next())
            return true;
        return false;
      } catch (const scheduler::Diverged &) {
        if (restarts-- == 0)
          throw;
      }
    }
  };
  // Small bounds first: they are quick, and what they find is the plainest.
  for (unsigned bound = 0; bound <= exploration.bound; ++bound)
    for (const bool reuse : {false, true})
      if (!finishes({bound, exploration.faults ? std::max(bound, 2U) - 1 : 0, reuse, reduce}))
        return false;
  return true;
}

Outcome explore(const Scenario &scenario, const Exploration &exploration,
                const executor::Setup &setup) {
  using Clock = executor::Sandbox::Clock;
  const Scenario steps = whole(scenario);
  const Clock::time_point began = Clock::now();
  executor::Setup lenient = setup;
  lenient.expectOnlyWithoutFaults = true;
  executor::Sandbox sandbox;
  sandbox.start(lenient, [&](executor::Executor &executor, executor::RunLog &log) {
    log.finished = exploreWithin(exploration, true, [&](Explorer &explorer) {
      return Clock::now() - began < exploration.time && executor.run(steps, explorer);
    });
  });
  const executor::RunLog &log = sandbox.log();
  for (; sandbox.running(); exploration.progress(log.totals.cases))
    executor::Sandbox::poll({&sandbox, 1});
  Outcome outcome{.totals = log.totals, .elapsed = Clock::now() - began, .finished = log.finished};
  if (log.hasFinding() && isSuppressed(sandbox.finding(steps), setup))
    throw executor::Inconclusive(
        "a suppressed finding has ended a run, and the exploration with it");
  if (log.hasFinding())
    outcome.report = confirm(sandbox.finding(steps), setup);
  return outcome;
}

} // namespace tenure::properties
