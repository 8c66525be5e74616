#include "sycl/host_access.h"

#include "sycl/command_dispatcher.h"

namespace sycl::detail {

HostAccess::HostAccess(Storage &storage, const ByteRange &bytes, bool writes) {
  const AccessHistory::Use use{bytes, writes, std::this_thread::get_id()};
  llvm::SmallVector<EventState, 0> dropped;
  const std::scoped_lock lock(storage.history.mutex);
  storage.history.findConflicts(use, 1, earlier_, dropped);
  event_ = openHostEvent();
  storage.history.record(use, event_);
}

HostAccess::~HostAccess() { event_.node->graph->close(*event_.node, {}); }

void HostAccess::wait(const EventState &except) {
  std::exception_ptr failure;
  for (const EventState &event : earlier_) {
    try {
      if (!isSame(event, except))
        detail::wait(event);
    } catch (...) {
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure)
    std::rethrow_exception(failure);
  earlier_.clear();
}

bool HostAccess::followsOnlyIssued(const EventState &except) const {
  return std::ranges::all_of(
      earlier_, [&](const EventState &event) { return isSame(event, except) || isIssued(event); });
}

} // namespace sycl::detail
