#include "sycl/access_history.h"

#include "sycl/command_dispatcher.h"

namespace sycl::detail {

void AccessHistory::findConflicts(const Use &use, size_t count, Events &earlier, Events &dropped) {
  const auto dropIfOver = [&](Entry &entry) {
    if (!isOver(entry.event))
      return false;
    dropped.push_back(std::move(entry.event));
    return true;
  };
  const auto search = [&](Entries &entries) {
    std::erase_if(entries.all, [&](Entry &entry) {
      if (!use.bytes.overlaps(entry.use.bytes))
        return false;
      if (dropIfOver(entry))
        return true;
      const bool sameHolder = use.holder != std::thread::id() && use.holder == entry.use.holder;
      if (!sameHolder && (earlier.empty() || !isSame(earlier.back(), entry.event)))
        earlier.push_back(entry.event);
      return false;
    });
  };
  search(writes_);
  if (use.writes)
    search(reads_);

  auto &[own, sweepAt] = use.writes ? writes_ : reads_;
  if (own.size() + count > sweepAt) { // Doubling the limit keeps the cost of a use constant.
    constexpr size_t spare = 8;
    std::erase_if(own, dropIfOver);
    own.reserve((2 * own.size()) + count + spare);
    sweepAt = (2 * own.size()) + count + spare;
  }
}

void AccessHistory::record(const Use &use, const EventState &event) noexcept {
  // A host accessor whose wait fails ends before what it follows, and so replaces nothing.
  if (use.writes && use.holder == std::thread::id())
    for (Entries *entries : {&reads_, &writes_})
      std::erase_if(entries->all, [&](const Entry &entry) {
        return use.bytes.covers(entry.use.bytes) && use.bytes.overlaps(entry.use.bytes);
      });
  (use.writes ? writes_ : reads_).all.push_back({use, event});
}

EventState AccessHistory::findUnissued(const ByteRange &bytes) const {
  for (const Entries *entries : {&reads_, &writes_})
    for (const auto &[use, event] : entries->all) {
      if (!use.bytes.overlaps(bytes) || use.holder == std::this_thread::get_id())
        continue;
      if (!isIssued(event))
        return event;
      for (const EventState &left : event.node->unfinished)
        if (!isIssued(left))
          return left;
    }
  return {};
}

} // namespace sycl::detail
