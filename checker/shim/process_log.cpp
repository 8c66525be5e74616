#include "process_log.h"

#include "scheduling.h"
#include "stacks.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fcntl.h>
#include <unistd.h>
#include <utility>

namespace tenure::checker {
namespace {

int openToAppend(const std::string &path) {
  return ::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
}

bool writeAll(int file, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(file, text.data(), text.size()));
    if (written <= 0)
      return false;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
  return true;
}

template <class Clock> std::uint64_t now() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(Clock::now().time_since_epoch()).count());
}

} // namespace

ProcessLog::ProcessLog(std::string folder, std::string trace, bool asks)
    : folder_(std::move(folder)), tracePath_(std::move(trace)), asks_(asks) {}

RecordWriter &ProcessLog::begin(std::string_view type, auto value) {
  return line_.put(type, value).put("pid", process_);
}

/// Notes are rare, so the file is not kept open, where the program could see or close it.
bool ProcessLog::note(std::string_view line) const {
  const std::string path = folder_ + "/notes";
  const int file = openToAppend(path);
  const bool written = writeAll(file, line);
  close(file);
  if (!written) // Removing the file needs no room, and tells the session that notes are lost.
    unlink(path.c_str());
  return written;
}

void ProcessLog::trace(std::string_view line) {
  // Far above the program's own, which then get the numbers that they would without it.
  constexpr int outOfTheWay = 1000;
  if (tracePath_.empty() || writeAll(traceFile_, line))
    return;
  if (errno == EBADF) { // Not yet open, or closed by the program.
    const int low = openToAppend(tracePath_);
    traceFile_ = fcntl(low, F_DUPFD_CLOEXEC, outOfTheWay);
    if (traceFile_ < 0)
      traceFile_ = low;
    else
      close(low);
    if (low >= 0 && writeAll(traceFile_, line))
      return;
  }
  const std::string cause = std::strerror(errno);
  problem("cannot write the trace " + std::exchange(tracePath_, "") + ": " + cause);
}

void ProcessLog::open(Api api) {
  process_ = static_cast<std::uint64_t>(getpid());
  diagnostics_ = accesses_ = {};
  stacks_.clear();
  byAddress_.clear();
  const std::string_view line = begin("tenure_trace", traceVersion)
                                    .put("api", versionOf(api).name)
                                    .put("program", program_invocation_name)
                                    .put("unix_ns", now<std::chrono::system_clock>())
                                    .finish();
  note(line);
  trace(line);
}

std::uint32_t ProcessLog::stack(std::span<const Address> frames, std::uint64_t unloads) {
  if (std::exchange(unloads_, unloads) != unloads)
    byAddress_.clear();
  std::uint32_t &number = byAddress_[{frames.begin(), frames.end()}];
  if (number != 0)
    return number;
  std::vector<std::string> places(frames.size());
  std::ranges::transform(frames, places.begin(), placeOf);
  const auto [entry, added] = stacks_.try_emplace(places, stacks_.size() + 1);
  if (added) {
    begin("stack", entry->second).list("frames");
    for (const std::string &place : places)
      line_.put("", place);
    const std::string_view line = line_.endList().finish();
    note(line);
    trace(line);
  }
  return number = entry->second;
}

void ProcessLog::call(const CallRecord &call) {
  if (tracePath_.empty())
    return;
  begin("call", call.site.function)
      .put("tid", call.site.thread)
      .put("ns", now<std::chrono::steady_clock>())
      .put("from", call.site.stack);
  putCall(line_, call);
  if (call.waived)
    line_.put("waived", 1);
  trace(line_.finish());
}

void ProcessLog::returned(const CallRecord &call, std::string_view result) {
  if (tracePath_.empty())
    return;
  begin("return", result).put("tid", call.site.thread).put("ns", now<std::chrono::steady_clock>());
  if (call.made != 0)
    line_.putAddress("made", call.made);
  if (call.effect == Effect::LocateGlobal)
    line_.put("size", call.size);
  if (call.effect == Effect::Poll)
    line_.put("done", call.answer ? 1 : 0);
  trace(line_.finish());
}

void ProcessLog::noteFinding(const Diagnostic &diagnostic, std::uint64_t times,
                             std::uint64_t question, bool traced) {
  begin("finding", id(diagnostic.rule))
      .put("message", diagnostic.message)
      .put("times", times)
      .put("asks", question)
      .list("notes");
  for (const auto &[text, site] : diagnostic.notes)
    line_.put("", text).put("", site.function).put("", site.thread).put("", site.stack);
  const std::string_view line = line_.endList().finish();
  // The folder may be full, or this process may have outlived `tenure run`.
  if (!note(line))
    std::fprintf(stderr, "tenure: %s: %s\n", std::string(id(diagnostic.rule)).c_str(),
                 diagnostic.message.c_str());
  if (traced)
    trace(line);
}

bool ProcessLog::awaitAnswer(std::uint64_t question) const {
  const std::string link =
      folder_ + "/" + std::to_string(process_) + "-" + std::to_string(question);
  const SideScope inRealTime(scheduler::Side::Harness);
  // The folder goes when `tenure run` ends.
  for (char first = 0; access((folder_ + "/notes").c_str(), W_OK) == 0; usleep(1000))
    if (readlink(link.c_str(), &first, 1) == 1)
      return unlink(link.c_str()) == 0 && first == 'y';
  return false;
}

bool ProcessLog::found(const Diagnostic &diagnostic) {
  DiagnosticSet::Entry &entry = diagnostics_.add(diagnostic, process_);
  if (entry.times == 1) {
    const std::uint64_t question =
        asks_ && validation::canBeWaived(diagnostic.rule) ? diagnostics_.entries().size() : 0;
    noteFinding(diagnostic, 1, question);
    entry.suppressed = question != 0 && awaitAnswer(question);
  }
  return entry.suppressed;
}

void ProcessLog::foundInAccess(const Diagnostic &diagnostic, std::uint64_t times) {
  DiagnosticSet::Entry &entry = accesses_.add(diagnostic, process_);
  if (entry.times == 1)
    noteFinding(diagnostic, 1, 0, /*traced=*/true);
  entry.times += times - 1;
}

void ProcessLog::injected(const CallRecord &call) {
  note(begin("injected", call.site.function)
           .put("tid", call.site.thread)
           .put("from", call.site.stack)
           .finish());
}

void ProcessLog::problem(std::string_view text) { note(begin("problem", text).finish()); }

void ProcessLog::remark(std::string_view text) { note(begin("note", text).finish()); }

void ProcessLog::exit(std::uint64_t calls) {
  for (const DiagnosticSet *set : {&diagnostics_, &accesses_})
    for (const DiagnosticSet::Entry &entry : set->entries())
      if (entry.times > 1)
        noteFinding(entry.first, entry.times - 1, 0, /*traced=*/set == &accesses_);
  const std::string_view line = begin("exit", calls)
                                    .put("tid", static_cast<std::uint64_t>(gettid()))
                                    .put("ns", now<std::chrono::steady_clock>())
                                    .finish();
  note(line);
  trace(line);
  tracePath_.clear();
}

} // namespace tenure::checker
