// Waiting for deferred commands: a user's waits, and those of exit and shutdown.
#include "sycl/command_dispatcher.h"

#include <cstdlib>

namespace sycl::detail {
namespace {

using tenure::core::insideExit;

/// How many generations of commands exit waits for, where each is submitted by a task of the last.
constexpr int generationsAtExit = 32;

} // namespace

void CommandGraph::refuseAfterShutdown() {
  throw tenure::Error(tenure::Errc::Uninitialized, "the runtime has shut down");
}

/// Whether `node` follows from the host task that this thread runs; or, if asked, from a host event
/// that no other running task can be counted on to finish. Exit asks this, and could not report a
/// failure, so it allocates nothing.
bool CommandGraph::isHeldUp(Node &node, bool byHostEvents) noexcept {
  const Deferred *task = currentTask();
  if (task == nullptr && (!byHostEvents || hostEvents_ == 0))
    return false;
  const std::uint64_t walk = ++walks_;
  const Node *next = &node;
  node.walk = walk;
  node.nextInWalk = nullptr;
  const auto visit = [&](const Node *earlier) {
    if (earlier != nullptr && !earlier->isResolved() && std::exchange(earlier->walk, walk) != walk)
      earlier->nextInWalk = std::exchange(next, earlier);
  };
  while (next != nullptr) {
    const Node &each = *std::exchange(next, next->nextInWalk);
    const Deferred *command = each.deferred;
    if ((byHostEvents && each.stuck) || (command != nullptr && command == task) ||
        (byHostEvents && each.isHostEvent && pending_.find(each.parent) == pending_.end()) ||
        (byHostEvents && each.isHostEvent && task != nullptr && each.parent == task->sequence))
      return true;
    if (command == nullptr)
      continue;
    visit(command->waitsFor);
    if (command->stage != Deferred::Stage::Blocked)
      continue;
    forEachUnissued(command->command.earlier, [&](const Node &earlier) { visit(&earlier); });
    if (const QueueOrder &order = command->dispatcher->order; order.inOrder) {
      visit(order.current != nullptr ? order.current->node.get() : nullptr);
      if (const auto place = order.pending.iterator_to(*command); place != order.pending.begin())
        visit(std::prev(place)->node.get());
    }
  }
  return false;
}

void CommandGraph::checkCancelled(bool cancelled) const {
  if (cancelled && !insideExit())
    refuseAfterShutdown();
}

bool CommandGraph::await(Node &node) {
  if (!node.isResolved()) {
    Lock held = lock();
    if (!await(node, held))
      return false;
  }
  checkCancelled(node.cancelled);
  return true;
}

bool CommandGraph::await(Node &node, Lock &held) {
  if (node.isResolved())
    return true;
  if ((tenure::core::InDriver::depth != 0 || isHeldUp(node, true)) && insideExit()) {
    node.stuck = true;
    return false;
  }
  if (isHeldUp(node, false))
    raise(errc::invalid, "a host task cannot wait for a command that follows from it");
  Deferred *task = currentTask();
  if (task != nullptr)
    task->waitsFor = &node;
  if (task != nullptr && draining_ != 0)
    changed_.notify_all();
  node.awaited = true;
  while (!node.isResolved())
    cannotStart_ && !jobs_.empty() ? runJob(held) : changed_.wait(held);
  if (task != nullptr)
    task->waitsFor = nullptr;
  return true;
}

void CommandGraph::await(QueueOrder &order) {
  Lock held = lock();
  // From the latest back, because the earlier ones are then usually over, and need no wake-up.
  const auto awaitRange = [&](std::uint64_t from, std::uint64_t to, std::uint64_t parent) {
    for (;;) {
      const auto after = order.pending.lower_bound(to);
      if (after == order.pending.begin() || std::prev(after)->sequence < from)
        return;
      const auto place = std::prev(after);
      to = place->sequence;
      if (parent != 0 && place->node->parent != parent)
        continue;
      std::shared_ptr<Node> node = place->node;
      await(*node, held);
      held.unlock();
      node.reset();
      held.lock();
    }
  };
  const std::uint64_t end = nextSequence_.load(std::memory_order_relaxed);
  if (const Deferred *task = currentTask(); task != nullptr && &task->dispatcher->order == &order) {
    awaitRange(task->firstChild, end, task->sequence);
    awaitRange(0, task->sequence, 0);
  } else {
    awaitRange(0, end, 0);
  }
  checkCancelled(order.anyCancelled);
}

/// Throws if it is too late to defer `command`.
void CommandGraph::admit(const Deferred &command) {
  const bool ofTask = currentTask() != nullptr;
  if (draining_ != 0 && !ofTask && std::ranges::count(feeders_, command.submitter) == 0) {
    feeders_.push_back(command.submitter);
    changed_.notify_all();
  }
  if (phase_ == Phase::Closed || (phase_ == Phase::Closing && !ofTask))
    refuseAfterShutdown();
}

/// Whether its thread was still submitting at exit. Such a thread may be any distance ahead of the
/// workers, so what has not started of its commands is neither waited for nor run.
bool CommandGraph::isFed(const Deferred &command) const {
  return endsWithProcess_ && command.node->parent == 0 &&
         std::ranges::count(feeders_, command.submitter) != 0;
}

/// Returns whether there was any command to wait for.
bool CommandGraph::drain(std::uint64_t from, std::uint64_t to, bool onlyOfTasks,
                         Lock &held) noexcept {
  bool any = false;
  for (;;) {
    const auto place = pending_.lower_bound(from);
    if (place == pending_.end() || place->sequence >= to)
      return any;
    Node &node = *place->node;
    node.stuck = isHeldUp(node, true);
    // Once closing, a feeder's commands are cancelled, and so end soon.
    const bool skipped =
        (onlyOfTasks && node.parent == 0) ||
        (phase_ == Phase::Open && isFed(*place) && !node.running.load(std::memory_order_relaxed));
    if (node.stuck || skipped) {
      from = place->sequence + 1;
      continue;
    }
    any = true;
    cannotStart_ && !jobs_.empty() ? runJob(held) : changed_.wait(held);
  }
}

/// Waits for the commands so far, and for those that their tasks submit.
void CommandGraph::drain(Lock &held) noexcept {
  ++draining_;
  std::uint64_t from = 0;
  for (int generation = 0; generation < generationsAtExit; ++generation) {
    const std::uint64_t to = nextSequence_.load(std::memory_order_relaxed);
    if (!drain(std::exchange(from, to), to, generation != 0, held))
      break;
  }
  if (phase_ != Phase::Open) {
    phase_ = Phase::Closed;
    drain(0, UINT64_MAX, false, held);
  }
  const bool selfCleaning = thisWorker != nullptr && thisWorker->cleaning;
  changed_.wait(held, [&] { return cleaning_ <= (selfCleaning ? 1U : 0U); });
  --draining_;
  held.unlock();
  orphans->deliverOrPrint();
}

void CommandGraph::finish() noexcept {
  if (inherited())
    return;
  Lock held(mutex_);
  phase_ = std::max(phase_, Phase::Closing);
  drain(held);
  saveBuffersAtExit();
}

/// Shutdown comes after the destructors of most statics, which host tasks may use. So the first
/// deferred command adds an exit handler, which runs before those of the statics made so far.
void CommandGraph::drainAtExit() {
  if (!endsWithProcess_ || (lock(), std::exchange(drainsAtExit_, true)))
    return;
  static CommandGraph *ofProcess = nullptr; // The process's runtime is never destroyed.
  ofProcess = this;
  std::atexit([] {
    if (ofProcess->inherited() || tenure::core::InDriver::depth != 0)
      return;
    Lock held(ofProcess->mutex_);
    ofProcess->drain(held);
  });
}

} // namespace sycl::detail
