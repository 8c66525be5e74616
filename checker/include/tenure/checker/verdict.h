// What `tenure run` and `tenure check` come to.
#pragma once

#include "tenure/report/finding.h"

namespace tenure::checker {

using report::Finding;

/// What to do with the findings, beside returning them.
struct Outputs {
  std::vector<report::Suppression> suppressions;
  /// The files to write, where not empty.
  std::string report, perfetto;
};

struct Verdict {
  /// Only counts one that is suppressed.
  void add(Finding finding, const Outputs &outputs);

  std::vector<Finding> findings;
  std::size_t suppressed = 0;
  std::uint64_t calls = 0;
  /// What could not be judged, and why.
  std::vector<std::string> notes;
};

/// Judges a trace of tenure's, or the text that `OFFLOAD_TRACE=1` prints. `-` is standard input.
/// Throws `Error` if it is neither.
Verdict checkTrace(const std::string &path, const Outputs &outputs);

} // namespace tenure::checker
