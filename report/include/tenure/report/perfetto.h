#pragma once

#include "tenure/report/finding.h"

#include <fstream>

namespace tenure::report {

/// Writes Chrome's trace event format, which Perfetto opens, an event at a time.
class PerfettoWriter {
public:
  struct Instant {
    std::uint64_t process = 0, thread = 0, nanoseconds = 0;
  };
  using Details = std::vector<std::pair<std::string_view, std::string>>;

  explicit PerfettoWriter(const std::string &path);

  /// A slice on its thread's track. `line` is the call's line in the trace.
  void call(std::string_view name, Instant start, std::uint64_t nanoseconds, std::uint64_t line,
            const Details &details);
  /// Begins or ends an object's lifetime, a slice on a track of its own.
  void life(std::string_view kind, const std::string &label, bool begins, Instant at,
            const Details &details);
  void mark(const Finding &finding, Instant at);
  /// Throws `Error` if the file could not be written.
  void finish();

private:
  void write(std::string_view name, std::string_view fields, Instant at, const Details &details,
             std::string arguments = "");

  std::string path_;
  std::ofstream file_;
  const char *separator_ = "";
};

} // namespace tenure::report
