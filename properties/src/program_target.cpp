// Searching, replaying and exploring a program.
#include "program_report.h"
#include "schedule_shrinker.h"
#include "searcher.h"
#include "tenure/properties/explorer.h"
#include "tenure/properties/target.h"

#include <fmt/core.h>

namespace tenure::properties {
namespace {

using checker::CaseRequest;
using checker::CaseResult;
using checker::ProgramRunner;
using Answers = scheduler::Channel::Answers;

void count(const CaseResult &run, executor::Totals &totals) {
  totals += {.cases = 1,
             .steps = run.points,
             .switches = switchesIn(run.choices),
             .handOffs = run.handOffs,
             .suppressed = run.suppressed};
}

Choices choicesIn(const Schedule &schedule) {
  Choices choices;
  for (const ScheduleLine &line : schedule)
    choices.push_back(line.choice);
  return choices;
}

/// The line of the first choice that was not made again, or was made in another function.
std::optional<std::uint32_t> firstMisfit(const Schedule &saved, Schedule made) {
  const auto functionOf = [](const ScheduleLine &line) {
    const std::size_t end = line.source.rfind(" at ");
    return end == std::string::npos ? "" : line.source.substr(0, end);
  };
  std::ranges::sort(made, {}, &ScheduleLine::choice);
  for (const ScheduleLine &line : saved) {
    const auto again = std::ranges::lower_bound(made, line.choice, {}, &ScheduleLine::choice);
    if (again == made.end() || again->choice != line.choice ||
        (!functionOf(line).empty() && !functionOf(*again).empty() &&
         functionOf(line) != functionOf(*again)))
      return line.number;
  }
  return std::nullopt;
}

class ProgramTarget final : public Target {
public:
  explicit ProgramTarget(checker::Program program) : program_(std::move(program)) {
    if (program_.checker.folder.empty())
      program_.checker.folder = folder_.path(); // A job that is cancelled cannot remove its own.
  }

  std::string_view extension() const override { return ".schedule"; }
  void check(const std::string &file) override { read(file); }

  Outcome replay(const std::string &file) override {
    const Schedule &saved = read(file);
    CaseRequest request = usual();
    request.script = choicesIn(saved);
    ProgramRunner runner(program_);
    const CaseResult run = inDetail(runner, request);
    Outcome outcome;
    count(run, outcome.totals);
    if (run.finding) {
      outcome.found = found(run, saved);
      return outcome;
    }
    outcome.notes = run.caveats();
    outcome.misfit = firstMisfit(saved, scheduleOf(run));
    outcome.diverged = outcome.misfit.has_value();
    // The code has changed, and the bug may only have moved.
    request.known = std::exchange(request.script, {});
    request.answers = Answers::Nearby;
    request.nearby = {switchesIn(request.known) + 1,
                      static_cast<std::size_t>(std::ranges::count(
                          request.known, scheduler::Topic::Fault, &scheduler::Choice::topic)),
                      firstRun().length};
    for (; outcome.misfit && !outcome.found && request.random.seed < 300; ++request.random.seed)
      runInto(outcome, runner, request);
    return outcome;
  }

  Outcome search(const Search &search) override {
    const CaseResult &first = firstRun();
    Outcome outcome;
    if (first.finding && !search.found) {
      count(first, outcome.totals);
      outcome.found = found(first, {});
      return outcome;
    }
    if (first.finding)
      search.found(symptomOf(*first.finding), [&] { return found(first, {}); });
    std::function<Found()> shrinkFirst;
    const auto take = [&](const Sandbox &sandbox, const Batch &) -> std::function<void()> {
      const auto [symptom, failed] = failureIn(sandbox);
      return [&, symptom, failed] {
        const auto shrink = [this, failed] { return confirm(failed); };
        search.found ? search.found(symptom, shrink) : void(shrinkFirst = shrink);
      };
    };
    // A batch is some tenths of a second, so that an interrupted search loses little.
    const auto batchSize =
        static_cast<std::uint64_t>(std::clamp(0.5 / firstTime_.count(), 10., 500.));
    outcome = runCases(search, {batchSize, 1, std::bind_front(&ProgramTarget::start, this), take});
    if (shrinkFirst)
      outcome.found = shrinkFirst();
    outcome.notes = notes();
    return outcome;
  }

