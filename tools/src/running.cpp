// The commands that run a user's scenarios.
#include "results.h"
#include "tenure/offload.h"
#include "tenure/properties/report.h"

namespace tenure::tool {
using properties::Seconds;

executor::Setup setupFor(const Arguments &arguments) {
  executor::Setup setup{.subject = arguments.subject,
                        .realLibraries = arguments.realLibraries,
                        .settings = Settings::fromEnvironment(),
                        .freeThreads = arguments.freeThreads};
  if (arguments.offload != "mock") {
    setup.gpu = [path = setup.settings.liboffload] { return startLiboffload(path); };
    setup.realLibraries = false; // On a GPU they are always opened with dlopen, and never compiled.
  }
  return setup;
}

scenario::Scenario readFor(const executor::Setup &setup, const std::string &file) {
  scenario::Scenario steps = scenario::readFile(file);
  for (const std::string &warning : probableTypos(steps, file))
    fmt::print(stderr, "{}\n", warning);
  if (const std::optional<std::string> why = whyUnsupported(steps, setup))
    throw model::Mistake(file + ":" + *why);
  return steps;
}

Exit replay(const Arguments &arguments) {
  executor::Setup setup = setupFor(arguments);
  const properties::ScratchCache scratch(setup);
  const std::vector<std::string> files = properties::scenarioFiles(arguments.files);
  // All are read first, so that a mistake in the last costs no time.
  std::vector<scenario::Scenario> scenarios;
  scenarios.reserve(files.size());
  for (const std::string &file : files)
    scenarios.push_back(readFor(setup, file));
  Results results(arguments);
  Json misfits = Json::array();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const properties::Outcome outcome = properties::replay(scenarios[i], setup);
    results.add(outcome, files[i]);
    results.show(scenarios[i], outcome, files[i]);
    if (outcome.misfit)
      misfits.push_back(files[i]);
  }
  return results.finish(
      fmt::format("replayed {}: {}\n", count(files.size(), "scenario"), results.tally()),
      {{"misfits", misfits}});
}

Exit explore(const Arguments &arguments) {
  executor::Setup setup = setupFor(arguments);
  const properties::ScratchCache scratch(setup);
  properties::Exploration exploration = arguments.exploration;
  exploration.time = Seconds(arguments.time.value_or(exploration.time.count()));
  const properties::Outcome outcome =
      properties::explore(readFor(setup, arguments.files.front()), exploration, setup);
  Results results(arguments);
  results.add(outcome);
  const char *unfinished = outcome.report ? "stopped" : "ran out of time";
  return results.finish(fmt::format("{} within bound {}: {}\n",
                                    outcome.finished ? "finished" : unfinished, exploration.bound,
                                    results.tally()),
                        {{"finished", outcome.finished}, {"bound", exploration.bound}},
                        outcome.finished || outcome.report ? "" : "it ran out of time");
}

} // namespace tenure::tool
