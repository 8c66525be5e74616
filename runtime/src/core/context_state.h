#pragma once

#include "core/allocations.h"
#include "core/backlog.h"
#include "core/runtime_state.h"

namespace tenure::core {

/// A context: the owner, with their images, of its cache entries, and of its dropped queues' work.
class ContextState {
public:
  ContextState(std::shared_ptr<RuntimeState> runtime, std::span<const std::size_t> devices);
  ContextState(const ContextState &) = delete;
  ContextState &operator=(const ContextState &) = delete;
  ~ContextState();

  /// Throws unless `device` is one of the context's and the runtime can still be used.
  void checkDevice(std::size_t device) const;

  /// Takes a dropped queue's backlog, the one element of `backlog`, if its work is unfinished.
  void keepIfBusy(std::list<Backlog> &backlog) noexcept;
  /// Polls up to `count` dropped queues, in turn, and lets the finished ones go.
  void reap(std::size_t count) noexcept;

  /// How many dropped queues to poll in passing: more than can be added meanwhile, but bounded.
  static constexpr std::size_t aFew = 4;

  const std::shared_ptr<RuntimeState> runtime;
  const std::shared_ptr<NativeContext> native = std::make_shared<NativeContext>();
  const std::vector<std::size_t> devices;
  ContextId id{};
  Allocations allocations;

private:
  /// Call it with no permit: the handler may exit, which waits for every permit.
  void reportFailedAssert(Backlog &backlog) const noexcept;

  std::mutex mutex_;
  std::list<Backlog> dropped_;
};

} // namespace tenure::core
