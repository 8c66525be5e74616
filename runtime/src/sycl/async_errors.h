#pragma once

#include "sycl/tenure/exception.h"

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

namespace sycl::detail {

class AsyncErrors;

/// For an error that has no handler to go to.
void printUnhandled(const std::exception_ptr &error) noexcept;

/// Some queues that may have errors to deliver. It keeps none of them alive.
class FailedQueues {
public:
  void add(const std::shared_ptr<AsyncErrors> &errors);
  /// Those that still have errors.
  std::vector<std::shared_ptr<AsyncErrors>> list();
  /// Gives each one's errors to its handler; the second form prints what a handler throws.
  void deliver();
  void deliverOrPrint() noexcept;
  /// It takes no lock. An `add` that happens before this call is seen, whatever the memory order.
  bool empty() const { return !any_.load(std::memory_order_relaxed); }

private:
  std::mutex mutex_;
  std::vector<std::weak_ptr<AsyncErrors>> queues_;
  std::atomic<bool> any_ = false;
};

/// A context's handler, and the destroyed queues whose errors are due to it.
struct ContextErrors {
  explicit ContextErrors(async_handler handler) : handler(std::move(handler)) {}
  const async_handler handler;
  FailedQueues orphans;
};

/// The asynchronous errors of one queue, until its handler gets them.
///
/// Events keep this past the queue's end. An error that comes then is delivered by the first of: an
/// event's `wait_and_throw`; if the handler is the context's, any of its queues' or its end; the
/// end of the last event; and exit. The handler is the user's code, in a library that may be
/// unloaded, so it is let go as soon as no error can come.
class AsyncErrors : public std::enable_shared_from_this<AsyncErrors> {
public:
  /// `ofContext` is null if the context has no handler.
  AsyncErrors(async_handler own, const std::shared_ptr<ContextErrors> &ofContext,
              std::shared_ptr<FailedQueues> dueAtExit);
  AsyncErrors(const AsyncErrors &) = delete;
  AsyncErrors &operator=(const AsyncErrors &) = delete;
  ~AsyncErrors() { deliverOrPrint(); }

  void add(const std::exception_ptr &error) noexcept;
  /// Each deferred command calls the first, and the second once it can no longer fail.
  void expect();
  void settle() noexcept;
  void onQueueDestroyed() noexcept;

  /// With no handler it prints the errors, and ends the program if the queue still exists.
  void deliver();
  void deliverOrPrint() noexcept;
  bool any() const { return any_.load(std::memory_order_relaxed); }

  /// Notes that a command of this queue follows one of `other`'s that has been issued.
  void follow(AsyncErrors &other);
  /// The queues that had errors when one of their commands was followed, however indirectly.
  FailedQueues followed;

private:
  using Handler = std::shared_ptr<const async_handler>;
  /// The caller holds the lock, and drops the result after releasing it.
  Handler takeHandlerIfUnused();

  const std::weak_ptr<ContextErrors> context_;
  const std::shared_ptr<FailedQueues> dueAtExit_;
  const bool hasOwnHandler_;
  std::mutex mutex_;
  Handler handler_;
  std::vector<std::exception_ptr> errors_;
  size_t expected_ = 0;
  bool queueDestroyed_ = false;
  std::atomic<bool> any_ = false;
};

} // namespace sycl::detail
