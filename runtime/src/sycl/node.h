// The commands that a ticket cannot stand for, and what can be asked of any event.
#pragma once

#include "sycl/async_errors.h"
#include "sycl/command.h"

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <thread>

namespace sycl::detail {

class CommandDispatcher;
class CommandGraph;

/// An event that keeps nothing alive, so that a chain of commands is no chain of owners.
struct WeakEvent {
  explicit WeakEvent(const EventState &event);
  /// Not valid if the command's queue, and every event of it, is gone.
  EventState lock() const;

  std::weak_ptr<DeviceQueue> queue;
  std::uint64_t ticket;
  std::weak_ptr<Node> node;
};
using WaitList = llvm::SmallVector<WeakEvent, 1>;

/// Of the steady clock, in nanoseconds; 0 until known.
struct Times {
  static std::uint64_t now();
  std::atomic<std::uint64_t> submitted = 0, started = 0, ended = 0;
};

/// A command that is deferred, reserved, timed or empty; or a host event, which has no command. It
/// is *resolved* once it is on the device, or over.
///
/// Its lists are intrusive, so that resolving it cannot fail.
struct Node {
  template <int> struct Tag;
  template <int N> using ListHook = boost::intrusive::list_base_hook<boost::intrusive::tag<Tag<N>>>;
  template <int N> using SetHook = boost::intrusive::set_base_hook<boost::intrusive::tag<Tag<N>>>;

  /// What the graph keeps of a deferred command, until it is resolved.
  struct Deferred : ListHook<0>, SetHook<1>, SetHook<2>, SetHook<3> {
    enum class Stage : std::uint8_t {
      Blocked,  ///< By an unresolved node, or by its queue's order.
      Parked,   ///< Waits for device work, behind another command that does.
      Watching, ///< Waits for device work, on a worker.
      Ready,    ///< A worker runs or issues it, or will.
    };

    /// The graph's reference.
    std::shared_ptr<Node> node;
    std::shared_ptr<CommandDispatcher> dispatcher;
    Command command;
    /// What its queue's handler is to hear of.
    std::exception_ptr failure;
    bool isHostTask = false;
    Stage stage = Stage::Blocked;
    std::uint64_t sequence = 0;
    /// How many nodes of `command.earlier` are unresolved, and how many events were seen over.
    size_t blockers = 0, awaited = 0;
    DeviceQueue *watchedQueue = nullptr;
    std::uint64_t watchedTicket = 0;
    /// Of a running host task: the node that it is waiting for, and the first that it submitted.
    Node *waitsFor = nullptr;
    std::uint64_t firstChild = UINT64_MAX;
    std::thread::id submitter = std::this_thread::get_id();
  };
  template <std::uint64_t Deferred::*Member> struct By {
    using type = std::uint64_t;
    type operator()(const Deferred &command) const { return command.*Member; }
  };
  template <int N, std::uint64_t Deferred::*Key>
  using Sorted = boost::intrusive::multiset<Deferred, boost::intrusive::base_hook<SetHook<N>>,
                                            boost::intrusive::key_of_value<By<Key>>>;
  using Jobs = boost::intrusive::list<Deferred, boost::intrusive::base_hook<ListHook<0>>>;
  using OfGraph = Sorted<1, &Deferred::sequence>;
  using OfQueue = Sorted<2, &Deferred::sequence>;
  // No command is in both of these at once.
  using Ready = Sorted<3, &Deferred::sequence>;
  using Watchers = Sorted<3, &Deferred::watchedTicket>;

  explicit Node(std::shared_ptr<CommandGraph> graph) : graph(std::move(graph)) {}

  bool isResolved() const { return resolved.load(std::memory_order_acquire); }

  const std::shared_ptr<CommandGraph> graph;
  /// Its place in the order of submission, and that of the host task that made it, or 0.
  std::uint64_t sequence = 0, parent = 0;
  bool isHostEvent = false;
  std::atomic<bool> running = false;

  // Written before a user has the event.
  std::shared_ptr<Times> times;
  WaitList waitList;

  // Written before `resolved` is set, which releases them.
  /// Where it is on the device. Not valid if it is over.
  EventState issued;
  bool failed = false, cancelled = false;
  /// If it failed: what it had to follow, and could not see the end of. It is over when they are.
  llvm::SmallVector<EventState, 1> unfinished;
  std::atomic<bool> resolved = false;

  // Guarded by the graph's lock.
  Deferred *deferred = nullptr;
  std::vector<Deferred *> dependents;
  /// A thread waits for it; and it cannot be resolved, because the process is exiting.
  bool awaited = false, stuck = false;
  /// The latest walk of the graph to have reached it, and what that walk visits after it.
  mutable std::uint64_t walk = 0;
  mutable const Node *nextInWalk = nullptr;
};

/// Whether the command is on the device or over, so that `hasFailed` is final.
inline bool isIssued(const EventState &event) noexcept {
  return !event.node || event.node->isResolved();
}
/// The device's work for a command that `isIssued`. Its `queue` is null if there is none.
inline const EventState &onDevice(const EventState &event) noexcept {
  return event.node ? event.node->issued : event;
}
const EventState &onDevice(EventState &&event) = delete;
/// Whether it is known to be over. It makes no offload call.
bool isOver(const EventState &event) noexcept;
/// Whether it was refused, or threw.
inline bool hasFailed(const EventState &event) noexcept {
  return event.node && event.node->isResolved() && event.node->failed;
}
/// Visits those of `events` that are not issued, and those that the failed ones have left so.
void forEachUnissued(const Events &events, llvm::function_ref<void(const Node &)> visit);
/// Adds to `earlier` what the failed commands among them have left unfinished.
void addUnfinished(Events &earlier);
/// Gives a failed command's node those of its dependencies that may not be over.
void leaveUnfinished(Node &node, Events &earlier) noexcept;

/// Waits until the command itself is over. It throws if the driver's wait fails, but not the
/// command's own error. In `exit` it returns at once if the command can never end.
void wait(const EventState &event);

/// An event that stays incomplete until its node is closed. It makes no offload call.
EventState openHostEvent();

} // namespace sycl::detail
