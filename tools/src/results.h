#pragma once

#include "commands.h"
#include "json.h"

namespace tenure::tool {

/// "1 case", "2 cases".
std::string count(std::uint64_t number, std::string_view noun);
/// Gives `finding` the file `path`, and the command that replays it from there.
void moveTo(Json &finding, const std::string &path);

/// Gathers what a command's runs came to, prints findings as they arrive, and gives the status.
class Results {
public:
  explicit Results(const Arguments &arguments);

  /// A finding is saved, unless it is simply what `file` does as it stands. Returns false if that
  /// could not be done.
  bool add(const properties::Outcome &outcome, const std::string &file = "");
  /// Puts a run without a finding on the report page.
  void show(const scenario::Scenario &scenario, const properties::Outcome &outcome,
            const std::string &file);
  /// Adds an element of some earlier `findings()`.
  void add(Json finding);
  /// Prints `summary`; or, with --json, `extra` and everything that was added. `lacking` says what
  /// keeps the result from being conclusive, if anything does.
  Exit finish(const std::string &summary, const Json &extra, const std::string &lacking = "") const;

  const Json &findings() const { return findings_; }
  /// How many cases, steps and findings there were.
  std::string tally() const;

  executor::Totals totals;
  properties::Seconds elapsed{};

private:
  const Arguments &arguments_;
  Json findings_ = Json::array();
  std::vector<checker::Timeline> timelines_;
};

} // namespace tenure::tool
