#include "sycl/requirements.h"

#include "base/text.h"
#include "sycl/command_dispatcher.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/ScopeExit.h>

namespace sycl::detail {
namespace {

thread_local CurrentTask taskOfThisThread;

void checkUsable(const AccessorState &accessor, const QueueState &queue) {
  using property::buffer::context_bound;
  const Storage &storage = *accessor.storage;
  if (storage.lostHostMemory)
    raise(errc::invalid, "the accessor's buffer was destroyed, and with it went its host memory");
  if (storage.properties.has_property<context_bound>() &&
      storage.properties.get_property<context_bound>().get_context() != queue.in)
    raise(errc::invalid, "the buffer is bound to another context than the queue's");
  if (accessor.onHost || accessor.buffer.begin == 0)
    return;
  if (const size_t alignment = queue.target.get_info<info::device::mem_base_addr_align>() / 8;
      accessor.buffer.begin % alignment != 0)
    raise(errc::invalid, tenure::concat("the sub-buffer starts at byte ", accessor.buffer.begin,
                                        ", which is not a multiple of ", alignment));
}

/// Locks each once, in the order of their addresses.
template <class Locks> Locks lockAll(llvm::SmallVectorImpl<std::mutex *> &mutexes) {
  std::ranges::sort(mutexes);
  Locks locks;
  for (std::mutex *mutex : mutexes)
    if (locks.empty() || locks.back().mutex() != mutex)
      locks.emplace_back(*mutex);
  return locks;
}

/// A user's host task, with what must happen around it.
struct TaskWithData {
  void operator()(const interop_handle &handles) {
    const CurrentTask outer = std::exchange(taskOfThisThread, {&requirements, false});
    const llvm::scope_exit end([&] {
      taskOfThisThread.ending = true;
      task = nullptr;
      taskOfThisThread = outer;
    });
    requirements.run([&] { task(handles); });
  }

