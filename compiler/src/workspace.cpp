#include "workspace.h"

#include "base/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <cstdio>

namespace tenure::compiler {
namespace {

std::string installedRoot() {
  using llvm::sys::path::parent_path;
  return parent_path(parent_path(llvm::sys::fs::getMainExecutable("", nullptr))).str();
}

} // namespace

Workspace::Workspace() : root(installedRoot()) {}

std::string Workspace::path(std::string_view extension) {
  return concat(folder_.path(), "/", ++files_, extension);
}

std::string Workspace::write(std::string_view extension, std::string_view bytes) {
  std::string file = path(extension);
  toolchain::writeFile(file, bytes);
  return file;
}

Workspace::Process Workspace::start(const std::string &tool, const Words &arguments, bool quiet,
                                    const Words &variables) {
  const std::string program = tools.find(tool);
  std::vector<llvm::StringRef> words{program};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::string response;
  if (!llvm::sys::commandLineFitsWithinSystemLimits(program, words)) {
    llvm::raw_string_ostream text(response);
    for (const std::string &word : arguments) {
      llvm::sys::printArg(text, word, /*Quote=*/true);
      text << '\n';
    }
    response = "@" + write(".rsp", response);
    words = {program, response};
  }
  Process process{{}, quiet ? path(".log") : ""};
  const auto log = quiet ? std::optional<llvm::StringRef>(process.log) : std::nullopt;
  Words all = variables;
  all += toolchain::environmentWith(folder_);
  const std::vector<llvm::StringRef> environment(all.begin(), all.end());
  std::string trouble;
  process.info =
      llvm::sys::ExecuteNoWait(program, words, environment, {std::nullopt, log, log}, 0, &trouble);
  if (process.info.Pid == llvm::sys::ProcessInfo::InvalidPid)
    fail(Errc::OutOfResources, "cannot start ", tool, ": ", trouble);
  return process;
}

int Workspace::wait(const Process &process) {
  const int status = llvm::sys::Wait(process.info, std::nullopt).ReturnCode;
  return status < 0 ? 1 : status;
}

void Workspace::conclude(const Process &process, int status) {
  if (!process.log.empty())
    std::fputs(toolchain::contents(process.log).c_str(), stderr);
  if (status != 0)
    throw ToolFailed{status};
}

void Workspace::run(const std::string &tool, const Words &arguments, const Words &variables) {
  const Process process = start(tool, arguments, /*quiet=*/false, variables);
  conclude(process, wait(process));
}

std::string Workspace::outputOf(const std::string &tool, const Words &arguments) {
  const Process process = start(tool, arguments, /*quiet=*/true);
  if (const int status = wait(process); status != 0)
    conclude(process, status);
  return toolchain::contents(process.log);
}

} // namespace tenure::compiler
