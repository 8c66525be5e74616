#include "tenure/executor/sandbox.h"

#include "tenure/error.h"
#include "tenure/scheduler/sanitizers.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace tenure::executor {
namespace {

/// The status of a child that ended of its own accord. No sanitizer uses it.
constexpr int orderly = 77;

[[noreturn]] void runChild(const std::function<void(RunLog &)> &work, RunLog &log, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit noCore{0, 0};
  setrlimit(RLIMIT_CORE, &noCore);
  dup2(output, STDERR_FILENO);
  // A sanitizer prints a better account of a crash.
  if (!scheduler::sanitizers::hasAddressSanitizer())
    log.stacks.catchCrashes();
  log.keepingFailure([&] { work(log); });
  _exit(orderly);
}

/// What killed a child, in a sanitizer's words if one spoke.
model::Violation causeOfDeath(int status, std::string_view output) {
  constexpr std::string_view heading = "SUMMARY: ";
  if (const std::size_t at = output.find(heading); at != std::string_view::npos) {
    std::string_view summary = output.substr(at + heading.size());
    summary = summary.substr(0, summary.find('\n'));
    return {model::Rule::Crash, std::string(summary), {}};
  }
  return {model::Rule::Crash,
          WIFSIGNALED(status)
              ? fmt::format("the process died: {}", strsignal(WTERMSIG(status)))
              : fmt::format("the process exited with status {}", WEXITSTATUS(status)),
          {}};
}

} // namespace

void Sandbox::start(const Setup &setup, const Work &work, std::chrono::milliseconds patience) {
  loadSubject(setup);
  start(
      [&](RunLog &log) {
        Executor executor(setup, log, [] { _exit(orderly); });
        work(executor, log);
        _exit(orderly);
      },
      patience);
}

void Sandbox::start(const std::function<void(RunLog &)> &work, std::chrono::milliseconds patience) {
  cancel();
  log_->reset();
  output_.clear();
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  const int child = pipe2(ends.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    throw Error(Errc::OutOfResources,
                fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0)
    runChild(work, *log_, ends[1]);
  close(ends[1]);
  child_ = child;
  pipe_ = ends[0];
  patience_ = patience;
  lastProgress_ = log_->progress();
  idle_ = {};
}

void Sandbox::run(const Setup &setup, const Work &work, std::chrono::milliseconds patience) {
  for (start(setup, work, patience); running();)
    poll({this, 1});
}

void Sandbox::poll(std::span<Sandbox> sandboxes) {
  constexpr std::chrono::milliseconds slice{50};
  std::vector<pollfd> pipes;
  for (const Sandbox &sandbox : sandboxes)
    pipes.push_back({sandbox.pipe_, POLLIN, 0});
  const Clock::time_point before = Clock::now();
  ::poll(pipes.data(), pipes.size(), slice.count());
  // Capped, so that time spent suspended is not taken for a hang.
  const Clock::duration waited = std::min<Clock::duration>(Clock::now() - before, 2 * slice);
  for (std::size_t i = 0; i < pipes.size(); ++i) {
    if (pipes[i].revents != 0)
      sandboxes[i].readOutput();
    if (sandboxes[i].running())
      sandboxes[i].watch(waited);
  }
}

void Sandbox::readOutput() {
  constexpr std::size_t mostKept = std::size_t{1} << 20;
  std::array<char, 4096> chunk{};
  const ssize_t size = ::read(pipe_, chunk.data(), chunk.size());
  if (size > 0 && output_.size() < mostKept)
    output_.append(chunk.data(), static_cast<std::size_t>(size));
  if (size != 0)
    return;
  const int status = collect();
  if (!WIFEXITED(status) || WEXITSTATUS(status) != orderly)
    log_->found(causeOfDeath(status, output_));
  log_->rethrow();
}

void Sandbox::watch(Clock::duration waited) {
  const std::uint64_t progress = log_->progress();
  idle_ = std::exchange(lastProgress_, progress) == progress && !log_->inModel ? idle_ + waited
                                                                               : Clock::duration();
  if (idle_ < patience_)
    return;
  cancel();
  log_->found({model::Rule::Hang, "the step did not end, and reached no scheduling point", {}});
}

int Sandbox::collect() {
  int status = 0;
  waitpid(std::exchange(child_, 0), &status, 0);
  close(std::exchange(pipe_, -1));
  return status;
}

void Sandbox::cancel() {
  if (!running())
    return;
  kill(child_, SIGKILL);
  collect();
}

Failure Sandbox::finding(Scenario scenario) const {
  Failure finding = log_->finding(std::move(scenario));
  finding.output = output_;
  return finding;
}

} // namespace tenure::executor
