#pragma once

#include "tenure/scheduler/channel.h"

namespace tenure::checker {

/// Watches one case from outside. While its running thread reaches no scheduling point, this sends
/// it the signal that has the scheduler find out why (`scheduler/preload/probe.cpp`).
class Watchdog {
public:
  explicit Watchdog(scheduler::Channel &channel);

  /// How long to wait before the next `look`.
  scheduler::Time pause() const { return pause_; }
  void look();
  /// Has the case end as a hang.
  void giveUp();

private:
  void probe(long call, bool isLast);
  /// The system call in which the running thread sleeps, or -1.
  long sleepingCall() const;

  scheduler::Channel &channel_;
  std::uint64_t beats_;
  scheduler::Time pause_, quiet_{};
};

} // namespace tenure::checker
