#pragma once

#include "tenure/report/finding.h"

#include <functional>

namespace tenure::checker {

using report::Finding;

/// What to do with the findings, beside returning them.
struct ReportOptions {
  std::vector<report::Suppression> suppressions;
  /// The files to write, where not empty.
  std::string report, perfetto;
  /// If set, it is told now and then how many lines of a trace have been read.
  std::function<void(std::uint64_t lines)> progress = {};
};

/// The result of `tenure run` or `tenure check`.
struct CheckResult {
  std::vector<Finding> findings;
  std::size_t suppressed = 0;
  std::uint64_t calls = 0;
  /// What could not be checked, and why.
  std::vector<std::string> notes;
};

/// Checks a trace of tenure's, or the text that `OFFLOAD_TRACE=1` prints. `-` is standard input.
/// Throws `Error` if it is neither. The page has `title`, or else the name of the file.
CheckResult checkTrace(const std::string &path, const ReportOptions &outputs,
                       const std::string &title = "");

} // namespace tenure::checker
