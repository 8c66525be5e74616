#include "watchdog.h"

#include <fmt/core.h>

#include <fstream>
#include <utility>

namespace tenure::checker {
namespace {

using namespace std::chrono_literals;

constexpr scheduler::Time usualPause = 500us, shortestPause = 100us, longestPause = 20ms;

} // namespace

Watchdog::Watchdog(scheduler::Channel &channel)
    : channel_(channel), beats_(channel.progress.beats), pause_(2 * usualPause) {
  channel.progress.running = 0;
  channel.probe.answered = true;
}

long Watchdog::sleepingCall() const {
  long call = -1;
  // The file says "running" if it is in none.
  return std::ifstream(fmt::format("/proc/{}/task/{}/syscall", channel_.process.load(),
                                   channel_.progress.running.load())) >>
                 call
             ? call
             : -1;
}

void Watchdog::probe(long call, bool isLast) {
  scheduler::Channel::Probe &probe = channel_.probe;
  probe.beats = beats_;
  probe.call = call;
  probe.isLast = isLast;
  probe.answered = false;
  tgkill(channel_.process, channel_.progress.running, scheduler::Channel::probeSignal);
}

void Watchdog::look() {
  scheduler::Channel::Probe &last = channel_.probe;
  if (const std::uint64_t beats = channel_.progress.beats;
      std::exchange(beats_, beats) != beats || channel_.progress.running == 0) {
    pause_ = usualPause;
    quiet_ = {};
    last.answered = true;
    return;
  }
  quiet_ += pause_;
  // Often at first, to catch a spin soon, and then seldom, to leave a long computation in peace.
  pause_ = std::clamp(quiet_ / 8, shortestPause, longestPause);
  const bool stallsAgain = last.resumedAt == beats_;
  if (last.answered && (!stallsAgain || quiet_ >= 250us * (1U << last.stalls)))
    probe(sleepingCall(), false);
}

void Watchdog::giveUp() { probe(-1, true); }

} // namespace tenure::checker
