#include "tenure/checker/run.h"

#include "child.h"
#include "environment.h"
#include "hearing.h"
#include "liboffload/api.h"
#include "lines.h"

#include <fmt/format.h>

#include <csignal>
#include <dlfcn.h>
#include <filesystem>
#include <fstream>
#include <link.h>
#include <set>
#include <sys/resource.h>

namespace tenure::checker {
namespace {

namespace fs = std::filesystem;
using Variables = std::vector<std::pair<const char *, std::string>>;

class Folder {
public:
  Folder() : path_(fs::absolute(fs::temp_directory_path() / "tenure-run-XXXXXX")) {
    if (mkdtemp(path_.data()) == nullptr)
      throw Error(Errc::OutOfResources,
                  fmt::format("cannot make a temporary folder: {}", std::strerror(errno)));
  }
  Folder(const Folder &) = delete;
  Folder &operator=(const Folder &) = delete;
  ~Folder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  const std::string &path() const { return path_; }

private:
  std::string path_;
};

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

Variables variablesFor(const Run &run, const Folder &folder, const std::string &trace) {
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
      {"GLIBC_TUNABLES", prepended("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=16384")},
      {"TENURE_OFFLOAD", "liboffload"},
      {"TENURE_LIBOFFLOAD", ""},
      {environment::home, home},
      {environment::folder, folder.path()},
      {environment::behind, behind},
      {environment::api, run.api.empty() ? api : run.api},
      {environment::trace, trace},
      {environment::reuse, run.reuse ? "1" : ""},
      {environment::fail, ""}};
}

/// What the checked processes have said, over all runs.
class Notes {
public:
  /// Reads those of one run. Returns whether it came to the call `failing`.
  bool read(const std::string &path, std::uint64_t failing, const Ending &ending) {
    injected_.reset();
    std::vector<Tally::Entry> found;
    Record record;
    for (Lines lines(path); lines.next();)
      if (record.parse(lines.line().data()))
        take(record, found);
    // A program may answer an error by aborting, but not by dying of what it then does.
    if (injected_ && (ending.signal == SIGSEGV || ending.signal == SIGBUS ||
                      ending.signal == SIGILL || ending.signal == SIGFPE))
      found.push_back({{{model::Rule::Crash,
                         fmt::format("the program dies of SIG{} after a call failed",
                                     sigabbrev_np(ending.signal)),
                         {}},
                        {*injected_}},
                       0,
                       1});
    for (const auto &[breach, process, times] : found)
      if (tally.add(breach, process, times)) {
        failedCalls.push_back(injected_ ? failing : 0);
        if (injected_ && breach.rule != model::Rule::Crash)
          tally.entries().back().first.scenes.push_back(*injected_);
      }
    return injected_.has_value();
  }

  Sources sources;
  Tally tally;
  /// For each of the tally's entries.
  std::vector<std::uint64_t> failedCalls;
  std::set<std::string> problems;
  std::uint64_t calls = 0, started = 0, exited = 0;

private:
  mock::Site site(std::uint64_t process, std::string_view call, std::uint64_t thread,
                  std::uint64_t stack) {
    const Function *function = findFunction(call);
    return {function != nullptr ? function->name : "", 0, static_cast<std::uint32_t>(thread),
            stacks_[{process, stack}]};
  }

  void take(const Record &record, std::vector<Tally::Entry> &found) {
    const auto &[type, text, number] = record.fields().front();
    const std::uint64_t process = record["pid"].number;
    if (type == "tenure_trace") {
      ++started;
    } else if (type == "exit") {
      ++exited;
      calls += number;
    } else if (type == "stack") {
      stacks_[{process, number}] = sources.addStack(record);
    } else if (type == "problem") {
      problems.emplace(text);
    } else if (type == "injected") {
      injected_ = {"a failure was returned",
                   site(process, text, record["tid"].number, record["from"].number)};
    } else if (type == "finding") {
      Breach breach{{static_cast<model::Rule>(number), std::string(record["message"].text), {}},
                    {}};
      const std::vector<Record::Field> parts = record.all("scenes");
      for (std::size_t i = 0; i + 3 < parts.size(); i += 4)
        breach.scenes.push_back(
            {std::string(parts[i].text),
             site(process, parts[i + 1].text, parts[i + 2].number, parts[i + 3].number)});
      found.push_back({std::move(breach), process, record["times"].number});
    }
  }

  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> stacks_;
  std::optional<Breach::Scene> injected_;
};

void create(const std::string &path) {
  if (!std::ofstream(path))
    throw Error(Errc::InvalidArgument,
                fmt::format("cannot write {}: {}", path, std::strerror(errno)));
}

Verdict verdictOf(Notes &notes, const Outputs &outputs) {
  Verdict verdict{.calls = notes.calls, .notes = {notes.problems.begin(), notes.problems.end()}};
  for (std::size_t i = 0; i < notes.failedCalls.size(); ++i) {
    Finding finding = notes.sources.finding(notes.tally.entries()[i]);
    finding.failedCall = notes.failedCalls[i];
    admit(verdict, std::move(finding), outputs);
  }
  if (notes.started == 0)
    verdict.notes.emplace_back("the program did not load liboffload, so nothing was checked");
  return verdict;
}

} // namespace

RunResult runChecked(const Run &run, const Outputs &outputs) {
  const Folder folder;
  const bool draws = !outputs.report.empty() || !outputs.perfetto.empty();
  std::string trace = draws ? folder.path() + "/trace" : "";
  if (!run.trace.empty())
    trace = fs::absolute(run.trace);
  Variables variables = variablesFor(run, folder, trace);
  checkOutput(run.trace, run.command.front());
  for (const std::string &output : {outputs.report, outputs.perfetto}) {
    checkOutput(output, run.command.front());
    checkOutput(output, trace);
  }
  if (!trace.empty())
    create(trace);

  RunResult result;
  Notes notes;
  const std::string notesPath = folder.path() + "/notes";
  bool reached = false;
  for (std::uint64_t failing = run.fail;; ++failing) {
    variables.back().second = std::to_string(failing);
    create(notesPath);
    const Ending ending = runChild(run.command, variables);
    reached = notes.read(notesPath, failing, ending);
    if (result.runs++ == 0 || ending.interrupted) {
      result.exitStatus = ending.exitStatus;
      result.signal = ending.signal;
    }
    if (!run.sweep || ending.interrupted || !notes.problems.empty() || (failing != 0 && !reached))
      break;
  }

  result.verdict = verdictOf(notes, outputs);
  result.troubled = !notes.problems.empty();
  if (run.fail != 0 && !reached)
    result.verdict.notes.push_back(
        fmt::format("no call failed: no process made {} calls", run.fail));
  if (result.signal != 0 && notes.exited < notes.started)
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
