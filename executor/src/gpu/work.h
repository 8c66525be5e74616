#pragma once

#include "tenure/offload.h"

#include <deque>
#include <functional>

namespace tenure::executor {

/// The work that one of a GPU's queues has been given. A kernel's result reaches the scenario, and
/// a host function runs, only when a call shows the work complete, and on that call's thread: so
/// the model never reads what the GPU is writing, and the scheduler knows every thread.
class Work {
public:
  /// What is left to do on the host once a piece of work is complete. It may be empty.
  using Ending = std::function<void()>;

  Work(Offload &driver, QueueHandle queue, ContextHandle context)
      : driver_(driver), queue_(queue), context_(context) {}

  ContextHandle context() const { return context_; }
  bool idle() const { return endings_.empty(); }
  void add(Ending ending) { endings_.push_back(std::move(ending)); }

  void addHostFunction(Ending function) {
    add(std::move(function));
    hostUntil_ = mark();
  }
  /// The GPU knows nothing of host functions, so call this before it is given work or an event.
  void runHostFunctions() {
    if (ended_ >= hostUntil_)
      return;
    finish();
    add({}); // Nobody has seen that they ran.
  }

  /// How much has been added so far.
  std::uint64_t mark() const { return ended_ + endings_.size(); }
  /// The driver has said that the work up to `mark` is complete.
  void complete(std::uint64_t mark) {
    while (ended_ < mark) {
      const Ending ending = std::move(endings_.front());
      endings_.pop_front();
      ++ended_;
      if (ending)
        ending();
    }
  }

  /// The queue is about to be destroyed. Its work can still be waited for.
  void outliveQueue() {
    if (!idle())
      end_ = driver_.createEvent(queue_).value;
    queue_ = {};
  }

  /// Waits for it all. If the driver fails to, the model finds kernels that have not run.
  void finish() {
    if (end_) {
      std::ignore = driver_.syncEvent(end_);
      std::ignore = driver_.destroyEvent(std::exchange(end_, {}));
    } else if (queue_ && !idle()) {
      std::ignore = driver_.syncQueue(queue_);
    }
    complete(mark());
  }

private:
  Offload &driver_;
  QueueHandle queue_;
  ContextHandle context_;
  EventHandle end_;
  std::deque<Ending> endings_;
  std::uint64_t ended_ = 0, hostUntil_ = 0;
};

} // namespace tenure::executor
