#pragma once

#include "tenure/checker/check.h"
#include "tenure/checker/session.h"

#include <functional>

namespace tenure::checker {

struct Run : SessionOptions {
  std::vector<std::string> command;
  /// Which call of each process to fail, from 1.
  std::uint64_t fail = 0;
  /// Run once as it is, and then once for each call, failing that one.
  bool sweep = false;
  /// Called before each failing run of a sweep, with its call and the calls of the first run.
  std::function<void(std::uint64_t failing, std::uint64_t calls)> progress;
};

struct RunResult {
  CheckResult checked;
  std::uint64_t runs = 0;
  /// The checker could not do all that was asked. The notes say why.
  bool incomplete = false;
  /// How the program ended; in a sweep, its first run, unless a signal cut the sweep short.
  int exitStatus = 0, signal = 0;
};

/// Throws `Error` if the program cannot be started, or checked as asked.
RunResult runChecked(const Run &run, const ReportOptions &outputs);

/// Ends this process as the program ended, if that was by a signal.
void passOnSignal(const RunResult &result);

} // namespace tenure::checker
