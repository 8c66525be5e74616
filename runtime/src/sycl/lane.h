#pragma once

#include "sycl/command.h"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace sycl::detail {

/// How far a command has come, where the core's queue cannot tell.
struct Progress {
  /// The command has gone to the device, at this mark; a host task has run.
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

/// A core queue, and the commands that cannot go to it yet: host tasks, and what must follow one.
///
/// A host task may call the driver, which a function in the device's queue must not. So those
/// commands wait here, for a thread that takes them in turn and ends when there are none. That
/// thread and events hold the lane, and may be the last to; so it keeps no code of the user's but
/// the pending tasks.
class Lane : public std::enable_shared_from_this<Lane> {
public:
  Lane(const context &in, const device &target, const property_list &properties);

  /// Fills in `event`, but for its `lane`.
  void submit(Command &command, EventState &event);
  /// For all that was submitted so far.
  void wait();
  std::vector<std::exception_ptr> takeErrors();
  /// The queue has given its handler the last errors that it will: any more are printed.
  void abandon();

  const tenure::Context owner;
  const tenure::Queue core;
  const tenure::DeviceInfo &device;
  /// Of the device, and of the code that it runs. They differ on the mock.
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
  /// Of the latest command that had to wait.
  std::shared_ptr<Progress> latest_;
  std::vector<std::exception_ptr> errors_;
  /// So that a queue that never has a host task never takes the lock.
  std::atomic<size_t> unissued_ = 0;
  /// The worker sets the first and reads the second, and the queue's end does the reverse. In that
  /// one total order, one of the two sees an error that comes late.
  std::atomic<bool> failed_ = false, abandoned_ = false;
};

struct QueueState {
  QueueState(context in, const device &target, async_handler onError,
             const property_list &properties)
      : in(std::move(in)), target(target), onError(std::move(onError)),
        lane(std::make_shared<Lane>(this->in, target, properties)) {}
  QueueState(const QueueState &) = delete;
  QueueState &operator=(const QueueState &) = delete;
  ~QueueState();

  /// Gives the errors so far to the queue's handler, or the context's.
  void throwAsynchronous() const;

  const context in;
  const device target;
  const async_handler onError;
  const std::shared_ptr<Lane> lane;
};

/// The core's event for `event`, once its command has gone to the device.
tenure::Event awaitIssue(const EventState &event);

/// Prints errors that have no handler to go to.
void report(const std::vector<std::exception_ptr> &errors);

} // namespace sycl::detail
