#include "toolchain/tools.h"

#include "base/text.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Program.h>

#include <fstream>
#include <unistd.h>

namespace tenure::toolchain {
namespace {

namespace fs = llvm::sys::fs;

std::string execute(const std::string &program, const Job &job) {
  const TemporaryFolder temporary;
  const std::string &folder = temporary.path();

  std::vector<std::string> words{program};
  words.insert(words.end(), job.arguments.begin(), job.arguments.end());
  for (const std::string &input : job.inputs) {
    words.push_back(concat(folder, "/input", words.size(), job.extension));
    writeFile(words.back(), input);
  }
  const std::string output = folder + "/output";
  const std::string log = folder + "/log";
  words.insert(words.end(), {"-o", output});

  const std::vector<std::string> variables = environmentWith(temporary);
  const std::vector<llvm::StringRef> environment(variables.begin(), variables.end());
  std::string trouble;
  const int status = llvm::sys::ExecuteAndWait(
      program, std::vector<llvm::StringRef>(words.begin(), words.end()), environment,
      {llvm::StringRef(), llvm::StringRef(log), llvm::StringRef(log)}, 0, 0, &trouble);
  if (status < 0) // It could not start, or was killed: that says nothing about the code.
    fail(Errc::OutOfResources, job.tool, " did not finish: ", trouble);
  if (status != 0)
    fail(job.failure, job.tool, " failed:\n", contents(log));
  return contents(output);
}

/// The cache key of `job`. A tool is told from its other versions by its size and date.
std::string keyOf(const std::string &program, const Job &job, std::string_view dependsOn) {
  fs::file_status status;
  std::ignore = fs::status(program, status);
  const std::string version =
      concat(status.getSize(), " ", status.getLastModificationTime().time_since_epoch().count(),
             " ", job.arguments.size());
  std::vector<std::string_view> parts{program, version, job.extension, dependsOn};
  parts.insert(parts.end(), job.arguments.begin(), job.arguments.end());
  parts.insert(parts.end(), job.inputs.begin(), job.inputs.end());
  return DiskCache::key(parts);
}

} // namespace

std::string contents(const std::string &path) {
  const auto file = llvm::MemoryBuffer::getFile(path);
  return file ? (*file)->getBuffer().str() : "";
}

void writeFile(const std::string &path, std::string_view bytes) {
  if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush))
    fail(Errc::OutOfResources, "cannot write ", path);
}

std::vector<std::string> environmentWith(const TemporaryFolder &folder) {
  std::vector<std::string> variables{"TMPDIR=" + folder.path()};
  for (char **variable = environ; variable != nullptr && *variable != nullptr; ++variable)
    if (!std::string_view(*variable).starts_with("TMPDIR="))
      variables.emplace_back(*variable);
  return variables;
}

Tools::Tools(const Settings &settings) : folders_(settings.toolFolders) {
  if (folders_.empty()) {
    folders_.emplace_back(TENURE_LLVM_TOOLS); // Ahead of any older clang on the path.
    const char *variable = std::getenv("PATH");
    for (std::string_view path = variable != nullptr ? variable : ""; !path.empty();)
      folders_.emplace_back(takeUntil(path, ':'));
  }
  if (!settings.diskCache.empty())
    cache_.emplace(settings.diskCache, settings.diskCacheBytes);
}

std::string Tools::find(const std::string &tool) const {
  const auto found = llvm::sys::findProgramByName(
      tool, std::vector<llvm::StringRef>(folders_.begin(), folders_.end()));
  if (!found)
    fail(Errc::ToolNotFound, tool,
         " was not found: install it, or name its folder in TENURE_TOOLS");
  return *found;
}

std::string Tools::run(const Job &job) const {
  const std::string program = find(job.tool);
  if (!cache_ || !job.dependsOn)
    return execute(program, job);
  const std::string key = keyOf(program, job, *job.dependsOn);
  if (std::optional<std::string> kept = cache_->find(key))
    return std::move(*kept);
  std::string output = execute(program, job);
  cache_->store(key, output);
  return output;
}

} // namespace tenure::toolchain
