#pragma once

#include "core/allocations.h"
#include "core/in_flight_work.h"
#include "core/runtime_state.h"

namespace tenure::core {

/// A context. It owns its allocations and the unfinished work of its dropped queues. Its entries in
/// the program cache are removed when it ends, or earlier when their images are unregistered.
class ContextState {
public:
  /// The queues that follow one refer to it weakly.
  using WorkList = std::list<std::shared_ptr<InFlightWork>>;

  ContextState(std::shared_ptr<RuntimeState> runtime, std::span<const std::size_t> devices);
  ContextState(const ContextState &) = delete;
  ContextState &operator=(const ContextState &) = delete;
  ~ContextState();

  /// Throws unless `device` is one of the context's and the runtime can still be used.
  void checkDevice(std::size_t device) const;

  /// Takes over a dropped queue's work, the one element of `work`, if that has not finished.
  void keepIfBusy(WorkList &work) noexcept;
  /// Polls up to `count` dropped queues, in turn, and lets the finished ones go.
  void pollDropped(std::size_t count) noexcept;
  /// Lets go of the dropped queues that others have shown to be finished. Call it with no guard.
  void releaseFinishedDropped() noexcept;

  /// How many dropped queues to poll while making a queue or a program. It is more than one, so
  /// that the list shrinks, and bounded, so that those calls stay cheap.
  static constexpr std::size_t pollsPerCall = 4;

  const std::shared_ptr<RuntimeState> runtime;
  const std::shared_ptr<NativeContext> native = std::make_shared<NativeContext>();
  const std::vector<std::size_t> devices;
  ContextId id{};
  Allocations allocations;

private:
  /// Call it with no `CallGuard`: the handler may exit, and exit waits for every guard.
  void reportFailedAssert(InFlightWork &work) const noexcept;

  std::mutex mutex_;
  std::atomic<bool> droppedFinished_ = false;
  WorkList dropped_;
};

} // namespace tenure::core
