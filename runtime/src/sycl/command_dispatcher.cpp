#include "sycl/command_dispatcher.h"

#include "base/queue_mode.h"

/// A tool that looks for races between commands may define this (docs/kernels.md).
extern "C" [[gnu::weak, gnu::visibility("default")]] bool tenureAccessesAreWatched();

namespace sycl::detail {
namespace {

using tenure::core::workOf;

/// Has a core queue keep some objects until the work that it is given in this scope is over.
class KeepUntilOver {
public:
  KeepUntilOver(const tenure::Queue &queue, const Command &command) : work_(workOf(queue)) {
    for (const std::shared_ptr<const void> &object : command.kept)
      objects_.push_back({.object = object});
  }
  KeepUntilOver(const KeepUntilOver &) = delete;
  KeepUntilOver &operator=(const KeepUntilOver &) = delete;
  ~KeepUntilOver() { work_.keep(std::move(objects_)); }

private:
  tenure::core::InFlightWork &work_;
  tenure::core::InFlightWork::Held objects_;
};

std::uint64_t issueTimed(Command &command, const tenure::Queue &core,
                         const std::shared_ptr<Times> &times) {
  const KeepUntilOver kept(core, command);
  if (!times)
    return command.issue(core);
  core.call([times] { times->started = Times::now(); });
  command.issue(core);
  core.call([times] { times->ended = Times::now(); });
  return core.mark();
}

} // namespace

CommandDispatcher::CommandDispatcher(const context &in, const sycl::device &target,
                                     async_handler onError, const property_list &properties)
    : owner(coreOf(in)), device(infoOf(target)), properties(properties),
      graph(CommandGraph::of(*tenure::Access::state(owner)->runtime)),
      errors(std::make_shared<AsyncErrors>(std::move(onError), Access::state(in)->errors,
                                           graph->orphans)),
      core(owner.createQueue(indexOf(target))), deviceIndex_(indexOf(target)),
      timed_(properties.has_property<property::queue::enable_profiling>()),
      first_(std::make_shared<DeviceQueue>(
          core, errors,
          properties.has_property<ext::tenure::property::queue::concurrent>() ||
              tenure::queuesAreConcurrent())),
      keepsApart_(first_.queue->concurrent && tenureAccessesAreWatched != nullptr &&
                  tenureAccessesAreWatched()),
      others_((keepsApart_ ? mostQueuesApart : mostQueues) - 1),
      order{.inOrder = properties.has_property<property::queue::in_order>(),
            .issuesInOrder = order.inOrder || !first_.queue->concurrent} {}

void CommandDispatcher::onQueueDestroyed() noexcept {
  queueDestroyed_.store(true, std::memory_order_relaxed);
  if (!tenure::Access::state(owner)->runtime->inherited())
    errors->onQueueDestroyed();
}

EventState CommandDispatcher::reserve() { return {first_.queue, 0, graph->open(false)}; }

bool CommandDispatcher::mustDefer(const Command &command) {
  if (std::holds_alternative<Command::HostTask>(command.action) || command.mayBlock())
    return true;
  for (const EventState &event : command.earlier) {
    if (!isIssued(event) || (hasFailed(event) && !isOver(event)))
      return true;
    // Only the host can wait for another context. If later commands may not pass this one, the
    // caller does.
    if (const auto &queue = onDevice(event).queue; queue && first_.queue->concurrent &&
                                                   !queue->sharesContextWith(*first_.queue) &&
                                                   !isOver(event))
      return true;
  }
  return order.count.load(std::memory_order_acquire) != 0 &&
         graph->mustQueue(order,
                          command.reserved.node ? command.reserved.node->sequence : UINT64_MAX);
}

EventState CommandDispatcher::submitAny(Command &command) {
  const bool defers = mustDefer(command);
  // A ticket would not tell an empty command's event from the one before it.
  if (defers || timed_ || command.reserved.node || command.isEmpty())
    return submitNode(command, defers);
  EventState event = issue(command, nullptr, false);
  if (!command.earlier.empty())
    HeldEvents::setWaitList(event, command);
  return event;
}

EventState CommandDispatcher::submitNode(Command &command, bool defers) {
  const bool reserved = command.reserved.node != nullptr;
  const std::shared_ptr<Node> node =
      reserved ? std::exchange(command.reserved, {}).node : graph->open(false);
  EventState issued;
  try {
    if (timed_)
      (node->times = std::make_shared<Times>())->submitted = Times::now();
    if (defers || node->times || command.isEmpty())
      for (const EventState &earlier : command.earlier)
        node->waitList.emplace_back(earlier);
    if (defers) {
      command.buildKernel(core);
      std::ignore = core.native(); // Throws after shutdown, and in a forked child.
      defer(command, node, /*failed=*/false);
      return {first_.queue, 0, node};
    }
    issued = issue(command, node->times, false);
  } catch (...) {
    // Others may follow the reserved event already, and so must still follow its dependencies.
    if (!reserved)
      throw;
    try {
      command.action = {};
      defer(command, node, /*failed=*/true);
    } catch (...) {
      leaveUnfinished(*node, command.earlier);
      graph->close(*node, {}, /*failed=*/true);
    }
    throw;
  }
  if (node->times || command.isEmpty()) {
    graph->close(*node, std::move(issued));
    return {first_.queue, 0, node};
  }
  // Only the caller's event has a lease.
  graph->close(*node, {issued.queue->shared_from_this(), issued.ticket, {}});
  HeldEvents::setWaitList(issued, command);
  return issued;
}

void CommandDispatcher::defer(Command &command, const std::shared_ptr<Node> &node, bool failed) {
  addUnfinished(command.earlier);
  for (const EventState &earlier : command.earlier)
    if (earlier.node && earlier.node->graph != graph)
      raise(errc::invalid, "a command cannot depend on an event of another runtime");
  auto deferred = std::make_unique<Node::Deferred>();
  deferred->node = node;
  deferred->sequence = node->sequence;
  deferred->dispatcher = shared_from_this();
  deferred->isHostTask = std::holds_alternative<Command::HostTask>(command.action);
  node->failed = failed;
  deferred->command = std::move(command);
  try {
    graph->defer(deferred);
  } catch (...) {
    command = std::move(deferred->command);
    throw;
  }
}

/// A queue whose latest work the command follows anyway; or else an idle one, a new one, or the
/// next in turn.
HeldEvents &CommandDispatcher::chooseQueue(const Command &command) {
  const size_t count = queueCount_.load(std::memory_order_acquire);
  for (const EventState &earlier : command.earlier)
    for (size_t index = 0; index < count; ++index)
      if (HeldEvents &each = queueAt(index); onDevice(earlier).queue == each.queue &&
                                             onDevice(earlier).ticket == each.queue->core.mark())
        return each;
  for (size_t index = 0; index < count; ++index)
    if (const tenure::Queue &each = queueAt(index).queue->core;
        tenure::core::isOver(each, each.mark()))
      return queueAt(index);
  const size_t start = nextQueue_.fetch_add(1, std::memory_order_relaxed);
  for (size_t tried = 0; tried < count && !keepsApart_; ++tried)
    if (HeldEvents &each = queueAt((start + tried) % count); each.queue->core.event().finished())
      return each;
  if (count > others_.size())
    return queueAt(start % count);
  auto added = std::make_unique<HeldEvents>(
      std::make_shared<DeviceQueue>(owner.createQueue(deviceIndex_), errors, true));
  const std::scoped_lock lock(mutex_);
  const size_t index = queueCount_.load(std::memory_order_relaxed);
  if (index > others_.size())
    return queueAt(start % index);
  others_[index - 1] = std::move(added);
  queueCount_.store(index + 1, std::memory_order_release);
  return queueAt(index);
}

void CommandDispatcher::followErrors(const Command &command) const {
  for (const EventState &earlier : command.earlier)
    if (earlier.queue)
      errors->follow(*earlier.queue->errors);
}

EventState CommandDispatcher::issue(Command &command, const std::shared_ptr<Times> &times,
                                    bool deferred) {
  HeldEvents &events = order.issuesInOrder ? first_ : chooseQueue(command);
  const DeviceQueue &queue = *events.queue;
  followErrors(command);
  if (deferred) { // The graph's own references are no reason to mark the queue.
    for (EventState &earlier : command.earlier)
      if (const EventState &work = onDevice(earlier); work.queue == events.queue)
        earlier = {events.queue, work.ticket, {}};
  }
  events.markIfHeld();
  for (const EventState &earlier : command.earlier) {
    const EventState &work = onDevice(earlier);
    if (!work.queue || work.queue == events.queue)
      continue;
    if (queue.sharesContextWith(*work.queue))
      queue.core.waitFor(work.queue->core.event(work.ticket));
    else
      tenure::core::waitUpTo(work.queue->core, work.ticket);
  }
  return events.eventFor(times || !command.kept.empty() ? issueTimed(command, queue.core, times)
                                                        : command.issue(queue.core));
}

void CommandDispatcher::runTask(const Command &command, const Node &node) const {
  followErrors(command);
  const auto handles = guarded([&] {
    return Access::make<interop_handle>(core.native().address, device.handle.address,
                                        owner.native().address);
  });
  if (node.times)
    node.times->started = Times::now();
  guarded([&] { std::get<Command::HostTask>(command.action)(handles); });
}

void CommandDispatcher::waitForEarlier(const Command &command) const noexcept {
  try {
    for (const EventState &earlier : command.earlier)
      detail::wait(earlier);
    if (order.inOrder)
      detail::wait({first_.queue, core.mark(), {}});
  } catch (...) {
    errors->add(std::current_exception());
  }
}

void CommandDispatcher::wait() {
  if (order.count.load(std::memory_order_acquire) != 0)
    graph->await(order);
  const size_t count = queueCount_.load(std::memory_order_acquire);
  std::exception_ptr failure;
  for (size_t index = 0; index < count; ++index) {
    try {
      tenure::core::waitForAll(queueAt(index).queue->core);
    } catch (const tenure::Error &) {
      failure = failure ? failure : std::current_exception();
    }
  }
  if (failure)
    std::rethrow_exception(failure);
  for (size_t index = 0; index < count; ++index)
    queueAt(index).queue->core.checkAsserts();
}

} // namespace sycl::detail
