#pragma once

#include "commands.h"
#include "json.h"

namespace tenure::tool {

/// Gathers what a command's runs came to, prints findings as they arrive, and gives the status.
class Results {
public:
  explicit Results(const Arguments &arguments) : arguments_(arguments) {}

  /// A finding is saved, unless it is simply what `file` does as it stands.
  void add(const properties::Outcome &outcome, const std::string &file = "");
  /// Prints `summary`; or, with --json, `extra` and everything that was added.
  Exit finish(const std::string &summary, const Json &extra, bool inconclusive = false) const;

  const scenario::Totals &totals() const { return totals_; }
  std::size_t findings() const { return findings_.size(); }

private:
  const Arguments &arguments_;
  scenario::Totals totals_;
  properties::Seconds elapsed_{};
  Json findings_ = Json::array();
  bool confirmed_ = false;
};

} // namespace tenure::tool
