#pragma once

#include "command_line.h"
#include "toolchain/clang.h"
#include "toolchain/tools.h"

#include <llvm/Support/Program.h>

namespace tenure::compiler {

/// A tool has failed, and has said why.
struct ToolFailed {
  int status;
};

/// The tools, the installed files and the temporary folder of one run of the driver.
class Workspace {
public:
  /// A tool that is running. If it has a log, its output goes there.
  struct Process {
    llvm::sys::ProcessInfo info;
    std::string log;
  };

  Workspace();

  /// A path for a new temporary file.
  std::string path(std::string_view extension);
  std::string write(std::string_view extension, std::string_view bytes);

  Process start(const std::string &tool, const Words &arguments, bool quiet,
                const Words &variables = {});
  static int wait(const Process &process);
  /// Prints the log, and throws `ToolFailed` unless `status` is 0.
  static void conclude(const Process &process, int status);
  /// `variables`, as `NAME=VALUE`, are added to the tool's environment.
  void run(const std::string &tool, const Words &arguments, const Words &variables = {});
  /// What the tool prints. If it fails, this prints that and throws `ToolFailed`.
  std::string outputOf(const std::string &tool, const Words &arguments);

  const Settings settings = Settings::fromEnvironment();
  const toolchain::Tools tools{settings};
  /// The folder that holds `bin`, `include` and `lib`.
  const std::string root;

private:
  TemporaryFolder folder_;
  unsigned files_ = 0;
};

/// The section of an object that holds its device code, as a container of bitcode.
inline constexpr std::string_view bitcodeSection = ".llvm.offloading";

} // namespace tenure::compiler
