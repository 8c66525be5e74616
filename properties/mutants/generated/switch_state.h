#pragma once

#include <array>

namespace tenure::mutant {

/// The switch, in a file that all the processes of a trial map.
struct SwitchState {
  /// The environment variable that names the file.
  static constexpr const char *variable = "TENURE_MUTANT_SWITCH";
  static constexpr unsigned capacity = 1U << 16, none = capacity;

  unsigned on;
  /// The mutants that were asked about.
  std::array<bool, capacity> reached;
  /// The symptom of the trial's finding.
  std::array<char, 200> finding;
};

} // namespace tenure::mutant
