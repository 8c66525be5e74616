#pragma once

#include <string>
#include <vector>

namespace tenure::checker {

struct Ending {
  int exitStatus = 0, signal = 0;
  /// Somebody asked this process, and so the child, to stop.
  bool interrupted = false;
};

/// Runs `command` with this process's streams, and with `variables` set in its environment. Signals
/// that are sent here go to it. Throws `Error` if it cannot be started.
Ending runChild(const std::vector<std::string> &command,
                const std::vector<std::pair<const char *, std::string>> &variables);

} // namespace tenure::checker
