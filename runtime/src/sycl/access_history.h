#pragma once

#include "sycl/byte_range.h"
#include "sycl/tenure/event.h"

#include <llvm/ADT/SmallVector.h>

#include <mutex>
#include <thread>

namespace sycl::detail {

class CommandDispatcher;

using Events = llvm::SmallVectorImpl<EventState>;

/// For the events in a history, each of which has a node.
inline bool isSame(const EventState &a, const EventState &b) { return a.node == b.node; }

/// The accesses to one storage that a later one may have to wait for. A command that writes
/// replaces those that it covers, because it is over only when they are.
///
/// A command takes its place in the histories of all its buffers at once, or two could wait for
/// each other. So the caller locks `mutex`, and does all that can throw before the first `record`.
class AccessHistory {
public:
  struct Use {
    ByteRange bytes;
    bool writes = false;
    /// Set for a host accessor. Those of one thread do not wait for each other, as that would be
    /// for ever.
    std::thread::id holder;
  };

  /// Adds what `use` must follow to `earlier`, and makes room for `count` calls of `record`. What
  /// is moved to `dropped` may hold a queue, and so is destroyed after the lock is released.
  void findConflicts(const Use &use, size_t count, Events &earlier, Events &dropped);
  /// The caller still holds the events that `findConflicts` found.
  void record(const Use &use, const EventState &event) noexcept;
  /// A command or another thread's host accessor that is to use `bytes` on the host, or is yet to
  /// go to its device. Not valid if there is none.
  EventState findUnissued(const ByteRange &bytes) const;

  std::mutex mutex;

private:
  struct Entry {
    Use use;
    EventState event;
  };
  struct Entries {
    std::vector<Entry> all;
    size_t sweepAt = 0;
  };

  /// Apart, so that a read costs nothing for the reads before it.
  Entries reads_, writes_;
};

} // namespace sycl::detail
