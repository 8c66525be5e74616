#pragma once

#include "sycl/command_graph.h"

namespace sycl::detail {

/// Passes one SYCL queue's commands to the device: at once if it can, and otherwise through the
/// `CommandGraph`. Deferred commands share ownership of it, so it may outlive the queue.
class CommandDispatcher : public std::enable_shared_from_this<CommandDispatcher> {
public:
  CommandDispatcher(const context &in, const device &target, async_handler onError,
                    const property_list &properties);

  /// Throws if the command is refused. Once it is deferred, its errors go to the queue's handler.
  [[gnu::always_inline]] EventState submit(Command &command) {
    if (!isPlainLaunch(command))
      return submitAny(command);
    first_.markIfHeld();
    return first_.eventFor(command.issue(core));
  }
  /// The event for a command that is about to be submitted, as `Command::reserved`. It makes no
  /// offload call, and holding it costs none.
  EventState reserve();
  /// Waits for all that was submitted so far.
  void wait();
  void reportAsync(const std::exception_ptr &error) const noexcept { errors->add(error); }
  void onQueueDestroyed() noexcept;

  // For the graph.
  /// Gives the device a command whose dependencies are issued. If `deferred`, it drops those.
  EventState issue(Command &command, const std::shared_ptr<Times> &times, bool deferred);
  void runTask(const Command &command, const Node &node) const;
  void followErrors(const Command &command) const;
  /// For a command that the device refused, so that what follows it still follows those before it.
  void waitForEarlier(const Command &command) const noexcept;
  DeviceQueue &firstQueue() const { return *first_.queue; }
  bool queueDestroyed() const { return queueDestroyed_.load(std::memory_order_relaxed); }

  const tenure::Context owner;
  const tenure::DeviceInfo &device;
  /// The family of the device, and that of the code that it runs. They differ on the mock.
  const tenure::Family family = device.target.family(), runs = device.compileTarget.family();
  const property_list properties;
  const std::shared_ptr<CommandGraph> graph;
  const std::shared_ptr<AsyncErrors> errors;
  /// The first of the core's queues, which is the only one unless commands may run at once.
  const tenure::Queue core;

private:
  /// How many of the core's queues a concurrent queue may have: CUDA's default number of channels.
  static constexpr size_t mostQueues = 8;
  static constexpr size_t mostQueuesApart = 1024;

  /// Whether `submitAny` would do nothing more for it than `submit` does, only more slowly. A
  /// command that has an accessor is reserved.
  bool isPlainLaunch(const Command &command) const {
    return std::holds_alternative<Command::Launch>(command.action) && command.earlier.empty() &&
           !command.reserved.node && !timed_ && order.issuesInOrder &&
           order.count.load(std::memory_order_acquire) == 0;
  }
  EventState submitAny(Command &command);
  bool mustDefer(const Command &command);
  EventState submitNode(Command &command, bool defers);
  void defer(Command &command, const std::shared_ptr<Node> &node, bool failed);
  HeldEvents &queueAt(size_t index) { return index == 0 ? first_ : *others_[index - 1]; }
  HeldEvents &chooseQueue(const Command &command);

  const size_t deviceIndex_;
  const bool timed_;
  HeldEvents first_;
  /// Whether independent commands get a queue each, so that the driver's order is just SYCL's.
  const bool keepsApart_;
  /// The lock is for adding one. The count includes the first, and is raised with release.
  std::mutex mutex_;
  llvm::SmallVector<std::unique_ptr<HeldEvents>, mostQueues - 1> others_;
  std::atomic<size_t> queueCount_ = 1, nextQueue_ = 0;
  std::atomic<bool> queueDestroyed_ = false;

public:
  QueueOrder order;
};

struct QueueState {
  QueueState(context in, const device &target, async_handler onError,
             const property_list &properties)
      : in(std::move(in)), target(target), dispatcher(std::make_shared<CommandDispatcher>(
                                               this->in, target, std::move(onError), properties)) {}
  QueueState(const QueueState &) = delete;
  QueueState &operator=(const QueueState &) = delete;
  ~QueueState() { dispatcher->onQueueDestroyed(); }

  const context in;
  const device target;
  const std::shared_ptr<CommandDispatcher> dispatcher;
};

} // namespace sycl::detail
