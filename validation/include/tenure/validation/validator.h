#pragma once

#include "tenure/validation/handle_tracker.h"

#include <functional>

namespace tenure::validation {

/// Whether a call that breaks `rule` names only live objects, and so could still go to the driver.
bool canBeWaived(model::Rule rule);

/// Checks one process's offload calls, reports each broken rule, and says whether the call goes on.
/// The caller serialises its use.
class Validator {
public:
  /// Returns whether the user has suppressed the diagnostic.
  using Report = std::function<bool(const Diagnostic &)>;

  struct Options {
    /// A faulty call is stopped before the driver. Otherwise it is taken to have had its effect.
    bool refuses = true;
    /// The process's earlier calls were not seen.
    bool midway = false;
    /// A shutdown reports leaks only until one is not suppressed.
    bool oneLeak = false;
  };

  Validator(Report report, Options options)
      : report_(std::move(report)), options_(options), tracker_(options.midway) {}

  /// Returns whether the call may go to the driver. Only then is it passed to `end`.
  bool begin(CallRecord &call);
  void end(CallRecord &call);
  /// Reports what the process leaves alive at its exit, and returns that.
  std::vector<Ref> exit();
  /// Reports a leak if the offload layer is still running.
  void checkShutDown();

  HandleTracker &tracker() { return tracker_; }

private:
  void reportLeaks(const std::vector<Ref> &leaks, std::string_view when);

  Report report_;
  Options options_;
  HandleTracker tracker_;
};

} // namespace tenure::validation
