// How a deferred command goes from blocked to resolved, and the workers that take it there.
#include "sycl/command_dispatcher.h"

namespace sycl::detail {

using Stage = Node::Deferred::Stage;
using tenure::core::PostponedFrees;

std::shared_ptr<CommandGraph> CommandGraph::of(tenure::core::RuntimeState &runtime) {
  const auto held = runtime.lock();
  if (!runtime.hostWork)
    runtime.hostWork = std::make_shared<CommandGraph>(runtime.endsWithProcess);
  return std::static_pointer_cast<CommandGraph>(runtime.hostWork);
}

CommandGraph::Lock CommandGraph::lock() {
  if (inherited())
    tenure::core::refuseInForkedChild();
  return Lock(mutex_);
}

std::shared_ptr<Node> CommandGraph::open(bool isHostEvent) {
  auto node = std::make_shared<Node>(shared_from_this());
  node->sequence = nextSequence_.fetch_add(1, std::memory_order_relaxed);
  if (Deferred *task = currentTask()) {
    node->parent = task->sequence;
    task->firstChild = std::min(task->firstChild, node->sequence);
  }
  node->isHostEvent = isHostEvent;
  if (isHostEvent) {
    const Lock held = lock();
    ++hostEvents_;
  }
  return node;
}

void CommandGraph::close(Node &node, EventState issued, bool failed) noexcept {
  if (inherited())
    return;
  const Lock held(mutex_);
  node.issued = std::move(issued);
  node.failed = failed;
  hostEvents_ -= node.isHostEvent ? 1 : 0;
  resolve(node);
  startWorker();
}

bool CommandGraph::mustQueue(const QueueOrder &order, std::uint64_t sequence) {
  const Lock held = lock();
  return order.current != nullptr ||
         (order.inOrder && !order.pending.empty() && order.pending.begin()->sequence < sequence);
}

void CommandGraph::defer(std::unique_ptr<Deferred> &command) {
  drainAtExit();
  const Lock held = lock();
  admit(*command);
  try {
    for (const EventState &earlier : command->command.earlier)
      if (!isIssued(earlier)) {
        earlier.node->dependents.push_back(command.get());
        ++command->blockers;
      }
  } catch (...) {
    for (const EventState &earlier : command->command.earlier)
      if (earlier.node)
        std::erase(earlier.node->dependents, command.get());
    throw;
  }
  Deferred &added = *command.release();
  added.node->deferred = &added;
  added.dispatcher->errors->expect();
  pending_.insert(added);
  QueueOrder &order = added.dispatcher->order;
  order.pending.insert(added);
  order.count.fetch_add(1, std::memory_order_relaxed);
  advance(added);
  startWorker();
}

/// Takes a command that no worker has as far as it can go.
void CommandGraph::advance(Deferred &command) noexcept {
  QueueOrder &order = command.dispatcher->order;
  if (command.blockers != 0)
    return;
  if (command.stage == Stage::Blocked)
    forEachUnissued(command.command.earlier, [&](const Node &) { command.blockers = 1; });
  if (command.blockers != 0)
    return behindFailures_.push_back(command);
  if (order.inOrder && order.current != &command) {
    if (order.current != nullptr || &*order.pending.begin() != &command)
      return;
    order.current = &command;
  }
  if (watchNext(command))
    return;
  if (order.issuesInOrder && !order.inOrder && !command.isHostTask) {
    if (order.current != nullptr && order.current != &command) {
      command.stage = Stage::Ready;
      order.ready.insert(command);
      return;
    }
    order.current = &command;
  }
  schedule(command, Stage::Ready);
}

/// Has the command wait on the host for the next device work that its own device cannot wait for.
/// One that will not run waits too, so that what follows it still follows that work.
bool CommandGraph::watchNext(Deferred &command) noexcept {
  DeviceQueue &own = command.dispatcher->firstQueue();
  const bool onHost = command.isHostTask || command.node->failed;
  const auto &earlier = command.command.earlier;
  const bool afterQueue = onHost && command.dispatcher->order.inOrder;
  while (command.awaited < earlier.size() + (afterQueue ? 1 : 0)) {
    const size_t next = command.awaited++;
    DeviceQueue *queue = next < earlier.size() ? onDevice(earlier[next]).queue.get() : &own;
    if (queue == nullptr || (!onHost && queue->sharesContextWith(own)))
      continue;
    const std::uint64_t ticket = next < earlier.size()
                                     ? onDevice(earlier[next]).ticket
                                     : tenure::Access::state(own.core)->work().lastTicket();
    if (tenure::core::isOver(queue->core, ticket))
      continue;
    command.watchedQueue = queue;
    command.watchedTicket = ticket;
    command.stage = Stage::Parked;
    if (queue->watchers.insert(command) == queue->watchers.begin())
      schedule(command, Stage::Watching);
    return true;
  }
  return false;
}

void CommandGraph::resolve(Node &node) noexcept {
  node.resolved.store(true, std::memory_order_release);
  const auto unblock = [&](Deferred *dependent) {
    if (--dependent->blockers == 0)
      advance(*dependent);
  };
  Node::Jobs(std::move(behindFailures_)).clear_and_dispose(unblock);
  std::ranges::for_each(std::exchange(node.dependents, {}), unblock);
  if (node.awaited || draining_ != 0)
    changed_.notify_all();
}

/// Call it after `resolve`, so that the commands which that made ready are among the candidates.
void CommandGraph::leaveQueue(Deferred &command) noexcept {
  QueueOrder &order = command.dispatcher->order;
  order.pending.erase(order.pending.iterator_to(command));
  order.anyCancelled = order.anyCancelled || command.node->cancelled;
  order.count.fetch_sub(1, std::memory_order_release);
  if (order.current != &command)
    return;
  order.current = nullptr;
  if (order.inOrder && !order.pending.empty()) {
    advance(*order.pending.begin());
  } else if (!order.ready.empty()) {
    order.current = &*order.ready.begin();
    order.ready.erase(order.ready.begin());
    schedule(*order.current, Stage::Ready);
  }
}

void CommandGraph::schedule(Deferred &command, Stage stage) noexcept {
  command.stage = stage;
  jobs_.push_back(command);
}

void CommandGraph::startWorker() noexcept {
  if (jobs_.empty() || arriving_ != 0)
    return;
  try {
    std::thread([self = shared_from_this()] { self->work(); }).detach();
    ++arriving_;
    cannotStart_ = false;
  } catch (const std::exception &) { // Then the threads that wait run the jobs.
    cannotStart_ = true;
    changed_.notify_all();
  }
}

void CommandGraph::ensureWorker() {
  Lock held = lock();
  startWorker();
  if (cannotStart_ && !jobs_.empty())
    runJob(held);
}

void CommandGraph::work() noexcept {
  Lock held(mutex_);
  for (--arriving_; !jobs_.empty();)
    runJob(held, /*comesBack=*/true);
}

void CommandGraph::runJob(Lock &held, bool comesBack) noexcept {
  Deferred &command = jobs_.front();
  jobs_.pop_front();
  startWorker();
  Worker self{this};
  Worker *const outer = std::exchange(thisWorker, &self);
  PostponedFrees frees;
  const PostponedFrees::Scope postponing(&frees);
  std::unique_ptr<Deferred> done;
  if (command.stage == Stage::Watching) {
    watch(command, held);
  } else {
    run(command, held);
    done.reset(&command);
  }
  // The last reference to a queue may wait for its context's work, or call the user's handler.
  const bool quick = comesBack && (!done || !done->dispatcher->queueDestroyed());
  arriving_ += quick ? 1 : 0;
  startWorker();
  ++cleaning_;
  self.cleaning = true;
  held.unlock();
  done.reset();
  held.lock();
  arriving_ -= quick ? 1 : 0;
  if (!frees.empty()) {
    startWorker();
    held.unlock();
    frees.flush();
    held.lock();
  }
  --cleaning_;
  thisWorker = outer;
  if (draining_ != 0)
    changed_.notify_all();
}

void CommandGraph::watch(Deferred &command, Lock &held) noexcept {
  DeviceQueue &queue = *command.watchedQueue;
  std::exception_ptr failure;
  held.unlock();
  try {
    guarded([&] { tenure::core::waitUpTo(queue.core, command.watchedTicket); });
  } catch (...) {
    failure = std::current_exception();
  }
  held.lock();
  if (failure && !command.node->failed) {
    command.node->failed = true;
    command.failure = std::move(failure);
  }
  queue.watchers.erase(queue.watchers.iterator_to(command));
  advance(command);
  if (!queue.watchers.empty() && queue.watchers.begin()->stage == Stage::Parked)
    schedule(*queue.watchers.begin(), Stage::Watching);
}

void CommandGraph::run(Deferred &command, Lock &held) noexcept {
  Node &node = *command.node;
  CommandDispatcher &dispatcher = *command.dispatcher;
  node.cancelled = phase_ != Phase::Open && isFed(command);
  const bool runs = !node.failed && !node.cancelled;
  // Shutdown does not wait for it, and so would not save what it wrote to a buffer.
  const bool tooLate = runs && node.stuck && phase_ != Phase::Open;
  held.unlock();
  try {
    if (tooLate)
      guarded(refuseAfterShutdown);
    for (const EventState &earlier : command.command.earlier)
      if (runs && hasFailed(earlier))
        wait(earlier);
    if (runs && command.isHostTask) {
      const PostponedFrees::Scope atOnce(nullptr);
      node.running.store(true, std::memory_order_relaxed);
      thisWorker->task = &command;
      dispatcher.runTask(command.command, node);
    } else if (runs) {
      node.issued = guarded([&] { return dispatcher.issue(command.command, node.times, true); });
    } else {
      dispatcher.followErrors(command.command);
    }
  } catch (...) {
    node.failed = true;
    command.failure = std::current_exception();
    if (runs && !command.isHostTask)
      dispatcher.waitForEarlier(command.command);
  }
  if (node.failed)
    leaveUnfinished(node, command.command.earlier);
  if (node.times && !node.issued.queue)
    node.times->ended = Times::now();
  // The default handler would end a process that is leaving with a status of its own.
  if (command.failure && !(endsWithProcess_ && tenure::core::saysShutDown(command.failure)))
    dispatcher.errors->add(command.failure);
  // Whoever waits for the command may then unload the code of its task, its error and its handler.
  command.failure = nullptr;
  command.command = {};
  dispatcher.errors->settle();
  thisWorker->task = nullptr;
  held.lock();
  node.deferred = nullptr;
  pending_.erase(pending_.iterator_to(command));
  resolve(node);
  leaveQueue(command);
}

} // namespace sycl::detail
