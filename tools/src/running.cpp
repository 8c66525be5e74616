// The commands that run scenarios.
#include "results.h"
#include "tenure/offload.h"
#include "tenure/properties/report.h"

#include <random>
#include <unistd.h>

namespace tenure::tool {
namespace {

using properties::Seconds;

scenario::Setup setupFor(const Arguments &arguments) {
  scenario::Setup setup{.subject = arguments.subject,
                        .realLibraries = arguments.realLibraries,
                        .settings = Settings::fromEnvironment(),
                        .freeThreads = arguments.freeThreads};
  if (arguments.offload != "mock") {
    setup.gpu = [path = setup.settings.liboffload] { return startLiboffload(path); };
    setup.realLibraries = false; // On a GPU they are always opened with dlopen, and never compiled.
  }
  return setup;
}

std::string count(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", number, noun, number == 1 ? "" : "s");
}

const char *kindOf(const scenario::Setup &setup) {
  if (setup.gpu)
    return "on the GPU";
  return setup.realLibraries ? "real libraries" : "light libraries";
}

std::string tally(const Results &results) {
  return fmt::format("{}, {}, {}", count(results.totals().cases, "case"),
                     count(results.totals().steps, "step"), count(results.findings(), "finding"));
}

properties::Search searchFor(const Arguments &arguments, const Settings &settings) {
  properties::Search search{.scope = {arguments.threads, arguments.faults, {}, {}},
                            .seed = arguments.seed ? *arguments.seed : std::random_device()(),
                            .cases = arguments.cases.value_or(UINT64_MAX),
                            .jobs = arguments.jobs};
  if (const char *policy = std::getenv("TENURE_CACHE"); policy != nullptr && *policy != '\0')
    search.scope.cacheLimit = std::min<std::size_t>(settings.cache.limit, model::noLimit);
  if (arguments.time || !arguments.cases)
    search.time = Seconds(arguments.time.value_or(30));
  return search;
}

properties::Outcome searchWithProgress(properties::Search search, const scenario::Setup &setup) {
  if (isatty(STDERR_FILENO) == 0)
    return properties::search(search, setup);
  search.progress = [&](const scenario::Totals &totals, Seconds elapsed) {
    fmt::print(stderr, "\r\x1b[K{}, seed {}: {:.0f} s, {} cases, {} steps", kindOf(setup),
               search.seed, elapsed.count(), totals.cases, totals.steps);
  };
  properties::Outcome outcome = properties::search(search, setup);
  fmt::print(stderr, "\r\x1b[K");
  return outcome;
}

} // namespace

Exit fuzz(const Arguments &arguments) {
  scenario::Setup setup = setupFor(arguments);
  properties::Search search = searchFor(arguments, setup.settings);
  std::vector<std::pair<bool, Seconds>> phases{{setup.realLibraries, search.time}};
  if (!arguments.time && !arguments.cases && !arguments.realLibraries && !setup.gpu)
    phases = {{false, Seconds(20)}, {true, Seconds(10)}};

  Results results(arguments);
  std::string kinds;
  for (const auto &[real, time] : phases) {
    setup.realLibraries = real;
    search.time = time;
    const properties::ScratchCache scratch(setup);
    const properties::Outcome outcome = searchWithProgress(search, setup);
    results.add(outcome);
    kinds += fmt::format("{}: {} in {:.1f} s\n", kindOf(setup), count(outcome.totals.cases, "case"),
                         outcome.elapsed.count());
    if (outcome.report)
      break;
  }
  Json reached;
  std::string table = "cases that reached each rare situation:\n";
  for (std::size_t i = 0; i < model::situationNames.size(); ++i) {
    reached[std::string(model::situationNames[i])] = results.totals().reached[i];
    table += fmt::format("{:>10}  {}\n", results.totals().reached[i], model::situationNames[i]);
  }
  return results.finish(fmt::format("{}seed {}: {}\n", results.findings() == 0 ? table + kinds : "",
                                    search.seed, tally(results)),
                        {{"seed", search.seed}, {"situations", reached}});
}

Exit replay(const Arguments &arguments) {
  scenario::Setup setup = setupFor(arguments);
  const properties::ScratchCache scratch(setup);
  const std::vector<std::string> files = properties::scenarioFiles(arguments.files);
  // All are read first, so that a mistake in the last costs no time.
  std::vector<scenario::Scenario> scenarios;
  scenarios.reserve(files.size());
  for (const std::string &file : files)
    scenarios.push_back(scenario::readFile(file));
  Results results(arguments);
  Json misfits = Json::array();
  for (std::size_t i = 0; i < files.size(); ++i) {
    const properties::Outcome outcome = properties::replay(scenarios[i], setup);
    results.add(outcome, files[i]);
    if (outcome.misfit)
      misfits.push_back(files[i]);
  }
  return results.finish(
      fmt::format("replayed {}: {}\n", count(files.size(), "scenario"), tally(results)),
      {{"misfits", misfits}});
}

Exit explore(const Arguments &arguments) {
  scenario::Setup setup = setupFor(arguments);
  const properties::ScratchCache scratch(setup);
  properties::Exploration exploration = arguments.exploration;
  exploration.time = Seconds(arguments.time.value_or(exploration.time.count()));
  const properties::Outcome outcome =
      properties::explore(scenario::readFile(arguments.files.front()), exploration, setup);
  Results results(arguments);
  results.add(outcome);
  const char *unfinished = outcome.report ? "stopped" : "ran out of time";
  return results.finish(
      fmt::format("{} within bound {}: {}\n", outcome.finished ? "finished" : unfinished,
                  exploration.bound, tally(results)),
      {{"finished", outcome.finished}, {"bound", exploration.bound}}, !outcome.finished);
}

} // namespace tenure::tool
