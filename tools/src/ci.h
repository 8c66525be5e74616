#pragma once

#include "commands.h"
#include "tenure/report/ci.h"

namespace tenure::tool {

/// What this command has come to so far. One that adds nothing is judged by its exit status.
report::CiReport &ciReport();

/// Throws `Error` if the JUnit file would replace another. Call it before the command.
void checkJunit(const Arguments &arguments);
/// Writes the CI outputs that `arguments` ask for. Throws if it cannot.
void publish(const Arguments &arguments, const std::string &command, int status);

} // namespace tenure::tool