  Outcome explore(const std::string & /*file*/, const Exploration &exploration) override {
    const Sandbox::Clock::time_point began = Sandbox::Clock::now();
    CaseRequest request = usual();
    request.answers = Answers::Planned;
    ProgramRunner runner(program_);
    Outcome outcome{.notes = notes()};
    // The reduction needs to see all that threads share, and a program's memory is not seen.
    outcome.finished = exploreWithin(exploration, /*reduce=*/false, [&](Explorer &explorer) {
      outcome.elapsed = Sandbox::Clock::now() - began;
      exploration.progress(outcome.totals.cases);
      request.plan = explorer.plan();
      request.reuseEverything = explorer.reusesEverything();
      if (outcome.elapsed >= exploration.time || !runInto(outcome, runner, request))
        return false;
      runner.transcript().replayTo(explorer);
      return true;
    });
    return outcome;
  }

  /// The request for a run with no choices.
  CaseRequest usual() {
    CaseRequest request;
    const bool hangs = firstRun().problem == scheduler::StopReason::Hang;
    request.mostIdleRounds = 20'000 + (hangs ? 0 : 20 * firstRun().idleRounds);
    return request;
  }

private:
  /// For the first run. The limit of later ones goes by what that one has needed.
  static constexpr std::uint64_t mostIdleRounds = 4'000'000;

  const Schedule &read(const std::string &file) {
    const auto known = files_.find(file);
    return known != files_.end() ? known->second : files_[file] = readScheduleFile(file);
  }

  /// The run with no choices. Throws `Inconclusive` if it does not repeat.
  const CaseResult &firstRun() {
    CaseRequest request;
    request.mostIdleRounds = mostIdleRounds;
    const auto ruleOf = [](const CaseResult &run) {
      return run.finding ? std::optional(run.finding->rule) : std::nullopt;
    };
    // The very first may differ from the rest, by filling a cache on disk.
    std::optional<CaseResult> before;
    for (int runs = 1; !first_; ++runs) {
      ProgramRunner runner(program_);
      const Sandbox::Clock::time_point began = Sandbox::Clock::now();
      CaseResult run = inDetail(runner, request);
      firstTime_ = Sandbox::Clock::now() - began;
      if (ruleOf(run) == model::Rule::Hang || (runs > 1 && !run.caveats().empty()) ||
          (before && before->digest == run.digest && ruleOf(*before) == ruleOf(run)))
        first_ = std::move(run);
      else if (runs == 3)
        throw executor::Inconclusive(fmt::format(
            "{} does not repeat: with no choice changed, its threads did different things in each "
            "of three runs. It may depend on a file, its process id, /dev/urandom or another "
            "process",
            program_.command.front()));
      else
        before = std::move(run);
    }
    return *first_;
  }

  std::vector<std::string> notes() {
    const CaseResult &first = firstRun();
    std::vector<std::string> all = first.caveats();
    if (first.threads == 0 && !first.usedOffload)
      all.emplace_back("the program started no thread and did not load liboffload, so there was "
                       "little to search");
    if (first.children != 0)
      all.emplace_back("the program's child processes ran outside the scheduler");
    return all;
  }

  /// Addresses repeat, so a second run can keep the stack that frees what the first one blames.
  static CaseResult inDetail(ProgramRunner &runner, CaseRequest request) {
    request.detailed = true;
    CaseResult run = runner.run(request);
    request.watched = run.block;
    return run.block != nullptr ? runner.run(request) : run;
  }

  Found found(const CaseResult &run, const Schedule &schedule) const {
    return foundOf(run, schedule, {.program = program_.command});
  }