  Requirements requirements;
  Command::HostTask task;
};

} // namespace

CurrentTask currentTask() { return taskOfThisThread; }

bool Requirements::uses(const Storage &storage) const {
  return std::ranges::any_of(
      all_, [&](const Requirement &each) { return each.accessor->storage.get() == &storage; });
}

Requirements::Requirement *Requirements::find(const AccessorState &accessor) {
  auto *found =
      llvm::find_if(all_, [&](const Requirement &each) { return each.accessor == &accessor; });
  return found != all_.end() ? found : nullptr;
}

Requirements::Requirement &Requirements::add(const AccessorState &accessor,
                                             const QueueState &queue) {
  if (Requirement *known = find(accessor))
    return *known;
  checkUsable(accessor, queue);
  Storage &storage = *accessor.storage;
  std::shared_ptr<Replica> replica =
      accessor.onHost || onHost_ ? storage.onHost() : storage.onDevice(queue.in, queue.target);
  return all_.emplace_back(&accessor, std::move(replica), accessor.discards, accessor.writes);
}

void Requirements::moveToHost() {
  for (Requirement &each : all_)
    each.replica = each.accessor->storage->onHost();
  onHost_ = true;
}

void Requirements::enter(Command &command, const std::shared_ptr<CommandDispatcher> &queue) {
  llvm::SmallVector<std::mutex *, 4> mutexes;
  for (const Requirement &each : all_) {
    if (!each.required)
      raise(errc::kernel_argument,
            "the command uses a placeholder accessor that was not given to require");
    if (each.replica->onDevice())
      command.kept.push_back(each.replica->memory());
    mutexes.push_back(&each.accessor->storage->history.mutex);
  }
  const auto useOf = [](const Requirement &each) {
    return AccessHistory::Use{each.accessor->buffer, each.writes, {}};
  };
  llvm::SmallVector<EventState, 4> dropped;
  llvm::SmallVector<std::shared_ptr<CommandDispatcher>, 4> replaced;
  const auto locks = lockAll<llvm::SmallVector<std::unique_lock<std::mutex>, 4>>(mutexes);
  for (const Requirement &each : all_)
    each.accessor->storage->history.findConflicts(useOf(each), all_.size(), command.earlier,
                                                  dropped);
  command.reserved = event_ = queue->reserve();
  for (const Requirement &each : all_) {
    Storage &storage = *each.accessor->storage;
    storage.history.record(useOf(each), event_);
    if (storage.lastQueue != queue)
      replaced.push_back(std::exchange(storage.lastQueue, queue));
  }
}

bool Requirements::mayBlock() const {
  return userMemory || std::ranges::any_of(all_, [](const Requirement &each) {
           Storage &storage = *each.accessor->storage;
           return storage.userMutex() != nullptr ||
                  (!each.discards &&
                   storage.needsAnotherDevice(*each.replica, each.accessor->span));
         });
}

Requirements::UserLocks Requirements::bringData() const {
  llvm::SmallVector<std::mutex *, 1> mutexes;
  for (const Requirement &each : all_)
    if (std::mutex *mutex = each.accessor->storage->userMutex())
      mutexes.push_back(mutex);
  auto locks = lockAll<UserLocks>(mutexes);
  if (!locks.empty())
    for (const Requirement &each : all_)
      each.accessor->storage->preferSharedMemory(each.accessor->span);
  for (const Requirement &each : all_) {
    Storage &storage = *each.accessor->storage;
    storage.finishCopies();
    if (!each.discards)
      storage.update(*each.replica, each.accessor->span);
    if (each.writes)
      storage.prepareWrite(each.accessor->span);
  }
  return locks;
}

/// Writes that overlap are marked as one. Marking the first would merge the segments that were
/// split for the second, which could then fail to allocate after the work was issued.
void Requirements::markWrites(const EventState &writer) const {
  for (const Requirement &each : all_) {
    if (!each.writes)
      continue;
    ByteRange bytes = each.accessor->span;
    for (ByteRange before{}; std::exchange(before, bytes) != bytes;)
      for (const Requirement &other : all_)
        if (const ByteRange &span = other.accessor->span;
            other.writes && other.replica == each.replica && span.overlaps(bytes))
          bytes = {std::min(bytes.begin, span.begin), std::max(bytes.end, span.end)};
    each.accessor->storage->markWritten(*each.replica, bytes, writer);
  }
}

void Requirements::updateSharedMemory() const {
  for (const Requirement &each : all_)
    if (Storage &storage = *each.accessor->storage; each.writes && storage.userMutex() != nullptr)
      storage.update(*storage.onHost(), each.accessor->span);
}

std::uint64_t Requirements::issue(const tenure::Queue &core,
                                  llvm::function_ref<std::uint64_t()> action) const {
  const UserLocks locks = bringData();
  const bool waits = userMemory || !locks.empty();
  std::uint64_t mark = 0;
  try {
    mark = action();
    if (waits)
      core.event(mark).wait();
  } catch (...) {
    for (const Requirement &each : all_)
      if (each.writes)
        each.accessor->storage->markDoubtful(*each.replica, each.accessor->span);
    throw;
  }
  markWrites(waits ? EventState() : event_);
  if (!locks.empty())
    updateSharedMemory();
  return mark;
}

void Requirements::run(llvm::function_ref<void()> task) const {
  const UserLocks locks = bringData();
  markWrites({}); // What it writes before it throws counts.
  task();
  updateSharedMemory();
}

void prepareForBuffers(Command &command) {
  Requirements *requirements = &command.requirements();
  if (auto *task = std::get_if<Command::HostTask>(&command.action)) {
    *task = TaskWithData{std::move(*requirements), std::move(*task)};
    command.buffers.reset();
    requirements = &task->target<TaskWithData>()->requirements;
  }
  if (!requirements->empty())
    requirements->enter(command, command.queue->dispatcher);
}

} // namespace sycl::detail
