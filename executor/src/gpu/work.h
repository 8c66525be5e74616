#pragma once

#include "tenure/offload.h"

#include <deque>
#include <functional>

namespace tenure::executor {

/// The work that one of a GPU's queues has been given. A kernel's result reaches the scenario, and
/// a host function runs, only when a call shows the work complete, and on that call's thread: so
/// the model never reads what the GPU is writing, and the scheduler knows every thread.
class GpuQueueWork {
public:
  /// What is left to do on the host once a piece of work is complete. It may be empty.
  using Completion = std::function<void()>;

  GpuQueueWork(Offload &driver, QueueHandle queue, ContextHandle context)
      : driver_(driver), queue_(queue), context_(context) {}

  ContextHandle context() const { return context_; }
  bool idle() const { return completions_.empty(); }
  bool reached(std::uint64_t mark) const { return completed_ >= mark; }
  void add(Completion completion) { completions_.push_back(std::move(completion)); }

  void addHostFunction(Completion function) {
    add(std::move(function));
    hostUntil_ = mark();
  }
  /// The GPU knows nothing of host functions, so call this before it is given work or an event.
  void runHostFunctions() {
    if (completed_ >= hostUntil_)
      return;
    finish();
    add({}); // The queue stays busy until a call of the subject's shows that they ran.
  }

  /// How much has been added so far.
  std::uint64_t mark() const { return completed_ + completions_.size(); }
  /// The driver has said that the work up to `mark` is complete.
  void complete(std::uint64_t mark) {
    while (completed_ < mark) {
      const Completion completion = std::move(completions_.front());
      completions_.pop_front();
      ++completed_;
      if (completion)
        completion();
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
  std::deque<Completion> completions_;
  std::uint64_t completed_ = 0, hostUntil_ = 0;
};

} // namespace tenure::executor
