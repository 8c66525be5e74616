#pragma once

#include "tenure/executor/extra_steps.h"
#include "tenure/executor/run_log.h"
#include "tenure/executor/strategy.h"
#include "tenure/offload.h"
#include "tenure/report/symbolizer.h"
#include "tenure/settings.h"

#include <functional>

namespace tenure::executor {

struct Checkpoint;

struct Setup {
  /// The path of the subject's library; empty for this build's runtime, and `sycl` for its SYCL
  /// API.
  std::string subject;
  /// Compile each library, and load it with `dlopen`.
  bool realLibraries = false;
  /// The cache policy of scenarios that set none, and where tools and their outputs are.
  Settings settings;
  /// Keep notes of what each step does, for a report.
  bool detailed = false;
  /// Pass over the `expect` lines once the strategy has injected a failure.
  bool expectOnlyWithoutFaults = false;
  /// If set, starts the offload layer whose first device plays all of a scenario's. Only a process
  /// that runs cases calls it, because a driver does not survive a fork.
  std::function<std::shared_ptr<Offload>()> gpu;
  /// Run a block's threads at the same time, and not under the scheduler.
  bool freeThreads = false;
  /// A case goes on past these, if it can.
  std::vector<report::Suppression> suppressions;
  /// Never give a case a process of its own, because a debugger is to see it.
  bool inOneProcess = false;
  /// Shrinking stops then, with what it has.
  std::chrono::steady_clock::time_point shrinkUntil = std::chrono::steady_clock::time_point::max();
  /// If set, it is called after each step or block, in place of the model and the expectations.
  std::function<void(const Checkpoint &)> observer;
};

/// Loads the subject's library if this process has not. Throws `Error` if it is none.
StepSet loadSubject(const Setup &setup);

/// What it takes beyond the basic steps, if its set of steps is basic.
ExtraSteps extraStepsOf(const Setup &setup);
/// Whether each of its cases needs a process of its own, which is slow.
bool needsProcessPerCase(const Setup &setup);

/// Why the subject cannot be asked to run `scenario`, as `line: reason`; nothing if it can.
std::optional<std::string> whyUnsupported(const Scenario &scenario, const Setup &setup);

struct ExecutorState;

/// Runs scenarios on fresh runtimes, under the validator, the model and the audit.
/// One process can have one at a time.
class Executor {
public:
  /// What to do once the run log has a finding. If this returns, the case is wound up; where that
  /// is impossible, as in a deadlock, the process aborts.
  using OnFinding = void (*)();

  Executor(const Setup &setup, RunLog &log, OnFinding onFinding = nullptr);
  Executor(const Executor &) = delete;
  Executor &operator=(const Executor &) = delete;
  ~Executor();

  /// Returns whether the case was clean.
  bool run(const Scenario &scenario, Strategy &strategy);
  /// Whether any race between the subject's plain accesses would be a finding.
  bool findsRaces() const;

private:
  std::unique_ptr<ExecutorState> state_;
};

} // namespace tenure::executor
