// The variables through which a `Session` configures the libraries that it puts into a program.
#pragma once

namespace tenure::checker::environment {

/// The folder with a subfolder of libraries for each version of liboffload.
inline constexpr const char *home = "TENURE_RUN_HOME";
/// This run's own folder. It has the file `notes`, and a link named for each process's id to the
/// liboffload that the process would have loaded. A process that cannot write there removes
/// `notes`.
inline constexpr const char *folder = "TENURE_RUN_FOLDER";
/// What stands behind the checker: `mock`, a path, or if empty what the program would have loaded.
inline constexpr const char *behind = "TENURE_RUN_BEHIND";
/// `22`, `23` or `trunk`; if empty, what the program needs.
inline constexpr const char *api = "TENURE_RUN_API";
/// A folder that lasts as long as the command, where the mock keeps the SPIR-V that it has
/// translated.
inline constexpr const char *translations = "TENURE_RUN_TRANSLATIONS";
inline constexpr const char *trace = "TENURE_RUN_TRACE";
inline constexpr const char *fail = "TENURE_RUN_FAIL";
inline constexpr const char *reuse = "TENURE_RUN_REUSE";
/// Some findings are suppressed, which only source lines can tell. After a note with an `asks`
/// field, the process waits for a link `PID-ASKS` in the folder, to `yes` or `no`.
inline constexpr const char *ask = "TENURE_RUN_ASK";

/// The checker for trunk needs a library of this name, and is given the one behind it. So a
/// function that only that library has can be linked.
inline constexpr const char *libraryBehind = "libtenure-behind.so";

/// A path that starts so is the checker's own request, and is left alone.
inline constexpr const char *untouched = "/./";

} // namespace tenure::checker::environment
