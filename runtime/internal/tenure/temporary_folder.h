// Shared by the runtime, the compiler and the harness. It is not installed.
#pragma once

#include <string>

namespace tenure {

/// A new folder under `TMPDIR` that only this user can read. The destructor removes it with its
/// contents.
class TemporaryFolder {
public:
  /// Makes it in `parent` instead, unless that is empty. Throws `OutOfResources`.
  explicit TemporaryFolder(std::string parent);
  TemporaryFolder() : TemporaryFolder("") {}
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  /// An absolute path, which child processes can use too. It has no `%` in it, because LLVM and its
  /// tools replace each one with a random digit when they create a file.
  const std::string &path() const { return path_; }

  /// For a single-threaded command, never a library. From now on, SIGINT, SIGTERM, SIGHUP and
  /// SIGPIPE remove this process's folders before they end it.
  static void removeAllOnInterrupt();

private:
  std::string location_;
  /// Open if `location_` has a `%`. Then `path_` names this descriptor in `/proc`.
  int descriptor_ = -1;
  std::string path_;
};

} // namespace tenure
