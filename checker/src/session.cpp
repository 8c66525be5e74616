#include "tenure/checker/session.h"

#include "child.h"
#include "environment.h"
#include "liboffload/identify.h"
#include "program_file.h"
#include "stack_table.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>

#include <csignal>
#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace tenure::checker {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view injectedTitle = "a failure was returned";

/// The path of the library that the user named, and its version.
std::pair<std::string, std::string> identify(const std::string &library, std::string_view api) {
  void *opened = dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (opened == nullptr)
    throw Error(Errc::Unavailable, fmt::format("liboffload is missing: {}", dlerror()));
  link_map *loaded = nullptr;
  dlinfo(opened, RTLD_DI_LINKMAP, static_cast<void *>(&loaded));
  std::optional<liboffload::Api> named;
  for (const liboffload::Version &version : liboffload::versions)
    if (version.name == api)
      named = version.api;
  return {fs::absolute(loaded->l_name),
          versionOf(liboffload::identify(opened, library, named)).name};
}

Environment environmentFor(const SessionOptions &options, const std::string &folder, bool asks) {
  const std::string home = ownLibraries();
  const std::string redirect = home + "/libtenure-redirect.so";
  // The loader would only warn, and run the program unchecked.
  if (!fs::exists(redirect) || redirect.find(':') != std::string::npos ||
      redirect.size() >= NAME_MAX)
    throw Error(Errc::Unavailable,
                redirect + " is missing, or its path has a colon or is too long for LD_AUDIT");
  auto [behind, api] = options.real && !options.library.empty()
                           ? identify(options.library, options.api)
                           : std::pair<std::string, std::string>(options.real ? "" : "mock", "");
  return {
      {"LD_AUDIT", prepended("LD_AUDIT", redirect)},
      // With an auditor, the loader sizes static thread-local storage before it sees the libraries.
      {"GLIBC_TUNABLES", prepended("GLIBC_TUNABLES", "glibc.rtld.optional_static_tls=4096")},
      {"TENURE_OFFLOAD", "liboffload"},
      {"TENURE_LIBOFFLOAD", ""},
      {environment::home, home},
      {environment::folder, folder},
      {environment::translations, options.folder.empty() ? folder : options.folder},
      {environment::behind, behind},
      {environment::api, options.api.empty() ? api : options.api},
      {environment::trace, options.trace.empty() ? "" : fs::absolute(options.trace).string()},
      {environment::reuse, options.reuse ? "1" : ""},
      {environment::ask, asks ? "1" : ""}};
}

} // namespace

/// Tenure's runtime takes any version, and only trunk says which context owns an allocation.
SessionOptions SessionOptions::suitedTo(const std::string &program) const {
  SessionOptions suited = *this;
  if (real || !api.empty())
    return suited;
  if (const ProgramFile file(program);
      file.isInstrumented && file.usesRuntime && !file.namesLiboffload)
    suited.api = versionOf(Api::Trunk).name;
  return suited;
}

void FindingSet::add(report::Finding finding) {
  std::string key(id(finding.rule));
  // An event that is no offload call is an access. Its line tells one mistake from another,
  // whichever side of a race came first, and wherever the memory was made.
  std::set<std::string> lines;
  for (const report::Event &event : finding.events)
    if (event.call.empty() && !event.stack.empty())
      lines.insert(event.stack[0].line != 0
                       ? fmt::format("{}:{}", event.stack[0].file, event.stack[0].line)
                       : event.stack[0].place);
  for (const std::string &line : lines)
    key += line;
  for (const report::Event &event : finding.events)
    // One leak is the same whichever failure provoked it. A crash has no other event.
    if (lines.empty() && (event.title != injectedTitle || finding.rule == model::Rule::Crash)) {
      key += event.call;
      for (const report::Frame &frame : event.stack)
        key += frame.place;
    }
  if (const auto [index, added] = indexes_.try_emplace(std::move(key), findings.size()); added)
    findings.push_back(std::move(finding));
  else
    findings[index->second].times += finding.times;
}

