#include "sycl/command_dispatcher.h"

#include <chrono>
#include <cstdio>
#include <thread>
#include <unistd.h>

namespace sycl::detail {
namespace {

std::uint64_t now() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

std::atomic<unsigned> workers = 0;
thread_local bool isWorker = false;

/// Exit waits for host tasks as it does for kernels. This is registered after the runtime's own
/// handler, so it runs before that one.
void drainAtExit() {
  [[maybe_unused]] static const pid_t process = [] {
    std::atexit([] {
      if (process != getpid() || isWorker)
        return;
      for (unsigned left = 0; (left = workers.load()) != 0;)
        workers.wait(left);
    });
    return getpid();
  }();
}

} // namespace

void Progress::issue(std::uint64_t mark) {
  const std::scoped_lock lock(mutex_);
  mark_ = mark;
  changed_.notify_all();
}

std::optional<std::uint64_t> Progress::issued() {
  const std::scoped_lock lock(mutex_);
  return mark_;
}

std::uint64_t Progress::awaitIssue() {
  std::unique_lock lock(mutex_);
  while (!mark_)
    changed_.wait(lock);
  return *mark_;
}

tenure::Event awaitIssue(const EventState &event) {
  const tenure::Queue &core = event.dispatcher->core;
  if (!event.progress)
    return core.event(event.ticket);
  std::ignore = core.mark(); // Throws in a forked child, which has no thread to wait for.
  return core.event(event.progress->awaitIssue());
}

CommandDispatcher::CommandDispatcher(const context &in, const sycl::device &target,
                                     const property_list &properties)
    : owner(coreOf(in)), core(owner.createQueue(indexOf(target))), device(infoOf(target)),
      properties(properties) {}

bool CommandDispatcher::mustWait(const Command &command) const {
  if (std::holds_alternative<Command::HostTask>(command.action))
    return true;
  // Reading 0 acquires the worker's decrement, which came after it queued its command.
  if (properties.has_property<property::queue::in_order>() &&
      unissued_.load(std::memory_order_acquire) != 0)
    return true;
  return std::ranges::any_of(command.earlier, [](const EventState &event) {
    return event.progress && !event.progress->issued();
  });
}

void CommandDispatcher::submit(Command &command, EventState &event) {
  const bool timed = properties.has_property<property::queue::enable_profiling>();
  const bool waits = mustWait(command);
  // A ticket would not tell an empty command's event from the one before it.
  if (timed || waits || command.isEmpty())
    event.progress = std::make_shared<Progress>();
  if (timed)
    event.progress->submitted = now();
  if (waits)
    return defer(command, event.progress);
  const std::uint64_t mark = issue(command, event.progress);
  if (event.progress)
    event.progress->issue(mark);
  else
    event.ticket = mark;
}

std::uint64_t CommandDispatcher::issue(Command &command,
                                       const std::shared_ptr<Progress> &progress) const {
  for (const EventState &event : command.earlier)
    if (event.dispatcher.get() != this || event.progress)
      core.waitFor(awaitIssue(event));
  if (!progress || progress->submitted == 0)
    return command.issue(core);
  core.call([progress] { progress->started = now(); });
  command.issue(core);
  core.call([progress] { progress->ended = now(); });
  return core.mark();
}

void CommandDispatcher::defer(Command &command, const std::shared_ptr<Progress> &progress) {
  command.buildKernel(core);
  std::ignore = core.native(); // Throws after shutdown, and in a forked child.
  drainAtExit();
  const std::scoped_lock lock(mutex_);
  if (!working_) {
    ++workers;
    const auto leave = [] {
      --workers;
      workers.notify_all();
    };
    try {
      std::thread([self = shared_from_this(), leave]() mutable {
        isWorker = true;
        std::exchange(self, nullptr)->work();
        leave();
      }).detach();
    } catch (const std::system_error &error) {
      leave();
      raise(errc::runtime, std::string("cannot start a thread for a host task: ") + error.what());
    }
    working_ = true;
  }
  pending_.push_back({std::move(command), progress});
  latest_ = progress;
  ++unissued_;
}

void CommandDispatcher::runTask(const Command &command, Progress &progress) const {
  for (const EventState &event : command.earlier)
    awaitIssue(event).wait();
  if (properties.has_property<property::queue::in_order>())
    core.event().wait();
  progress.started = now();
  std::get<Command::HostTask>(command.action)(Access::make<interop_handle>(
      core.native().address, device.handle.address, owner.native().address));
}

void CommandDispatcher::work() {
  std::unique_lock lock(mutex_);
  while (!pending_.empty()) {
    std::optional<Pending> next(std::move(pending_.front()));
    pending_.pop_front();
    lock.unlock();
    const std::shared_ptr<Progress> progress = next->progress;
    std::uint64_t mark = 0;
    std::exception_ptr error;
    try {
      guarded([&] {
        if (std::holds_alternative<Command::HostTask>(next->command.action))
          return runTask(next->command, *progress);
        mark = issue(next->command, progress);
      });
    } catch (...) {
      error = std::current_exception();
    }
    if (mark == 0)
      progress->ended = now();
    next.reset(); // Whoever waits for the task may then unload its code.
    lock.lock();
    if (error) {
      errors_.push_back(std::exchange(error, nullptr));
      failed_ = true;
    }
    --unissued_;
    progress->issue(mark);
  }
  working_ = false;
  lock.unlock();
  if (queueDestroyed_)
    report(takeErrors());
}

void CommandDispatcher::onQueueDestroyed() {
  queueDestroyed_ = true;
  report(takeErrors());
}

void CommandDispatcher::wait() {
  if (unissued_ != 0) {
    std::ignore = core.mark(); // Throws in a forked child, which has no thread to wait for.
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Progress> latest = latest_;
    lock.unlock();
    latest->awaitIssue();
  }
  core.wait();
}

std::vector<std::exception_ptr> CommandDispatcher::takeErrors() {
  if (!failed_)
    return {};
  const std::scoped_lock lock(mutex_);
  failed_ = false;
  return std::exchange(errors_, {});
}

void report(const std::vector<std::exception_ptr> &errors) {
  for (const std::exception_ptr &error : errors) {
    try {
      std::rethrow_exception(error);
    } catch (const std::exception &cause) {
      std::fprintf(stderr, "tenure: no handler took an asynchronous error: %s\n", cause.what());
    } catch (...) {
      std::fputs("tenure: no handler took an asynchronous error\n", stderr);
    }
  }
}

} // namespace sycl::detail
