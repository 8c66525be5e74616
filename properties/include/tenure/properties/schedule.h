// The `.schedule` file: the choices with which a program fails (docs/programs.md).
#pragma once

#include "tenure/scheduler/choice_log.h"

#include <string>

namespace tenure::properties {

struct ScheduleLine {
  scheduler::Choice choice;
  /// Where it was made, as `FUNCTION at FILE:LINE`, or empty.
  std::string source;
  /// In the file that it was read from, if any.
  std::uint32_t number = 0;
};

using Schedule = std::vector<ScheduleLine>;

/// Such as "thread 1 at lock 3: switch to thread 2".
std::string write(const scheduler::Choice &choice);
/// The first choice stands on line `firstScheduleLine`, and the others follow it.
std::string write(const Schedule &schedule);
inline constexpr std::uint32_t firstScheduleLine = 2;

/// Throws `Error`, as `file:line: what was expected`.
Schedule readSchedule(std::string_view text, std::string_view file);
Schedule readScheduleFile(const std::string &path);

} // namespace tenure::properties
