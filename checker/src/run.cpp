#include "tenure/checker/run.h"

#include "child.h"
#include "tenure/error.h"
#include "tenure/report/output_file.h"

#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <sys/resource.h>

namespace tenure::checker {
namespace {

namespace fs = std::filesystem;
using File = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

/// Empties the trace. While the result lasts, a pipe's reader waits for more processes' lines.
File create(const std::string &trace, bool isReadBack) {
  if (std::error_code ignored;
      isReadBack && fs::exists(trace, ignored) && !fs::is_regular_file(trace, ignored))
    report::cannotWrite(trace, "--report and --perfetto need the trace in a regular file");
  File file(trace.empty() ? nullptr : std::fopen(trace.c_str(), "we"), std::fclose);
  if (!file && !trace.empty())
    report::cannotWrite(trace);
  return file;
}

/// Runs the program once, or in a sweep until no call is left to fail.
RunResult runAll(const Run &run, Session &session, bool hasSuppressions) {
  std::function<void()> answer;
  if (hasSuppressions)
    answer = [&] { session.answerQuestions(); };
  RunResult result;
  FindingSet findings;
  FindingSet suppressed;
  RunFindings last;
  std::set<std::string> remarks;
  std::uint64_t firstCalls = 0;
  bool anyStarted = false;
  bool allExited = true;
  for (std::uint64_t failing = run.fail;; ++failing) {
    if (run.sweep && failing != 0 && run.progress)
      run.progress(failing, firstCalls);
    session.beginRun();
    const ChildResult ending = runChild(run.command, session.environment(failing), answer);
    last = session.endRun(ending.signal);
    for (Finding &finding : last.findings) {
      finding.failedCall = last.injected ? failing : 0;
      findings.add(std::move(finding));
    }
    for (Finding &finding : last.suppressed)
      suppressed.add(std::move(finding));
    remarks.merge(last.notes);
    result.checked.calls += last.calls;
    firstCalls = result.runs == 0 ? last.calls : firstCalls;
    anyStarted = anyStarted || last.started != 0;
    allExited = allExited && last.exited == last.started;
    if (result.runs++ == 0 || ending.interrupted) {
      result.exitStatus = ending.exitStatus;
      result.signal = ending.signal;
    }
    result.incomplete = !last.problems.empty();
    if (!run.sweep || ending.interrupted || result.incomplete || (failing != 0 && !last.injected))
      break;
  }
  result.checked.findings = std::move(findings.findings);
  result.checked.suppressed = suppressed.findings.size();
  std::vector<std::string> &notes = result.checked.notes;
  notes.assign(last.problems.begin(), last.problems.end());
  notes.insert(notes.end(), remarks.begin(), remarks.end());
  if (!anyStarted && !result.incomplete)
    notes.emplace_back("the program did not load liboffload, so nothing was checked");
  if (run.fail != 0 && !last.injected)
    notes.push_back(fmt::format("no call failed: no process made {} calls", run.fail));
  if (result.signal != 0 && !allExited)
    notes.emplace_back("the program did not exit, so its leaks are not listed");
  return result;
}

} // namespace

RunResult runChecked(const Run &run, const ReportOptions &outputs) {
  const bool readsTrace = !outputs.report.empty() || !outputs.perfetto.empty();
  SessionOptions options = run.suitedTo(run.command.front());
  std::optional<TemporaryFolder> folder;
  if (readsTrace && run.trace.empty())
    options.trace = folder.emplace().path() + "/trace";
  const std::string &trace = options.trace;
  Session session(options, outputs.suppressions);
  report::checkOutput(run.trace, run.command.front(), report::Format::Trace);
  for (const std::string &other : {run.command.front(), trace}) {
    report::checkOutput(outputs.report, other);
    report::checkOutput(outputs.perfetto, other, report::Format::Perfetto);
  }
  const File keptOpen = create(trace, readsTrace);
  RunResult result = runAll(run, session, !outputs.suppressions.empty());
  if (!trace.empty() && fs::is_regular_file(trace))
    std::ofstream(trace, std::ios::app) << session.sourceRecords();
  if (readsTrace)
    checkTrace(trace, outputs, fmt::to_string(fmt::join(run.command, " ")));
  return result;
}

void passOnSignal(const RunResult &result) {
  if (result.signal == 0)
    return;
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  std::fflush(nullptr);
  std::signal(result.signal, SIG_DFL);
  std::raise(result.signal);
}

} // namespace tenure::checker
