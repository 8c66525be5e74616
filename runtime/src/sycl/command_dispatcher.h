#pragma once

#include "sycl/command.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace sycl::detail {

/// The state of a command that is deferred, profiled or empty, which a ticket alone cannot give.
struct Progress {
  /// Records that the command went to the device with this ticket, or that the host task has run.
  void issue(std::uint64_t mark);
  std::optional<std::uint64_t> issued();
  std::uint64_t awaitIssue();

  /// Times of the steady clock, in nanoseconds; 0 until known, or if the queue is not timed.
  std::atomic<std::uint64_t> submitted = 0, started = 0, ended = 0;

private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<std::uint64_t> mark_;
};

/// Passes one SYCL queue's commands to a core queue: at once if it can, and otherwise from a
/// worker.
///
/// A host task may call the driver, which a function in the device's queue must not. So host tasks,
/// and the commands that must follow one, are deferred to a worker thread, which runs them in order
/// and ends when none is left. The worker and events share ownership of this object, and may
/// outlive the user's library. So it refers to no code of the user's but the pending tasks.
class CommandDispatcher : public std::enable_shared_from_this<CommandDispatcher> {
public:
  CommandDispatcher(const context &in, const device &target, const property_list &properties);

  /// Fills in `event`, apart from its `dispatcher`.
  void submit(Command &command, EventState &event);
  /// Waits for all that was submitted so far.
  void wait();
  std::vector<std::exception_ptr> takeErrors();
  /// Called when the SYCL queue is destroyed. Later errors have no handler, and are printed.
  void onQueueDestroyed();

  const tenure::Context owner;
  const tenure::Queue core;
  const tenure::DeviceInfo &device;
  /// The family of the device, and that of the code that it runs. They differ on the mock.
  const tenure::Family family = device.target.family(), runs = device.compileTarget.family();
  const property_list properties;
  /// For `event::wait_and_throw`.
  std::weak_ptr<QueueState> queue;

private:
  struct Pending {
    Command command;
    std::shared_ptr<Progress> progress;
  };

  bool mustWait(const Command &command) const;
  void defer(Command &command, const std::shared_ptr<Progress> &progress);
  /// Returns the command's mark.
  std::uint64_t issue(Command &command, const std::shared_ptr<Progress> &progress) const;
  void runTask(const Command &command, Progress &progress) const;
  void work();

  std::mutex mutex_;
  std::deque<Pending> pending_;
  bool working_ = false;
  /// The progress of the latest deferred command.
  std::shared_ptr<Progress> latest_;
  std::vector<std::exception_ptr> errors_;
  /// How many commands are deferred. It is atomic so that a queue with none takes no lock.
  std::atomic<size_t> unissued_ = 0;
  /// The worker sets `failed_` and then reads `queueDestroyed_`; the queue's destructor does the
  /// reverse. Both are sequentially consistent, so at least one of the two reports a late error.
  std::atomic<bool> failed_ = false, queueDestroyed_ = false;
};

struct QueueState {
  QueueState(context in, const device &target, async_handler onError,
             const property_list &properties)
      : in(std::move(in)), target(target), onError(std::move(onError)),
        dispatcher(std::make_shared<CommandDispatcher>(this->in, target, properties)) {}
  QueueState(const QueueState &) = delete;
  QueueState &operator=(const QueueState &) = delete;
  ~QueueState();

  /// Gives the errors so far to the queue's handler, or the context's.
  void throwAsynchronous() const;

  const context in;
  const device target;
  const async_handler onError;
  const std::shared_ptr<CommandDispatcher> dispatcher;
};

/// The core's event for `event`, once its command has gone to the device.
tenure::Event awaitIssue(const EventState &event);

/// Prints errors that have no handler to go to.
void report(const std::vector<std::exception_ptr> &errors);

} // namespace sycl::detail
