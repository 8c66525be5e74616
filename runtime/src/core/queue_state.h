#pragma once

#include "core/context_state.h"

namespace tenure::core {

class QueueState {
public:
  QueueState(std::shared_ptr<ContextState> owner, std::size_t device)
      : context(std::move(owner)), device(device) {
    work_.push_back(std::make_shared<InFlightWork>(context->native, device));
  }
  QueueState(const QueueState &) = delete;
  QueueState &operator=(const QueueState &) = delete;
  ~QueueState() { context->keepIfBusy(work_); }

  InFlightWork &work() { return *work_.front(); }
  Place place() const { return {context->id, device}; }
  const std::shared_ptr<InFlightWork> &sharedWork() const { return work_.front(); }

  const std::shared_ptr<ContextState> context;
  const std::size_t device;
  /// While this is the latest ticket, all unfinished work is copies from the host's own memory.
  std::atomic<std::uint64_t> onlyUploadsUpTo = 0;

private:
  /// A list of one, so that the context can take it over without allocating.
  ContextState::WorkList work_;
};

} // namespace tenure::core
