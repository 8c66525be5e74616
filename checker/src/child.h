#pragma once

#include "tenure/checker/session.h"

#include <functional>

namespace tenure::checker {

struct ChildResult {
  int exitStatus = 0, signal = 0;
  /// Somebody asked this process, and so the child, to stop.
  bool interrupted = false;
};

/// The folder of the libraries that tenure puts into a program.
std::string ownLibraries();
/// The list in the environment variable `name`, with `item` first.
std::string prepended(const char *name, const std::string &item);

/// Starts `command` with `variables` set in its environment, or unset where empty. The child calls
/// `prepare` first, and dies with this process. Throws `Error` if it cannot be started.
pid_t startChild(const std::vector<std::string> &command, const Environment &variables,
                 const std::function<void()> &prepare);

/// Runs such a child with this process's streams. Signals that are sent here go to it. Calls
/// `meanwhile`, if any, every few milliseconds.
ChildResult runChild(const std::vector<std::string> &command, const Environment &variables,
                     const std::function<void()> &meanwhile);

} // namespace tenure::checker
