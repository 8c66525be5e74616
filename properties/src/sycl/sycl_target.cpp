// Searching, replaying and exploring scenarios on the runtime behind a SYCL compiler. Each run is
// one of a program: the interpreter, with a scenario's plan. The model then judges what that saw.
#include "program_report.h"
#include "schedule_shrinker.h"
#include "searcher.h"
#include "sycl/judge.h"
#include "sycl/random_scenario.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>
#include <llvm/Support/MemoryBuffer.h>

#include <fstream>
#include <unistd.h>

namespace tenure::properties {
namespace {

using checker::CaseRequest;
using checker::CaseResult;
using checker::ProgramRunner;

/// A generated scenario gets so many cases: one with no choices, and the rest with random ones.
constexpr std::uint64_t runsOfAScenario = 8;

/// Empty if the run is clean. A leak is the same whichever failure came before it, so that one that
/// needs no failure is reported once.
std::string syclSymptomOf(const CaseResult &run) {
  if (!run.finding)
    return "";
  report::Finding finding = *run.finding;
  if (finding.rule == model::Rule::Leak && finding.events.size() > 1 &&
      std::ranges::count(run.choices, scheduler::Topic::Fault, &scheduler::Choice::topic) != 0)
    finding.events.pop_back();
  return symptomOf(finding);
}

/// Its lines have the numbers that they will have in a file.
Scenario renumbered(const Scenario &steps) {
  return scenario::read(scenario::write(steps), "scenario");
}

class SyclTarget final : public Target {
public:
  SyclTarget(SyclRuntime runtime, checker::Program program)
      : runtime_(std::move(runtime)), kit_(runtime_.compiler, folder_.path()),
        program_(std::move(program)) {
    program_.checker.folder = folder_.path();
    program_.judge = [this] {
      std::ifstream observations(program_.command[2]);
      return judgeSyclRun(planned_, observations);
    };
    setenv("TENURE_MOCK_DEVICES", "spirv64,spirv64", /*replace=*/0);
  }

  std::string_view extension() const override { return ".sycl"; }
  void check(const std::string &file) override { read(file); }

  Outcome replay(const std::string &file) override {
    const auto &[steps, schedule] = read(file);
    const std::string path = folder_.path() + "/schedule";
    report::writeWhole(path, schedule);
    return reported(programTarget(programFor(steps))->replay(path), steps);
  }

  /// The model speaks only once the process has gone, so a first run says at which step to stop.
  int debug(const std::string &file) {
    const auto &[steps, schedule] = read(file);
    CaseRequest request = usual();
    for (const ScheduleLine &line : readSchedule(schedule, file))
      request.script.push_back(line.choice);
    const std::optional<report::Finding> finding =
        ProgramRunner(programFor(steps)).run(request).finding;
    request.detailed = true;
    return ProgramRunner::debug(
        programFor(steps, finding && finding->reproducer ? finding->reproducer->line : 0), request);
  }

  Outcome explore(const std::string &file, const Exploration &exploration) override {
    const Scenario &steps = read(file).steps;
    return reported(programTarget(programFor(steps))->explore("", exploration), steps);
  }

  Outcome search(const Search &search) override {
    // Before the jobs fork, so that the libraries are built, and their kernels translated, once.
    tryEachLibrary();
    std::function<Found()> shrinkFirst;
    const auto take = [&](const Sandbox &sandbox, const Batch &failed) -> std::function<void()> {
      const std::span made = sandbox.log().choices.items();
      const auto shrink = [=, this, choices = Choices(made.begin(), made.end())] {
        return confirm(generate(*failed.search, failed.numberAt(failed.first)), choices,
                       failed.search->scope.faults);
      };
      return [&, symptom = sandbox.output(), shrink] {
        search.found ? search.found(symptom, shrink) : void(shrinkFirst = shrink);
      };
    };
    Outcome outcome = runCases(search, {25 * runsOfAScenario, runsOfAScenario,
                                        std::bind_front(&SyclTarget::start, this), take});
    if (shrinkFirst)
      outcome.found = shrinkFirst();
    outcome.notes = kit_.omissions();
    return outcome;
  }

private:
  /// A scenario, and after it perhaps a schedule.
  struct CaseFile {
    Scenario steps;
    std::string schedule;
  };

  const CaseFile &read(const std::string &file) {
    if (const auto known = files_.find(file); known != files_.end())
      return known->second;
    if (!file.ends_with(extension()))
      return keep(file, {scenario::readFile(file), write(Schedule())});
    const auto contents = llvm::MemoryBuffer::getFile(file);
    if (!contents)
      throw Error(Errc::InvalidArgument,
                  file + ": cannot read it: " + contents.getError().message());
    const llvm::StringRef text = (*contents)->getBuffer();
    const llvm::StringRef steps = text.substr(0, text.find("\ntenure schedule"));
    // Blank lines in the scenario's place keep the numbers of the schedule's.
    std::string schedule = std::string(steps.count('\n'), '\n') + text.substr(steps.size()).str();
    readSchedule(schedule, file);
    return keep(file, {scenario::read(steps, file), std::move(schedule)});
  }

