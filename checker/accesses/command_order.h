// Which of the device's commands, and of the host's accesses, must come before which.
//
// The host counts as one: what any of its threads has seen finish comes before all that follows on
// the host. That can hide a race with another thread, but never makes one up.
#pragma once

#include "functions.h"

#include <atomic>
#include <deque>
#include <set>
#include <utility>

namespace tenure::checker {

/// SYCL's `memory_scope`.
enum class Scope : std::uint8_t { WorkItem, SubGroup, Group, Device, System };

/// For some streams of work, the number of a command.
using StreamClock = boost::container::small_vector<std::pair<std::uint64_t, std::uint64_t>, 2>;

/// A piece of queued work; or the host's accesses between two of its offload calls.
struct Command {
  static constexpr std::uint64_t never = UINT64_MAX;

  /// Whether all of it happens before all of `later`.
  bool precedes(const Command &later) const;
  bool isHost() const { return stream == 0; }
  bool isUnseen() const { return seenAt == never; }

  /// Such as "a copy".
  std::string name;
  validation::CallOrigin queued;
  Ref context;
  Address device = 0;
  std::uint64_t stream = 0;
  StreamClock follows;
  /// The host's times of queueing it, which is also its number, and of learning that it is over.
  std::uint64_t queuedAt = 0;
  std::atomic<std::uint64_t> seenAt = never;

  /// Of a kernel: its shape; whether its work-items stand for the indices of a range; and the
  /// widest scopes of its fences so far.
  std::array<unsigned, 3> groups{}, groupSize{};
  bool takesIndices = false;
  Scope releases = Scope::WorkItem, acquires = Scope::WorkItem;
};

/// The process's mutex guards it.
class CommandOrder {
public:
  /// What a wait or a poll that begins now would show to be over.
  static StreamClock awaitedBy(const CallRecord &call);
  /// Call it when the driver has returned. Work with no queue is `awaited` by its own call.
  void after(const CallRecord &call, const StreamClock &awaited);

  /// Adds the work of `call` to its queue. `end` must follow when it has run, or never will.
  std::shared_ptr<Command> enqueue(const CallRecord &call);
  void end(const Command &command) { unfinished_.erase(command.queuedAt); }
  /// Stands for the host's accesses until its next offload call.
  const std::shared_ptr<Command> &host();

  bool anyUnseen() const { return !unseen_.empty(); }
  bool anyUnfinished() const { return !unfinished_.empty(); }
  /// A command that was seen to be over before this time precedes all that has yet to run.
  std::uint64_t horizon() const { return anyUnfinished() ? *unfinished_.begin() : now_ + 1; }

private:
  void see(const StreamClock &clock);
  void join(StreamClock &into, const StreamClock &other) const;

  std::uint64_t now_ = 0, streams_ = 0;
  std::map<std::uint64_t, std::deque<std::shared_ptr<Command>>> unseen_;
  std::set<std::uint64_t> unfinished_;
  std::shared_ptr<Command> host_;
};

/// The object's attachment, which is made if it has none.
template <class T> T &attached(Object &object) {
  if (!object.attachment)
    object.attachment = std::make_shared<T>();
  return *static_cast<T *>(object.attachment.get());
}

} // namespace tenure::checker