  /// Returns whether the run was clean.
  bool runInto(Outcome &outcome, ProgramRunner &runner, const CaseRequest &request) {
    const CaseResult run = runner.run(request);
    count(run, outcome.totals);
    if (run.finding)
      outcome.found = confirm(run);
    return !run.finding;
  }

  void start(Sandbox &sandbox, const Batch &batch) {
    CaseRequest request = usual();
    request.answers = Answers::Random;
    request.random = {.faults = batch.search->scope.faults, .length = firstRun().length};
    const auto work = [&](executor::RunLog &log) {
      ProgramRunner runner(program_);
      batch.forEach(log, [&](std::uint64_t number) {
        log.tick();
        request.random.seed = scheduler::mix(scheduler::mix(0, batch.search->seed), number);
        const CaseResult run = runner.run(request);
        count(run, log.totals);
        if (run.finding)
          passOn(run, log);
        return !run.finding;
      });
    };
    // The runner ends a case that takes too long, so the sandbox need not.
    sandbox.start(work, std::chrono::milliseconds::max() / 1'000'000);
  }

  /// What a job tells the parent of a failing run, and how the parent reads it.
  static void passOn(const CaseResult &run, executor::RunLog &log) {
    const report::Finding &finding = *run.finding;
    log.choices.assign(run.choices);
    log.found({finding.rule, finding.message, {}});
    fmt::print(stderr, "{}\n{}{}", symptomOf(finding), finding.output, describe(finding));
    for (const std::string &caveat : run.caveats())
      fmt::print(stderr, "note: {}\n", caveat);
  }

  static std::pair<std::string, CaseResult> failureIn(const Sandbox &sandbox) {
    const model::Violation violation = sandbox.log().violation();
    const std::string &output = sandbox.output();
    const std::size_t lineEnd = output.find('\n');
    CaseResult run;
    run.finding = {
        .rule = violation.rule, .message = violation.message, .output = output.substr(lineEnd + 1)};
    run.choices.assign(sandbox.log().choices.items().begin(), sandbox.log().choices.items().end());
    return {output.substr(0, lineEnd), run};
  }

  /// Shrinks a failing run's choices, and replays the result in a new process.
  Found confirm(const CaseResult &failed) {
    const model::Rule rule = failed.finding->rule;
    CaseRequest request = usual();
    Choices shrunk;
    {
      ProgramRunner runner(program_);
      // A run that only time can end costs all of that time.
      if (rule == model::Rule::Hang)
        runner.setTimeout(std::min(program_.timeout, Seconds(1) + (20 * firstTime_)));
      shrunk = shrink(failed.choices, rule, runner, request, firstRun().length);
    }
    for (const Choices &choices : {shrunk, failed.choices}) {
      ProgramRunner runner(program_);
      request.script = choices;
      if (const CaseResult run = inDetail(runner, request);
          run.finding && run.finding->rule == rule) {
        Found repeated = found(run, scheduleOf(run));
        repeated.finding.reproducer->shrunkFrom =
            run.choices.size() < failed.choices.size() ? failed.choices.size() : 0;
        return repeated;
      }
    }
    Found once = found(failed, scheduleOf(failed));
    once.finding.reproducer->repeats = false;
    return once;
  }

  TemporaryFolder folder_;
  checker::Program program_;
  std::map<std::string, Schedule> files_;
  std::optional<CaseResult> first_;
  Seconds firstTime_{};
};

} // namespace

std::unique_ptr<Target> programTarget(checker::Program program) {
  return std::make_unique<ProgramTarget>(std::move(program));
}

int debugProgram(const checker::Program &program, const std::string &file) {
  const Choices choices = choicesIn(readScheduleFile(file));
  CaseRequest request = ProgramTarget(program).usual();
  request.script = choices;
  request.detailed = true;
  return ProgramRunner::debug(program, request);
}

} // namespace tenure::properties
