#pragma once

#include <functional>
#include <string>
#include <vector>

namespace tenure::checker {

struct ChildResult {
  int exitStatus = 0, signal = 0;
  /// Somebody asked this process, and so the child, to stop.
  bool interrupted = false;
};

/// Runs `command` with this process's streams, and with `variables` set in its environment, or
/// unset where empty. Signals that are sent here go to it. Calls `meanwhile`, if any, every few
/// milliseconds. Throws `Error` if it cannot be started.
ChildResult runChild(const std::vector<std::string> &command,
                     const std::vector<std::pair<const char *, std::string>> &variables,
                     const std::function<void()> &meanwhile);

} // namespace tenure::checker
