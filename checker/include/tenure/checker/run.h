#pragma once

#include "tenure/checker/verdict.h"

namespace tenure::checker {

struct Run {
  std::vector<std::string> command;
  /// Stand in front of the real liboffload: `library`, or if that is empty the program's own.
  bool real = false;
  std::string library;
  /// `22` or `trunk`; if empty, what the program needs.
  std::string api;
  std::string trace;
  /// Give a new object the handle of the one destroyed last, and free memory at once.
  bool reuse = false;
  /// Which call of each process to fail, from 1.
  std::uint64_t fail = 0;
  /// Run once as it is, and then once for each call, failing that one.
  bool sweep = false;
};

struct RunResult {
  Verdict verdict;
  std::uint64_t runs = 0;
  /// The checker could not do all that was asked. The notes say why.
  bool troubled = false;
  /// How the program ended; in a sweep, its first run, unless a signal cut the sweep short.
  int exitStatus = 0, signal = 0;
};

/// Throws `Error` if the program cannot be started, or checked as asked.
RunResult runChecked(const Run &run, const Outputs &outputs);

/// Ends this process as the program ended, if that was by a signal.
void passOnSignal(const RunResult &result);

} // namespace tenure::checker
