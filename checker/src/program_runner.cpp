#include "tenure/checker/program_runner.h"

#include "child.h"
#include "fork_server.h"
#include "tenure/error.h"
#include "tenure/report/stack.h"
#include "tenure/validation/scheduled.h"
#include "tenure/validation/validator.h"
#include "watchdog.h"

#include <fmt/core.h>

#include <cstring>
#include <sys/wait.h>

namespace tenure::checker {
namespace {

using model::Rule;
using report::Finding;
using scheduler::StackLog;
using validation::ruleOf;

/// Whether the checker has answered the call with an error, even though the finding is suppressed.
bool isRefusal(const Finding &finding) {
  return finding.rule != Rule::Leak && !validation::canBeWaived(finding.rule);
}

} // namespace

std::vector<std::string> CaseResult::caveats() const {
  std::vector<std::string> all;
  constexpr std::string_view inexact = "so the order of the threads depended on real time";
  if (blockedIn && threads != 0)
    all.push_back(fmt::format("a thread blocked in system call {}, where the scheduler cannot see "
                              "what it waits for, {}",
                              *blockedIn, inexact));
  if (interrupted)
    all.push_back(fmt::format(
        "a thread ran for long without a scheduling point and was interrupted, {}", inexact));
  if (awaitedOutside)
    all.push_back(
        fmt::format("all threads waited for something outside the scheduler, {}", inexact));
  return all;
}

ProgramRunner::ProgramRunner(Program program)
    : program_(std::move(program)),
      session_(program_.checker.suitedTo(program_.command.front()), program_.suppressions),
      server_(std::make_unique<ForkServer>(
          program_.command, withScheduler(program_.command.front(), session_.environment()))) {}

ProgramRunner::~ProgramRunner() = default;

const scheduler::Transcript &ProgramRunner::transcript() const {
  return server_->shared.channel->transcript;
}

/// After a call has been made to fail a program may give up, by its status or by aborting.
std::optional<Finding> ProgramRunner::findingOf(int waitStatus, bool injected) const {
  const scheduler::Channel &channel = *server_->shared.channel;
  if (channel.result.problem)
    return Finding{.rule = ruleOf(*channel.result.problem), .message = channel.message.data()};
  if (const int signal = WTERMSIG(waitStatus); WIFSIGNALED(waitStatus)) {
    if (injected && signal == SIGABRT)
      return std::nullopt;
    const char *name = sigabbrev_np(signal);
    return Finding{.rule = Rule::Crash,
                   .message =
                       fmt::format("the program dies of {}{}",
                                   name != nullptr ? fmt::format("SIG{}", name) : strsignal(signal),
                                   channel.stacks.crashDetail())};
  }
  const int status = WEXITSTATUS(waitStatus);
  if (injected)
    return std::nullopt;
  if (status == 0 || status == program_.status)
    return program_.judge ? program_.judge() : std::nullopt;
  return Finding{.rule = Rule::WrongStatus,
                 .message = fmt::format("the program exits with status {}", status)};
}

std::vector<Finding> ProgramRunner::addStacks(CaseResult &result, Finding *ending) {
  const scheduler::Channel &channel = *server_->shared.channel;
  std::vector<Finding> noted;
  for (const scheduler::Channel::Note &note : channel.notes.items())
    noted.push_back({.rule = ruleOf(note.problem), .message = note.message.data()});
  for (const StackLog::Stack &stack : channel.stacks.stacks()) {
    const auto frames = [&] { return session_.symbolizer().symbolize(stack.places); };
    if (stack.role == StackLog::Role::Choice)
      result.sources.push_back(report::sourceOf(frames()));
    else if (Finding *finding = stack.index != 0 ? &noted.at(stack.index - 1) : ending)
      finding->events.push_back({.title = stack.title(scheduler::nameOf(stack.thread)),
                                 .stack = report::trimmed(frames())});
  }
  return noted;
}

CaseResult ProgramRunner::run(const CaseRequest &request) {
  const scheduler::Channel &channel = *server_->shared.channel;
  server_->shared.write(request, program_);
  if (!notesAreEmpty_)
    session_.beginRun();
  const std::uint64_t beats = channel.progress.beats;
  const auto [waitStatus, ranOutOfTime] = server_->run(program_.timeout, [&] {
    if (!program_.suppressions.empty())
      session_.answerQuestions();
  });
  RunFindings checked = session_.endRun(0);
  if (!checked.problems.empty())
    throw Error(Errc::Unavailable, *checked.problems.begin());
  notesAreEmpty_ = checked.started == 0;

  CaseResult result;
  static_cast<scheduler::Channel::Result &>(result) = channel.result;
  result.choices.assign(channel.choices.items().begin(), channel.choices.items().end());
  result.points = channel.progress.beats - beats;
  result.handOffs = channel.progress.handOffs;
  result.idleRounds = channel.progress.idleRounds;
  result.usedOffload = checked.started != 0;
  result.ranOutOfTime = ranOutOfTime;
  result.suppressed = checked.suppressed.size() + channel.result.ignored;
  std::optional<Finding> ending =
      findingOf(waitStatus, checked.injected || std::ranges::any_of(checked.suppressed, isRefusal));
  if (ranOutOfTime)
    ending = Finding{.rule = Rule::Hang, .message = "the program did not end in time"};
  std::vector<Finding> all = addStacks(result, ending ? &*ending : nullptr);
  if (ending)
    all.push_back(std::move(*ending));
  result.suppressed += std::erase_if(
      all, [&](const Finding &each) { return isSuppressed(each, program_.suppressions); });
  ending = all.empty() ? std::nullopt : std::optional(std::move(all.front()));
  // A faulty call is refused, and what the program then does is only an effect of that. But a leak
  // is noticed last, and may be the effect.
  auto cause = std::ranges::find_if(
      checked.findings, [&](const Finding &each) { return each.rule != Rule::Leak || !ending; });
  // A race may be the effect of a missed barrier, which is noticed after it.
  if (const auto barrier =
          std::ranges::find(checked.findings, Rule::DivergentBarrier, &Finding::rule);
      barrier != checked.findings.end() && cause->rule == Rule::DataRace)
    cause = barrier;
  if (cause != checked.findings.end()) {
    result.finding = std::move(*cause);
    result.finding->process = 0;
    for (report::Event &event : result.finding->events)
      event.stack = report::trimmed(std::move(event.stack));
  } else {
    result.finding = std::move(ending);
  }
  if (result.finding)
    result.finding->output = server_->output();
  return result;
}

int ProgramRunner::debug(const Program &program, const CaseRequest &request) {
  Session session(program.checker.suitedTo(program.command.front()), program.suppressions);
  const SharedChannel shared;
  shared.write(request, program);
  shared.channel->request.debugged = true;
  const Descriptor inherited(dup2(shared.file.number, scheduler::Channel::memoryFile));
  session.beginRun();
  Watchdog watchdog(*shared.channel);
  return runInDebugger(program.command,
                       withScheduler(program.command.front(), session.environment()), [&] {
                         watchdog.look();
                         session.answerQuestions();
                       });
}

int runInDebugger(const std::vector<std::string> &command, const Environment &variables,
                  const std::function<void()> &meanwhile) {
  // Neither gdb nor the shell that it starts is to have the variables.
  std::string unset, set;
  for (const auto &[name, value] : variables)
    (value.empty() ? unset : set) +=
        value.empty() ? fmt::format(" -u {}", name) : " " + report::shellWord(name + ("=" + value));
  std::vector<std::string> gdb{"gdb", "-quiet", "-ex",   "set exec-wrapper env" + unset + set,
                               "-ex", "run",    "--args"};
  gdb.insert(gdb.end(), command.begin(), command.end());
  return runChild(gdb, {}, meanwhile).exitStatus;
}

} // namespace tenure::checker
