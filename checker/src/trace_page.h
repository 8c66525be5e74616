#pragma once

#include "functions.h"
#include "tenure/checker/check.h"

#include <deque>

namespace tenure::checker {

/// The report page of a trace. It keeps the calls that lead up to each finding and to the end.
class TracePage {
public:
  TracePage(std::string path, std::string title)
      : path_(std::move(path)), title_(std::move(title)) {}

  /// `newFinding` says that the call broke a rule in a way that no earlier call did.
  void add(const CallRecord &call, bool newFinding);
  void finish(const CheckResult &checked);

private:
  void keepRecent();

  std::string path_, title_;
  /// Calls with their numbers: those before the findings so far, and the latest.
  std::deque<std::pair<CallRecord, std::uint64_t>> kept_, recent_;
  std::uint64_t added_ = 0, findings_ = 0;
};

} // namespace tenure::checker
