#include "tenure/checker/run.h"

#include "child.h"
#include "environment.h"
#include "hearing.h"
#include "liboffload/api.h"
#include "notes.h"
#include "tenure/temporary_folder.h"

#include <fmt/format.h>

#include <csignal>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <sys/resource.h>

namespace tenure::checker {
namespace {

namespace fs = std::filesystem;
using Variables = std::vector<std::pair<const char *, std::string>>;

/// The list in the variable `name`, with `item` first.
std::string prepended(const char *name, const std::string &item) {
  const char *rest = std::getenv(name);
  return rest != nullptr && *rest != '\0' ? item + ":" + rest : item;
}

/// The path of the library that the user named, and its version.
std::pair<std::string, std::string> identify(const std::string &library) {
  void *opened = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (opened == nullptr || dlsym(opened, "olInit") == nullptr)
    throw Error(Errc::Unavailable, fmt::format("liboffload is missing: {}", dlerror()));
  link_map *loaded = nullptr;
  dlinfo(opened, RTLD_DI_LINKMAP, static_cast<void *>(&loaded));
  return {fs::absolute(loaded->l_name),
          dlsym(opened, liboffload::onlyOnTrunk) != nullptr ? "trunk" : "22"};
}

Variables variablesFor(const Run &run, const Outputs &outputs, const TemporaryFolder &folder,
                       const std::string &trace) {
  const std::string home =
      fs::canonical("/proc/self/exe").parent_path().parent_path() / "lib/tenure";
  const std::string redirect = home + "/libtenure-redirect.so";
  // The loader would only warn, and run the program unchecked.
  if (!fs::exists(redirect) || redirect.find(':') != std::string::npos ||
      redirect.size() >= NAME_MAX)
    throw Error(Errc::Unavailable,
                redirect + " is missing, or its path has a colon or is too long for LD_AUDIT");
  auto [behind, api] = run.real && !run.library.empty()
                           ? identify(run.library)
                           : std::pair<std::string, std::string>(run.real ? "" : "mock", "");
  return {
      {"LD_AUDIT", prepended("LD_AUDIT", redirect)},
      // With an auditor, the loader sizes static thread-local storage before it sees the libraries.
      {"GLIBC_TUNABLES", prepended("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096")},
      {"TENURE_OFFLOAD", "liboffload"},
      {"TENURE_LIBOFFLOAD", ""},
      {environment::home, home},
      {environment::folder, folder.path()},
      {environment::behind, behind},
      {environment::api, run.api.empty() ? api : run.api},
      {environment::trace, trace},
      {environment::reuse, run.reuse ? "1" : ""},
      {environment::ask, outputs.suppressions.empty() ? "" : "1"},
      {environment::fail, ""}};
}

using File = std::unique_ptr<std::FILE, int (*)(std::FILE *)>;

/// Empties the trace. While the result lasts, a pipe's reader waits for more processes' lines.
File create(const std::string &trace, bool isReadBack) {
  if (std::error_code ignored;
      isReadBack && fs::exists(trace, ignored) && !fs::is_regular_file(trace, ignored))
    report::cannotWrite(trace, "--report and --perfetto need the trace in a regular file");
  File file(trace.empty() ? nullptr : std::fopen(trace.c_str(), "we"), std::fclose);
  if (!file && !trace.empty())
    report::cannotWrite(trace);
  return file;
}

} // namespace

RunResult runChecked(const Run &run, const Outputs &outputs) {
  const TemporaryFolder folder;
  const bool draws = !outputs.report.empty() || !outputs.perfetto.empty();
  std::string trace = draws ? folder.path() + "/trace" : "";
  if (!run.trace.empty())
    trace = fs::absolute(run.trace);
  Variables variables = variablesFor(run, outputs, folder, trace);
  report::checkOutput(run.trace, run.command.front());
  for (const std::string &output : {outputs.report, outputs.perfetto}) {
    report::checkOutput(output, run.command.front());
    report::checkOutput(output, trace);
  }
  const File keptOpen = create(trace, draws);

  RunResult result;
  Notes notes(folder.path(), outputs);
  std::function<void()> answer;
  if (!outputs.suppressions.empty())
    answer = [&] { notes.catchUp(); };
  bool reached = false;
  for (std::uint64_t failing = run.fail;; ++failing) {
    variables.back().second = std::to_string(failing);
    notes.beginRun();
    const Ending ending = runChild(run.command, variables, answer);
    reached = notes.endRun(failing, ending.signal);
    if (result.runs++ == 0 || ending.interrupted) {
      result.exitStatus = ending.exitStatus;
      result.signal = ending.signal;
    }
    if (!run.sweep || ending.interrupted || notes.troubled() || (failing != 0 && !reached))
      break;
  }

  result.verdict = notes.verdict();
  result.troubled = notes.troubled();
  if (run.fail != 0 && !reached)
    result.verdict.notes.push_back(
        fmt::format("no call failed: no process made {} calls", run.fail));
  if (result.signal != 0 && !notes.allExited())
    result.verdict.notes.emplace_back("the program did not exit, so its leaks are not listed");
  if (!trace.empty() && fs::is_regular_file(trace))
    std::ofstream(trace, std::ios::app) << notes.sources.records();
  if (draws)
    hear(trace, outputs, fmt::to_string(fmt::join(run.command, " ")));
  return result;
}

void passOnSignal(const RunResult &result) {
  if (result.signal == 0)
    return;
  const rlimit noCore{};
  setrlimit(RLIMIT_CORE, &noCore);
  std::fflush(nullptr);
  std::signal(result.signal, SIG_DFL);
  std::raise(result.signal);
}

} // namespace tenure::checker
