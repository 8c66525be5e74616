#pragma once

#include "tenure/report/finding.h"
#include "tenure/validation/call_record.h"

#include <fstream>
#include <map>

namespace tenure::report {

/// Writes Chrome's trace event format, which Perfetto opens, a call at a time.
class PerfettoWriter {
public:
  explicit PerfettoWriter(const std::string &path);

  /// `newFinding` says that the call broke a rule in a way that no earlier call did.
  void add(const validation::CallRecord &call, bool newFinding);
  /// Throws `Error` if the file could not be written.
  void finish(std::span<const Finding> findings);

private:
  void write(std::string_view name, const std::string &when, const std::string &fields);

  std::string path_;
  std::ofstream file_;
  const char *separator_ = "";
  /// The process, thread and time of each call with a new finding, by its line in the trace.
  std::map<std::uint64_t, std::string> offending_;
};

} // namespace tenure::report
