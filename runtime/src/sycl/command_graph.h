#pragma once

#include "core/runtime_state.h"
#include "sycl/device_queue.h"

#include <condition_variable>

namespace sycl::detail {

/// One SYCL queue's part of the graph.
struct QueueOrder {
  /// Whether a command follows all the earlier ones; and whether those that are ready go to the
  /// device in the order of submission.
  const bool inOrder, issuesInOrder;
  /// The size of `pending`, so that a queue with no deferred command takes no lock. A command
  /// leaves with release, after it has reached the device.
  std::atomic<size_t> count = 0;

  // Guarded by the graph's lock.
  Node::OfQueue pending{};
  /// If `issuesInOrder`: those that wait for `current`, which is the one that is under way.
  Node::Ready ready{};
  Node::Deferred *current = nullptr;
  bool anyCancelled = false;
};

/// The deferred commands of one runtime, and the threads that run them.
///
/// A host task may call the driver, which a function in a device's queue must not. So a host task
/// runs on a worker, and a command that follows one is *deferred*: it stays here, and costs no
/// thread, until its dependencies are resolved. A device's queue therefore never waits for the
/// host. A host task also needs its dependencies' device work to be over; of those that wait for
/// one device queue, only the earliest takes a worker.
///
/// A worker is started when there is a job and no thread on its way to take one, and ends when
/// there is no job. One lock guards it all. It is not held across an offload call or a user's code,
/// and nothing that owns a command or a queue is destroyed under it.
class CommandGraph final : public tenure::core::HostWork,
                           public std::enable_shared_from_this<CommandGraph> {
public:
  using Deferred = Node::Deferred;

  static std::shared_ptr<CommandGraph> of(tenure::core::RuntimeState &runtime);
  explicit CommandGraph(bool endsWithProcess) : endsWithProcess_(endsWithProcess) {}

  /// A node with the next place in the order of submission.
  std::shared_ptr<Node> open(bool isHostEvent);
  /// Resolves a node that was not deferred.
  void close(Node &node, EventState issued, bool failed = false) noexcept;
  /// Takes `command` over, unless this throws.
  void defer(std::unique_ptr<Deferred> &command);
  /// Whether a command with this place must wait for others of its queue.
  bool mustQueue(const QueueOrder &order, std::uint64_t sequence);

  /// Waits until `node` is resolved. Returns false, in `exit`, if it never can be.
  bool await(Node &node);
  /// The same for the commands that a queue has now. One of its own host tasks waits for those
  /// before itself, and for those that it has submitted.
  void await(QueueOrder &order);
  /// For a thread that polls: tries again to start a worker, if that has failed.
  void ensureWorker();

  void finish() noexcept override;

  /// The destroyed queues that have errors to deliver.
  const std::shared_ptr<FailedQueues> orphans = std::make_shared<FailedQueues>();

private:
  using Lock = std::unique_lock<std::mutex>;
  /// What a worker's thread is doing.
  struct Worker {
    const CommandGraph *graph;
    /// The host task that it runs.
    Deferred *task = nullptr;
    bool cleaning = false;
  };
  /// It has no destructor, because registering one takes the loader's lock.
  static inline thread_local Worker *thisWorker = nullptr;
  Deferred *currentTask() const {
    return thisWorker != nullptr && thisWorker->graph == this ? thisWorker->task : nullptr;
  }
  bool inherited() const { return createdAtDepth_ != tenure::core::forkDepth; }
  Lock lock();

  // command_graph.cpp. All but `work` need the lock.
  void advance(Deferred &command) noexcept;
  bool watchNext(Deferred &command) noexcept;
  void resolve(Node &node) noexcept;
  void leaveQueue(Deferred &command) noexcept;
  void schedule(Deferred &command, Deferred::Stage stage) noexcept;
  void startWorker() noexcept;
  void work() noexcept;
  /// A thread that runs a job for want of a worker may not come back for the next.
  void runJob(Lock &held, bool comesBack = false) noexcept;
  void watch(Deferred &command, Lock &held) noexcept;
  void run(Deferred &command, Lock &held) noexcept;

  // graph_waits.cpp
  [[noreturn]] static void refuseAfterShutdown();
  bool await(Node &node, Lock &held);
  bool isHeldUp(Node &node, bool byHostEvents) noexcept;
  void checkCancelled(bool cancelled) const;
  void admit(const Deferred &command);
  bool isFed(const Deferred &command) const;
  void drain(Lock &held) noexcept;
  bool drain(std::uint64_t from, std::uint64_t to, bool onlyOfTasks, Lock &held) noexcept;
  void drainAtExit();

  const bool endsWithProcess_;
  const unsigned createdAtDepth_ = tenure::core::forkDepth;
  std::atomic<std::uint64_t> nextSequence_ = 1;
  std::uint64_t walks_ = 0;

  std::mutex mutex_;
  /// Notified when an `awaited` node is resolved, and on every change while draining.
  std::condition_variable changed_;
  Node::OfGraph pending_;
  Node::Jobs jobs_;
  /// Blocked by what a command that they follow has left unissued, when it failed after they were
  /// deferred. Joining that node's dependents would need memory.
  Node::Jobs behindFailures_;
  size_t hostEvents_ = 0;
  /// The workers that will look for a job without blocking first; and those that have
  /// resolved a node and still hold what it owned.
  size_t arriving_ = 0, cleaning_ = 0;
  bool cannotStart_ = false;

  /// At shutdown, first only host tasks may defer commands, and then nobody.
  enum class Phase : std::uint8_t { Open, Closing, Closed } phase_ = Phase::Open;
  size_t draining_ = 0;
  bool drainsAtExit_ = false;
  /// The threads that went on submitting while the graph was drained.
  std::vector<std::thread::id> feeders_;
};

} // namespace sycl::detail
