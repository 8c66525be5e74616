// Runs an unchanged program under the scheduler and the checker, one case after another.
#pragma once

#include "tenure/checker/session.h"
#include "tenure/scheduler/channel.h"

namespace tenure::checker {

/// A program, and what counts as a finding in it.
struct Program {
  std::vector<std::string> command;
  /// The exit status of a run that went well, beside 0.
  int status = 0;
  /// Sleeps and timeouts up to this may end while another thread could still run.
  std::chrono::milliseconds shortWait{100};
  /// A run that takes longer in real time hangs.
  std::chrono::duration<double> timeout{20};
  std::vector<report::Suppression> suppressions;
  SessionOptions checker;
  /// If set, it is asked about each run that has ended well, with no call made to fail.
  std::function<std::optional<report::Finding>()> judge;
};

struct CaseRequest : scheduler::Channel::Request {
  std::vector<scheduler::Choice> script, known;
  std::vector<unsigned> plan;
};

struct CaseResult : scheduler::Channel::Result {
  /// The first that is not suppressed.
  std::optional<report::Finding> finding;
  std::size_t suppressed = 0;
  std::vector<scheduler::Choice> choices;
  /// Of a detailed run: where each of the first choices was made.
  std::vector<report::Frame> sources;
  std::uint64_t points = 0, handOffs = 0, idleRounds = 0;
  bool usedOffload = false, ranOutOfTime = false;

  /// What the scheduler could not control, one sentence each.
  std::vector<std::string> caveats() const;
};

class ForkServer;

class ProgramRunner {
public:
  /// Throws `Error` if the program cannot be started, or is of a kind that cannot be searched.
  explicit ProgramRunner(Program program);
  ~ProgramRunner();

  CaseResult run(const CaseRequest &request);
  /// Of the latest run, which was planned.
  const scheduler::Transcript &transcript() const;
  void setTimeout(std::chrono::duration<double> timeout) { program_.timeout = timeout; }

  /// Runs one case in gdb, and returns gdb's exit status.
  static int debug(const Program &program, const CaseRequest &request);

private:
  std::optional<report::Finding> findingOf(int waitStatus, bool injected) const;
  /// Returns the errors in the use of memory that the case went past.
  std::vector<report::Finding> addStacks(CaseResult &result, report::Finding *ending);

  Program program_;
  Session session_;
  std::unique_ptr<ForkServer> server_;
  bool notesAreEmpty_ = false;
};

/// Runs `command` in gdb with `variables` set for it alone, and returns gdb's exit status. Throws
/// `Error` if there is no gdb.
int runInDebugger(const std::vector<std::string> &command, const Environment &variables = {},
                  const std::function<void()> &meanwhile = {});

} // namespace tenure::checker
