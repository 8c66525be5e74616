#pragma once

#include "commands.h"

namespace tenure::tool {

struct Invocation {
  Arguments arguments;
  /// Such as "tenure fuzz".
  std::string name;
  /// Null if the command line has been answered, with help or an error. Then `status` says which.
  Exit (*command)(const Arguments &) = nullptr;
  Exit status = Clean;
};

Invocation readCommandLine(int count, char **words);

} // namespace tenure::tool
