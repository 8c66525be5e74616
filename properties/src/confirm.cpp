#include "confirm.h"

#include "tenure/properties/shrinker.h"
#include "tenure/scenarios/sandbox.h"

namespace tenure::properties {
namespace {

using scenario::Finding;

std::optional<Finding> repeat(const Scenario &scenario, model::Rule rule,
                              const scenario::Setup &setup) {
  Outcome outcome = runOnce(scenario, setup);
  if (!outcome.report || outcome.report->finding.rule != rule)
    return std::nullopt;
  return std::move(outcome.report->finding);
}

/// With the line numbers that it will have in its file.
Scenario asSaved(const Scenario &scenario) {
  return scenario::read(scenario::write(scenario), "the finding");
}

} // namespace

Scenario withoutExpectations(Scenario scenario) {
  std::erase_if(scenario.lines,
                [](const scenario::Line &line) { return model::isExpectation(line.step.verb); });
  return scenario;
}

Outcome runOnce(const Scenario &scenario, scenario::Setup setup) {
  setup.narrate = true;
  scenario::Sandbox sandbox;
  sandbox.run(setup, [&](scenario::Executor &executor, scenario::Trail &) {
    scenario::Strategy exact;
    executor.run(scenario, exact);
  });
  const scenario::Trail &trail = sandbox.trail();
  Outcome outcome{.totals = trail.totals};
  if (trail.hasFinding())
    outcome.report = {.finding = sandbox.finding(scenario), .realLibraries = setup.realLibraries};
  else if (trail.misfits != 0)
    outcome.misfit = scenario.lines[trail.firstMisfit].number;
  return outcome;
}

Report confirm(Finding finding, scenario::Setup setup) {
  const std::size_t steps = finding.scenario.lines.size();
  // An injected failure may falsify an `expect` on the way to the finding.
  if (finding.rule != model::Rule::Expectation && finding.scenario.count(mock::Topic::Fault) != 0)
    finding.scenario = withoutExpectations(std::move(finding.scenario));
  // Light libraries shrink far faster, and need no compiler to replay.
  const bool real = std::exchange(setup.realLibraries, false);
  std::optional<Finding> again = repeat(finding.scenario, finding.rule, setup);
  if (!again && real) {
    setup.realLibraries = true;
    again = repeat(finding.scenario, finding.rule, setup);
  }
  // Cutting steps would make an `expect` false for a plainer reason than the one that was found.
  const bool shrinks = finding.rule != model::Rule::Expectation;
  if (again)
    for (const Finding &each : {shrinks ? shrink(*again, setup) : *again, *again})
      if (std::optional<Finding> last = repeat(asSaved(each.scenario), finding.rule, setup))
        return {std::move(*last), shrinks ? steps : 0, true, setup.realLibraries};
  finding.scenario = asSaved(finding.scenario);
  return {std::move(finding), 0, false, real};
}

} // namespace tenure::properties
