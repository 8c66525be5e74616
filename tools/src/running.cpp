// The commands that run a user's scenarios and schedules.
#include "results.h"
#include "tenure/offload.h"
#include "tenure/properties/report.h"

namespace tenure::tool {
using properties::Seconds;

namespace {

checker::Program programFor(const Arguments &arguments) {
  if (arguments.offload != "mock" || !arguments.subject.empty() || arguments.realLibraries ||
      arguments.freeThreads || arguments.threads != 1)
    throw Error(
        Errc::InvalidArgument,
        "a program runs on the mock with its own threads and libraries, so it takes none of "
        "--offload, --subject, --real-libraries, --free-threads and --threads");
  checker::Program program{.command = arguments.run.command,
                           .status = arguments.status,
                           .suppressions = suppressionsOf(arguments),
                           .checker = {.api = arguments.run.api}};
  if (arguments.shortWaits)
    program.shortWait = std::chrono::milliseconds(*arguments.shortWaits);
  program.timeout = Seconds(arguments.timeout.value_or(program.timeout.count()));
  return program;
}

properties::SyclRuntime syclRuntimeFor(const Arguments &arguments) {
  const auto claims = [&](const char *name) {
    return std::ranges::count(arguments.claims, name) != 0;
  };
  return {arguments.sycl, {claims("shared-names"), claims("work-in-flight")}};
}

checker::Program syclProgramFor(Arguments arguments) {
  if (arguments.offload != "mock" || !arguments.subject.empty() || arguments.realLibraries ||
      arguments.freeThreads || arguments.status != 0 || !arguments.run.command.empty())
    throw Error(
        Errc::InvalidArgument,
        "--sycl builds its own program and runs it on the mock, so it takes none of --offload, "
        "--subject, --real-libraries, --free-threads, --status and -- PROGRAM");
  arguments.threads = 1; // They are the scenario's, and not the program's.
  return programFor(arguments);
}

int replayInGdb(const Arguments &arguments) {
  if (arguments.files.size() != 1)
    throw Error(Errc::InvalidArgument, "--gdb takes one file");
  if (!arguments.sycl.empty())
    return properties::debugSycl(syclRuntimeFor(arguments), syclProgramFor(arguments),
                                 arguments.files.front());
  if (!arguments.run.command.empty())
    return properties::debugProgram(programFor(arguments), arguments.files.front());
  if (arguments.inGdb)
    return properties::debugScenario(setupFor(arguments), arguments.files.front()), 0;
  targetFor(arguments, setupFor(arguments))->check(arguments.files.front());
  std::vector<std::string> again = arguments.words;
  again.front() = std::filesystem::canonical("/proc/self/exe");
  again.insert(again.begin() + 2, "--in-gdb");
  return checker::runInDebugger(again);
}

} // namespace

std::vector<report::Suppression> suppressionsOf(const Arguments &arguments) {
  return {arguments.suppressions.begin(), arguments.suppressions.end()};
}

executor::Setup setupFor(const Arguments &arguments) {
  executor::Setup setup{.subject = arguments.subject,
                        .realLibraries = arguments.realLibraries,
                        .settings = Settings::fromEnvironment(),
                        .freeThreads = arguments.freeThreads,
                        .suppressions = suppressionsOf(arguments)};
  if (arguments.offload != "mock") {
    setup.gpu = [path = setup.settings.liboffload] { return startLiboffload(path); };
    setup.realLibraries = false; // On a GPU they are always opened with dlopen, and never compiled.
  }
  return setup;
}

std::unique_ptr<properties::Target> targetFor(const Arguments &arguments,
                                              const executor::Setup &setup) {
  if (!arguments.sycl.empty())
    return properties::syclTarget(syclRuntimeFor(arguments), syclProgramFor(arguments));
  if (!arguments.run.command.empty())
    return properties::programTarget(programFor(arguments));
  if (arguments.status != 0 || arguments.shortWaits || arguments.timeout ||
      !arguments.run.api.empty())
    throw Error(Errc::InvalidArgument,
                "--status, --short-waits, --timeout and --api are for a program, which follows --");
  return properties::scenarioTarget(setup, arguments.keepGoing || arguments.shard);
}

Exit replay(const Arguments &arguments) {
  if (arguments.gdb)
    return replayInGdb(arguments) == 0 ? Clean : BadInput;
  const std::unique_ptr<properties::Target> target = targetFor(arguments, setupFor(arguments));
  const std::vector<std::string> files = properties::filesIn(arguments.files, target->extension());
  // All are read first, so that a mistake in the last costs no time.
  for (const std::string &file : files) {
    if (arguments.run.command.empty() && file.ends_with(".schedule"))
      throw Error(Errc::InvalidArgument, file + " needs its program: add -- PROGRAM ARG...");
    if (arguments.sycl.empty() && file.ends_with(".sycl"))
      throw Error(Errc::InvalidArgument, file + " needs its runtime: add --sycl 'COMPILER FLAGS'");
    target->check(file);
  }
  Results results(arguments);
  Json misfits = Json::array();
  bool diverged = false;
  ProgressLine line;
  for (std::size_t number = 0; const std::string &file : files) {
    line.show("replaying {} of {}", ++number, files.size());
    const properties::Outcome outcome = target->replay(file);
    if (outcome.found || outcome.misfit || !outcome.notes.empty() || number == files.size())
      line.clear();
    results.add(outcome, file);
    diverged = diverged || outcome.diverged;
    if (outcome.misfit)
      misfits.push_back(file);
  }
  return results.finish(
      fmt::format(
          "replayed {}: {}\n",
          count(files.size(), arguments.sycl.empty() ? target->extension().substr(1) : "scenario"),
          results.tally()),
      {{"misfits", misfits}}, diverged ? "the program no longer asks what a schedule answers" : "");
}

Exit explore(const Arguments &arguments) {
  if (arguments.files.empty() == arguments.run.command.empty())
    throw Error(Errc::InvalidArgument,
                "explore takes either one scenario FILE, or -- PROGRAM ARG...");
  Results results(arguments);
  properties::Exploration exploration = arguments.exploration;
  exploration.jobs = arguments.jobs;
  exploration.faults = arguments.faults.value_or(exploration.faults);
  exploration.time = Seconds(arguments.time.value_or(exploration.time.count()));
  ProgressLine line;
  exploration.progress = [&](std::uint64_t cases) { line.show("explored {} cases", cases); };
  const properties::Outcome outcome =
      targetFor(arguments, setupFor(arguments))
          ->explore(arguments.files.empty() ? "" : arguments.files.front(), exploration);
  line.clear();
  results.add(outcome);
  const char *unfinished = outcome.found ? "stopped" : "ran out of time";
  return results.finish(fmt::format("{} within bound {}: {}\n",
                                    outcome.finished ? "finished" : unfinished, exploration.bound,
                                    results.tally()),
                        {{"finished", outcome.finished}, {"bound", exploration.bound}},
                        outcome.finished || outcome.found ? "" : "it ran out of time");
}

} // namespace tenure::tool
