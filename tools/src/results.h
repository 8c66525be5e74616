#pragma once

#include "commands.h"
#include "tenure/report/json.h"
#include "tenure/report/timeline.h"

#include <fmt/core.h>

#include <unistd.h>
#include <utility>

namespace tenure::tool {

using report::Json;
using report::orNull;

/// "1 case", "2 cases".
std::string count(std::uint64_t number, std::string_view noun);

/// With --json, a command that has no result prints this in its place.
void printError(bool json, const char *message, Exit status);

/// A line on standard error that is overwritten a few times a second, if that is a terminal.
class ProgressLine {
public:
  ProgressLine() = default;
  ProgressLine(const ProgressLine &) = delete;
  ProgressLine &operator=(const ProgressLine &) = delete;
  ~ProgressLine() { clear(); }

  template <class... Parts> void show(fmt::format_string<Parts...> format, Parts &&...parts) {
    const auto now = std::chrono::steady_clock::now();
    if (!terminal_ || now < next_)
      return;
    next_ = now + std::chrono::milliseconds(100);
    fmt::print(stderr, "\r\x1b[K{}", fmt::format(format, std::forward<Parts>(parts)...));
    shown_ = true;
  }
  void clear() {
    if (std::exchange(shown_, false))
      std::fputs("\r\x1b[K", stderr);
  }

private:
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_;
};

/// Gathers what a command's runs came to, prints findings as they arrive, and gives the status.
class Results {
public:
  explicit Results(const Arguments &arguments);

  /// A finding is saved, unless it is simply what `file` does as it stands. Returns false if that
  /// could not be done.
  bool add(const properties::Outcome &outcome, const std::string &file = "");
  /// Reports a finding, and saves its reproducer in --out unless that has a file already. Returns
  /// false if it could not be saved. `timeline` is its run, for the report page.
  bool add(report::Finding finding, report::Timeline timeline = {});
  /// Prints `summary`; or, with --json, `extra` and everything that was added. `lacking` says what
  /// keeps the result from being conclusive, if anything does.
  Exit finish(const std::string &summary, const Json &extra, std::string lacking = "") const;

  const std::vector<report::Finding> &findings() const { return findings_; }
  /// How many cases, steps and findings there were.
  std::string tally() const;

  executor::Totals totals;
  properties::Seconds elapsed{};

private:
  const Arguments &arguments_;
  std::vector<report::Finding> findings_;
  std::vector<report::Timeline> timelines_;
  std::vector<std::string> notes_;
};

} // namespace tenure::tool
