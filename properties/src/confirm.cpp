#include "confirm.h"

#include "nearby.h"
#include "tenure/executor/sandbox.h"
#include "tenure/properties/report.h"
#include "tenure/properties/shrinker.h"

namespace tenure::properties {
namespace {

using executor::Failure;

std::optional<Failure> repeat(const Scenario &scenario, model::Rule rule,
                              const executor::Setup &setup) {
  Outcome outcome = runOnce(scenario, setup);
  if (!outcome.report || outcome.report->finding.rule != rule)
    return std::nullopt;
  return std::move(outcome.report->finding);
}

/// Looks for `finding` in runs of its steps with other choices: near its own, and drawn afresh.
std::optional<Failure> rediscover(const Failure &finding, const executor::Setup &setup) {
  constexpr std::uint64_t tries = 4000;
  const Scenario &steps = finding.scenario;
  const auto attempt = [&](std::uint64_t seed) {
    return seed % 2 == 0
               ? nearby(steps, steps, seed, steps.count(mock::Topic::Switch) + 1)
               : NearbyCase{steps.without(mock::Topic::Switch), Case{{}, seed}.strategy()};
  };
  executor::Sandbox sandbox;
  // Each finding of another rule costs a process.
  for (std::uint64_t from = 0, others = 0; others < 20; ++others) {
    sandbox.run(setup, [&](executor::Executor &executor, executor::RunLog &log) {
      for (log.caseNumber = from; log.caseNumber < tries; ++log.caseNumber) {
        const NearbyCase next = attempt(log.caseNumber);
        executor.run(next.scenario, *next.strategy);
      }
    });
    if (!sandbox.log().hasFinding())
      break;
    if (Failure found = sandbox.finding(steps); found.rule == finding.rule)
      return found;
    from = sandbox.log().caseNumber + 1;
  }
  return std::nullopt;
}

Report reportOf(Failure finding, const executor::Setup &setup) {
  return {.finding = std::move(finding),
          .realLibraries = setup.realLibraries,
          .needsGpu = setup.gpu != nullptr,
          .needsFreeThreads = setup.freeThreads};
}

/// With the line numbers that it will have in its file.
Scenario asSaved(const Scenario &scenario) {
  return scenario::read(scenario::write(scenario), "the finding");
}

} // namespace

Scenario withoutExpectations(Scenario scenario) {
  std::erase_if(scenario.lines, [](const scenario::Line &line) {
    return line.step.is(model::StepInfo::Expectation);
  });
  return scenario;
}

Scenario withCarefulFrees(Scenario scenario) {
  for (scenario::Line &line : scenario.lines)
    line.step.flag = line.step.flag || line.step.verb == model::Verb::Free;
  return scenario;
}

bool isSuppressed(const Failure &failure, const executor::Setup &setup) {
  return !setup.suppressions.empty() &&
         isSuppressed(findingOf({.finding = failure}), setup.suppressions);
}

Outcome runOnce(const Scenario &scenario, executor::Setup setup) {
  setup.detailed = true;
  executor::Sandbox sandbox;
  sandbox.run(setup, [&](executor::Executor &executor, executor::RunLog &) {
    executor::Strategy exact;
    executor.run(scenario, exact);
  });
  const executor::RunLog &log = sandbox.log();
  Outcome outcome{.totals = log.totals};
  if (log.hasFinding() && isSuppressed(sandbox.finding(scenario), setup))
    ++outcome.totals.suppressed;
  else if (log.hasFinding())
    outcome.report = reportOf(sandbox.finding(scenario), setup);
  else if (log.misfits != 0)
    outcome.misfit = scenario.lines[log.firstMisfit].number;
  if (!outcome.report)
    outcome.entries = log.entries();
  return outcome;
}

Report confirm(Failure finding, const executor::Setup &setup) {
  const std::size_t steps = finding.scenario.lines.size();
  // An injected failure may falsify an `expect` on the way to the finding.
  if (finding.rule != model::Rule::Expectation && finding.scenario.count(mock::Topic::Fault) != 0)
    finding.scenario = withoutExpectations(std::move(finding.scenario));
  // Light libraries on the mock shrink far faster, and replay exactly on any machine.
  executor::Setup plain = setup;
  plain.realLibraries = plain.freeThreads = false;
  plain.gpu = nullptr;
  const bool byChance = setup.gpu || setup.freeThreads;
  const executor::Setup *where = &plain;
  std::optional<Failure> again;
  if (const Scenario careful = withCarefulFrees(finding.scenario);
      write(careful) != write(finding.scenario))
    again = repeat(careful, finding.rule, plain);
  if (!again)
    again = repeat(finding.scenario, finding.rule, plain);
  if (!again && byChance)
    again = rediscover(finding, plain);
  if (!again && (byChance || setup.realLibraries)) {
    where = &setup;
    again = repeat(finding.scenario, finding.rule, setup);
  }
  finding.scenario = asSaved(finding.scenario);
  // Cutting steps would make an `expect` false for a plainer reason than the one that was found.
  const bool shrinks = finding.rule != model::Rule::Expectation && !where->freeThreads;
  if (again)
    for (const Failure &each : {shrinks ? shrink(*again, *where) : *again, *again})
      if (std::optional<Failure> last = repeat(asSaved(each.scenario), finding.rule, *where)) {
        Report report = reportOf(std::move(*last), *where);
        report.shrunkFrom = shrinks ? steps : 0;
        if (setup.gpu)
          report.seenOnGpu = std::move(finding.scenario);
        return report;
      }
  Report report = reportOf(std::move(finding), setup);
  report.repeats = false;
  return report;
}

std::string kindOf(const Report &report, executor::Setup setup) {
  const model::Rule rule = report.finding.rule;
  if (!report.repeats || report.realLibraries || report.needsGpu || report.needsFreeThreads ||
      rule == model::Rule::Hang || rule == model::Rule::Expectation)
    return symptomOf(report.finding);
  setup.realLibraries = setup.freeThreads = false;
  setup.gpu = nullptr;
  const std::optional<Failure> bare =
      repeat(withoutExpectations(report.finding.scenario), rule, setup);
  return symptomOf(bare ? shrink(*bare, setup, ShrinkGoal::AnyRule) : report.finding);
}

} // namespace tenure::properties