Session::Session(const SessionOptions &options, std::vector<report::Suppression> suppressions)
    : folder_(options.folder), suppressions_(std::move(suppressions)),
      environment_(environmentFor(options, folder_.path(), !suppressions_.empty())),
      stacks_(std::make_unique<StackTable>()) {}

Session::~Session() = default;

Environment Session::environment(std::uint64_t failing) const {
  Environment all = environment_;
  all.emplace_back(environment::fail, std::to_string(failing));
  return all;
}

report::Symbolizer &Session::symbolizer() { return stacks_->symbolizer; }

std::string Session::sourceRecords() { return stacks_->records(); }

void Session::beginRun() {
  run_ = {.notes = {std::fopen(notesPath_.c_str(), "w+e"), std::fclose}};
  if (!run_.notes)
    report::cannotWrite(notesPath_);
}

void Session::answerQuestions() {
  std::array<char, 4096> chunk;
  std::clearerr(run_.notes.get());
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), run_.notes.get()))
    run_.unread.append(chunk.data(), size);
  Record record;
  std::size_t start = 0;
  for (std::size_t end = 0; (end = run_.unread.find('\n', start)) != std::string::npos;
       start = end + 1) {
    run_.unread[end] = '\0';
    if (record.parse(&run_.unread[start]))
      take(record);
  }
  run_.unread.erase(0, start);
}

RunFindings Session::endRun(int signal) {
  answerQuestions();
  RunFindings result = std::move(run_.report);
  if (access(notesPath_.c_str(), F_OK) != 0)
    result.problems.insert(
        fmt::format("findings may be missing: the checker could not write in {}, which may be full",
                    fs::canonical(folder_.path()).parent_path().string()));
  result.injected = run_.injected.has_value();
  // A program may answer an error by aborting, but must not go on and then fault.
  if (result.injected &&
      (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE))
    run_.found.add({.rule = model::Rule::Crash,
                    .message = fmt::format("the program dies of SIG{} after a call failed",
                                           sigabbrev_np(signal))});
  for (report::Finding &finding : run_.found.findings) {
    if (result.injected)
      finding.events.push_back(*run_.injected);
    (isSuppressed(finding, suppressions_) ? result.suppressed : result.findings)
        .push_back(std::move(finding));
  }
  return result;
}

report::Event Session::eventOf(std::string_view title, std::string_view call, std::uint64_t process,
                               std::uint64_t thread, std::uint64_t stack) {
  return {.title = std::string(title),
          .call = std::string(call),
          .thread = static_cast<std::uint32_t>(thread),
          .stack = stacks_->frames(run_.stacks[{process, stack}])};
}

void Session::takeFinding(const Record &record) {
  report::Finding finding = stacks_->withStacks(
      {record, [&](std::uint64_t stack) { return run_.stacks[{record["pid"].number, stack}]; }});
  if (const std::uint64_t question = record["asks"].number) {
    const std::string link = fmt::format("{}/{}-{}", folder_.path(), finding.process, question);
    if (symlink(isSuppressed(finding, suppressions_) ? "yes" : "no", link.c_str()) != 0)
      unlink(notesPath_.c_str()); // That ends the process's wait, and `endRun` reports it.
  }
  run_.found.add(std::move(finding));
}

void Session::take(const Record &record) {
  const auto &[type, text, number] = record.fields().front();
  const std::uint64_t process = record["pid"].number;
  if (type == "tenure_trace") {
    ++run_.report.started;
  } else if (type == "exit") {
    ++run_.report.exited;
    run_.report.calls += number;
  } else if (type == "stack") {
    run_.stacks[{process, number}] = stacks_->addStack(record);
  } else if (type == "problem") {
    run_.report.problems.emplace(text);
  } else if (type == "note") {
    run_.report.notes.emplace(text);
  } else if (type == "injected" && !run_.injected) {
    run_.injected =
        eventOf(injectedTitle, text, process, record["tid"].number, record["from"].number);
  } else if (type == "finding") {
    takeFinding(record);
  }
}

} // namespace tenure::checker
