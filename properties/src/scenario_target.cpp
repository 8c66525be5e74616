#include "confirm.h"
#include "tenure/properties/report.h"
#include "tenure/properties/target.h"
#include "tenure/properties/timeline.h"

#include <fmt/core.h>

#include <csignal>

namespace tenure::properties {
namespace {

Scenario readFor(const executor::Setup &setup, const std::string &file) {
  Scenario steps = scenario::readFile(file);
  for (const std::string &warning : probableTypos(steps, file))
    fmt::print(stderr, "{}\n", warning);
  if (const std::optional<std::string> why = whyUnsupported(steps, setup))
    throw model::InvalidStep(file + ":" + *why);
  return steps;
}

class ScenarioTarget final : public Target {
public:
  ScenarioTarget(executor::Setup setup, bool wantsKinds)
      : setup_(std::move(setup)), scratch_(setup_), wantsKinds_(wantsKinds) {}

  std::string_view extension() const override { return ".scenario"; }
  void check(const std::string &file) override { read(file); }

  Outcome replay(const std::string &file) override {
    const Scenario &steps = read(file);
    Outcome outcome = reported(properties::replay(steps, setup_));
    if (!outcome.found)
      outcome.timeline = timelineOf(steps, outcome.entries);
    return outcome;
  }

  Outcome search(const Search &search) override {
    return reported(properties::search(search, setup_));
  }

  Outcome explore(const std::string &file, const Exploration &exploration) override {
    return reported(properties::explore(read(file), exploration, setup_));
  }

private:
  /// Once, because it may be a pipe.
  const Scenario &read(const std::string &file) {
    const auto known = files_.find(file);
    return known != files_.end() ? known->second : files_[file] = readFor(setup_, file);
  }

  Outcome reported(Outcome outcome) const {
    if (outcome.report)
      outcome.found = foundOf(*std::exchange(outcome.report, std::nullopt), setup_, wantsKinds_);
    return outcome;
  }

  executor::Setup setup_;
  ScratchCache scratch_;
  bool wantsKinds_;
  std::map<std::string, Scenario> files_;
};

} // namespace

Found foundOf(const Report &report, const executor::Setup &setup, bool wantsKind) {
  Found found{findingOf(report, setup.subject),
              timelineOf(report.finding.scenario, report.finding.entries),
              symptomOf(report.finding)};
  if (wantsKind)
    found.finding.kind = kindOf(report, setup);
  return found;
}

std::unique_ptr<Target> scenarioTarget(executor::Setup setup, bool wantsKinds) {
  return std::make_unique<ScenarioTarget>(std::move(setup), wantsKinds);
}

void debugScenario(executor::Setup setup, const std::string &file) {
  const ScratchCache scratch(setup);
  setup.inOneProcess = true;
  static const Scenario steps = readFor(setup, file);
  static const scheduler::Shared<executor::RunLog> log = executor::RunLog::create();
  executor::Executor executor(setup, *log, [] {
    const executor::Failure failure = log->finding(steps);
    fmt::print(stderr, "tenure: {}: {}\n", id(failure.rule), failure.message);
    std::raise(SIGTRAP);
  });
  executor::Strategy exact;
  executor.run(steps, exact);
}

} // namespace tenure::properties