  const CaseFile &keep(const std::string &file, CaseFile read) {
    if (const auto why = whyNotForSycl(read.steps, kit_.parts(), runtime_.claims))
      throw model::InvalidStep(file + ":" + *why);
    return files_[file] = std::move(read);
  }

  /// Has this process's runs take `steps`. The paths have one length, so that addresses repeat.
  const checker::Program &programFor(const Scenario &steps, std::uint32_t stopsAt = 0) {
    const std::string plan = fmt::format("{}/plan{:010}", folder_.path(), getpid());
    if (!(std::ofstream(plan) << planOf(steps, kit_, runtime_.claims, stopsAt) << std::flush))
      report::cannotWrite(plan);
    planned_ = steps;
    program_.command = {kit_.interpreter(), plan, plan + ".seen"};
    return program_;
  }

  static CaseRequest usual() {
    CaseRequest request;
    request.mostIdleRounds = 100'000;
    return request;
  }

  static CaseRequest random(std::uint64_t seed, bool faults, const CaseResult &first) {
    CaseRequest request = usual();
    request.answers = scheduler::Channel::Answers::Random;
    request.random = {.seed = seed, .faults = faults && seed % 2 == 0, .length = first.length};
    return request;
  }

  /// Throws if a kernel does not run, since every case would then fail for that one reason.
  void tryEachLibrary() {
    std::string text = scenario::write(syclLibraries(runtime_.claims));
    text += "context C on gpu0 gpu1\nqueue Q in C\nload A\nload B\n";
    text += "launch KA from A on Q\nlaunch KB from B on Q\nwait Q\n";
    const CaseResult run = ProgramRunner(programFor(scenario::read(text, "first"))).run(usual());
    if (!run.usedOffload)
      throw Error(Errc::Unavailable,
                  "the interpreter did not load liboffload, so there is nothing to search\n" +
                      (run.finding ? run.finding->output : ""));
    if (run.finding && run.finding->output.find("the mock skips") != std::string::npos)
      throw Error(Errc::Unavailable, llvm::StringRef(run.finding->output).rtrim().str());
  }

  Scenario generate(const Search &search, std::uint64_t number) const {
    return randomSyclScenario(
        scheduler::mix(scheduler::mix(0, search.seed), number / runsOfAScenario),
        search.scope.threads, kit_.parts(), runtime_.claims);
  }

  void start(Sandbox &sandbox, const Batch &batch) {
    const Search &search = *batch.search;
    const auto work = [&](executor::RunLog &log) {
      ProgramRunner runner(programFor({}));
      std::optional<CaseResult> first;
      batch.forEach(log, [&](std::uint64_t number) {
        log.tick();
        const bool isFirst = number % runsOfAScenario == 0;
        if (isFirst || !first) {
          programFor(generate(search, number));
          first = runner.run(usual());
        }
        const CaseResult run = isFirst ? *first
                                       : runner.run(random(scheduler::mix(search.seed, number),
                                                           search.scope.faults, *first));
        log.totals += {.cases = 1,
                       .steps = run.points,
                       .switches = switchesIn(run.choices),
                       .suppressed = run.suppressed};
        // The first run's finding has been reported, and other choices may still show another.
        if (!run.finding || (!isFirst && syclSymptomOf(run) == syclSymptomOf(*first)))
          return true;
        log.choices.assign(run.choices);
        log.found({run.finding->rule, run.finding->message, {}});
        fmt::print(stderr, "{}", syclSymptomOf(run));
        return false;
      });
    };
    // The runner ends a case that takes too long, so the sandbox need not.
    sandbox.start(work, std::chrono::milliseconds::max() / 1'000'000);
  }

  /// A run of `steps` with the symptom: under the same choices or none, or else near them.
  std::optional<CaseResult> provoke(ProgramRunner &runner, const Scenario &steps,
                                    const Choices &choices, const std::string &symptom,
                                    bool faults) {
    constexpr std::uint64_t tries = 40;
    programFor(steps);
    CaseResult first = runner.run(usual());
    if (syclSymptomOf(first) == symptom)
      return first;
    CaseRequest same = usual();
    same.script = choices;
    for (std::uint64_t seed = 0; seed < tries && !choices.empty(); ++seed)
      if (CaseResult run = runner.run(seed == 0 ? same : random(seed, faults, first));
          syclSymptomOf(run) == symptom)
        return run;
    return std::nullopt;
  }

