// What a command came to, in the forms that CI services show: JUnit XML, and GitHub's annotations
// and job summary. A command that adds nothing is told by its exit status.
#pragma once

#include "commands.h"

namespace tenure::tool::ci {

/// One test case: a scenario that passed, a finding, or an error.
struct Check {
  std::string name;
  Exit status = Clean;
  /// The rule, or the kind of error.
  std::string title;
  std::string message, details;
  /// Where to pin it, if anywhere.
  std::string file;
  unsigned line = 0;
};

void add(Check check);
void summarise(std::string summary);
/// Writes what `arguments` ask for. Throws if it cannot.
void publish(const Arguments &arguments, const std::string &command, int status);

} // namespace tenure::tool::ci
