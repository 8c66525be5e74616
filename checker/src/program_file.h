#pragma once

#include <string>

namespace tenure::checker {

/// What a command's own file says of it. All is false of a script, or of one that is missing.
struct ProgramFile {
  /// Looks for it on the path.
  explicit ProgramFile(const std::string &command);

  /// Set-user-ID or set-group-ID.
  bool changesUser = false;
  bool isStatic = false;
  /// It has the runtime of ASan, MSan or TSan.
  bool isSanitized = false;
  /// It is linked with tenure's instrumentation; and with tenure's runtime.
  bool isInstrumented = false, usesRuntime = false;
  /// It is linked with liboffload, or has that name to open.
  bool namesLiboffload = false;
};

} // namespace tenure::checker