  /// `steps` without a line and what then has no meaning; or, for `unblock`, with that line's
  /// block run as plain steps. Nothing if the interpreter could not run the result.
  std::optional<Scenario> simplified(const Scenario &steps, std::size_t at, bool unblock) const {
    const std::uint32_t block = steps.lines[at].block;
    if (unblock && (block == 0 || steps.lines[at - 1].block == block))
      return std::nullopt;
    Scenario rest;
    for (std::size_t next = 0; next < steps.lines.size(); ++next) {
      if (next == at && !unblock)
        continue;
      scenario::Line &line = rest.lines.emplace_back(steps.lines[next]);
      if (unblock && line.block == block)
        line.block = line.thread = 0;
      try {
        rest.resolve();
      } catch (const model::InvalidStep &) {
        rest.lines.pop_back();
      }
    }
    return whyNotForSycl(rest, kit_.parts(), runtime_.claims) ? std::nullopt
                                                              : std::optional(renumbered(rest));
  }

  /// Shrinks the steps and then the choices, and replays the result in a new process.
  Found confirm(Scenario steps, const Choices &choices, bool faults) {
    const std::size_t before = steps.lines.size();
    CaseRequest request = usual();
    request.script = choices;
    ProgramRunner runner(programFor(steps = renumbered(steps)));
    CaseResult best = runner.run(request);
    const std::string symptom = syclSymptomOf(best);
    if (!best.finding)
      throw executor::Inconclusive(
          "a case has failed once, and not again with the same choices:\n" +
          scenario::write(steps));
    for (bool helped = best.finding->rule != model::Rule::Hang; std::exchange(helped, false);)
      for (const bool unblock : {true, false})
        for (std::size_t at = steps.lines.size(); (at = std::min(at, steps.lines.size())) != 0;)
          if (const std::optional<Scenario> rest = simplified(steps, --at, unblock))
            if (std::optional<CaseResult> run =
                    provoke(runner, *rest, best.choices, symptom, faults)) {
              steps = *rest;
              best = std::move(*run);
              helped = true;
            }
    const checker::Program program = programFor(steps);
    const Choices shrunk =
        shrink(best.choices, best.finding->rule, runner, usual(), runner.run(usual()).length);
    bool repeats = false;
    for (const Choices &script : {shrunk, best.choices}) {
      ProgramRunner fresh(program);
      request.script = script;
      request.detailed = true;
      request.watched = fresh.run(request).block;
      if (CaseResult run = fresh.run(request);
          run.finding && run.finding->rule == best.finding->rule) {
        best = std::move(run);
        repeats = true;
        break;
      }
    }
    best.finding->kind = syclSymptomOf(best);
    Found found = withScenario(foundOf(best, scheduleOf(best), {.repeats = repeats}), steps);
    found.finding.reproducer->shrunkFrom = steps.lines.size() < before ? before : 0;
    return found;
  }

  /// Turns a finding in the interpreter into one in its scenario.
  static Found withScenario(Found found, const Scenario &steps) {
    report::Finding &finding = found.finding;
    report::Reproducer &file = *finding.reproducer;
    const std::string text = scenario::write(steps);
    std::vector<report::Excerpt> excerpts;
    for (const scenario::Line &line : steps.lines) {
      const std::string step = scenario::write(line.step);
      excerpts.push_back({std::to_string(line.number),
                          line.thread == 0 ? step : fmt::format("thread {}: {}", line.thread, step),
                          {},
                          {}});
    }
    for (report::Excerpt &choice : finding.excerpts)
      choice.number = "choice";
    finding.excerpts.insert(finding.excerpts.begin(), excerpts.begin(), excerpts.end());
    file.text = text + file.text;
    file.extension = ".sycl";
    file.steps = steps.lines.size();
    file.program.clear();
    return found;
  }

  Outcome reported(Outcome outcome, const Scenario &steps) const {
    if (outcome.found) {
      outcome.found = withScenario(std::move(*outcome.found), steps);
      outcome.found->finding.reproducer->shrunkFrom = 0;
    }
    std::ranges::copy(kit_.omissions(), std::back_inserter(outcome.notes));
    return outcome;
  }

  TemporaryFolder folder_;
  const SyclRuntime runtime_;
  SyclKit kit_;
  checker::Program program_;
  /// What `program_` runs now.
  Scenario planned_;
  std::map<std::string, CaseFile> files_;
};

} // namespace

std::unique_ptr<Target> syclTarget(SyclRuntime runtime, checker::Program program) {
  return std::make_unique<SyclTarget>(std::move(runtime), std::move(program));
}

int debugSycl(SyclRuntime runtime, checker::Program program, const std::string &file) {
  return SyclTarget(std::move(runtime), std::move(program)).debug(file);
}

} // namespace tenure::properties
