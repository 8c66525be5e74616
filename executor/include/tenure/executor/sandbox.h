#pragma once

#include "tenure/executor/executor.h"

#include <chrono>
#include <functional>

namespace tenure::executor {

/// Runs cases in a child process, so that a crash, a hang or a sanitizer's report is a finding like
/// any other. The child ends at its first finding.
class Sandbox {
public:
  using Clock = std::chrono::steady_clock;
  using Work = std::function<void(Executor &, RunLog &)>;

  /// How long a step may take before it counts as hung.
  static constexpr std::chrono::milliseconds usualPatience{20'000};

  Sandbox() = default;
  Sandbox(const Sandbox &) = delete;
  Sandbox &operator=(const Sandbox &) = delete;
  ~Sandbox() { cancel(); }

  void start(const std::function<void(RunLog &)> &work, std::chrono::milliseconds patience);
  /// Gives the work an executor.
  void start(const Setup &setup, const Work &work,
             std::chrono::milliseconds patience = usualPatience);
  /// `start`, and wait for the end.
  void run(const Setup &setup, const Work &work,
           std::chrono::milliseconds patience = usualPatience);
  /// Waits a short while for any of `sandboxes`, and collects those that have ended. Throws what
  /// the harness in a child threw.
  static void poll(std::span<Sandbox> sandboxes);
  void cancel();

  bool running() const { return child_ != 0; }
  const RunLog &log() const { return *log_; }
  /// What the child has written to standard error.
  const std::string &output() const { return output_; }
  /// Once the child has ended with a finding in the case that ran `scenario`.
  Failure finding(Scenario scenario) const;

private:
  void readOutput();
  int collect();
  void watch(Clock::duration waited);

  scheduler::Shared<RunLog> log_ = RunLog::create();
  int child_ = 0;
  int pipe_ = -1;
  std::string output_;
  std::chrono::milliseconds patience_{};
  std::uint64_t lastProgress_ = 0;
  Clock::duration idle_{};
};

} // namespace tenure::executor
