#include "sycl/async_errors.h"

#include <algorithm>
#include <cstdio>
#include <utility>

namespace sycl::detail {

void printUnhandled(const std::exception_ptr &error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception &cause) {
    std::fprintf(stderr, "tenure: no handler took an asynchronous error: %s\n", cause.what());
  } catch (...) {
    std::fputs("tenure: no handler took an asynchronous error\n", stderr);
  }
}

namespace {

/// As the specification asks of the default handler. The terminate handler can see the error.
[[noreturn]] void terminateWith(const std::exception_ptr &error) {
  try {
    std::rethrow_exception(error);
  } catch (...) {
    std::terminate();
  }
}

} // namespace

void FailedQueues::add(const std::shared_ptr<AsyncErrors> &errors) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(queues_, [&](const std::weak_ptr<AsyncErrors> &each) {
    return each.expired() || (!each.owner_before(errors) && !errors.owner_before(each));
  });
  queues_.push_back(errors);
  any_.store(true, std::memory_order_relaxed);
}

std::vector<std::shared_ptr<AsyncErrors>> FailedQueues::list() {
  std::vector<std::shared_ptr<AsyncErrors>> alive;
  if (empty())
    return alive;
  std::unique_lock lock(mutex_);
  alive.reserve(queues_.size());
  std::erase_if(queues_, [&](const std::weak_ptr<AsyncErrors> &each) {
    return !alive.emplace_back(each.lock()) || !alive.back()->any();
  });
  any_.store(!queues_.empty(), std::memory_order_relaxed);
  lock.unlock();
  std::erase_if(alive, [](const auto &each) { return !each || !each->any(); });
  return alive;
}

void FailedQueues::deliver() {
  for (const std::shared_ptr<AsyncErrors> &each : list())
    each->deliver();
}

void FailedQueues::deliverOrPrint() noexcept {
  try {
    for (const std::shared_ptr<AsyncErrors> &each : list())
      each->deliverOrPrint();
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): each delivers as it ends.
  }
}

AsyncErrors::AsyncErrors(async_handler own, const std::shared_ptr<ContextErrors> &ofContext,
                         std::shared_ptr<FailedQueues> dueAtExit)
    : context_(ofContext), dueAtExit_(std::move(dueAtExit)), hasOwnHandler_(own) {
  if (own)
    handler_ = std::make_shared<const async_handler>(std::move(own));
  else if (ofContext)
    handler_ = Handler(ofContext, &ofContext->handler);
}

void AsyncErrors::add(const std::exception_ptr &error) noexcept {
  const std::shared_ptr<ContextErrors> context = context_.lock();
  std::unique_lock lock(mutex_);
  if (!handler_ && context)
    handler_ = Handler(context, &context->handler);
  const bool orphaned = queueDestroyed_;
  try {
    if (orphaned && !handler_) {
      lock.unlock();
      return printUnhandled(error);
    }
    errors_.push_back(error);
  } catch (const std::bad_alloc &) {
    lock.unlock();
    return printUnhandled(error);
  }
  any_.store(true, std::memory_order_relaxed);
  lock.unlock();
  if (!orphaned)
    return;
  try {
    dueAtExit_->add(shared_from_this());
    if (context && !hasOwnHandler_)
      context->orphans.add(shared_from_this());
  } catch (const std::bad_alloc &) {
    deliverOrPrint();
  }
}

AsyncErrors::Handler AsyncErrors::takeHandlerIfUnused() {
  return queueDestroyed_ && expected_ == 0 && errors_.empty() ? std::move(handler_) : nullptr;
}

void AsyncErrors::expect() {
  const std::scoped_lock lock(mutex_);
  ++expected_;
}

void AsyncErrors::settle() noexcept {
  Handler unused;
  const std::scoped_lock lock(mutex_);
  --expected_;
  unused = takeHandlerIfUnused();
}

void AsyncErrors::onQueueDestroyed() noexcept {
  deliverOrPrint();
  {
    const std::scoped_lock lock(mutex_);
    queueDestroyed_ = true;
    ++expected_;
  }
  deliverOrPrint(); // What came meanwhile, and is on no list of orphans.
  settle();
}

void AsyncErrors::deliver() {
  if (!any())
    return;
  exception_list taken;
  Handler unused;
  std::unique_lock lock(mutex_);
  Access::state(taken).swap(errors_);
  any_.store(false, std::memory_order_relaxed);
  const Handler handler = handler_;
  const bool orphaned = queueDestroyed_;
  unused = takeHandlerIfUnused();
  lock.unlock();
  if (taken.size() == 0)
    return;
  if (handler)
    return (*handler)(std::move(taken));
  std::ranges::for_each(taken, printUnhandled);
  if (!orphaned)
    terminateWith(*taken.begin());
}

void AsyncErrors::deliverOrPrint() noexcept {
  try {
    deliver();
  } catch (...) { // Handlers commonly throw the error on, and a destructor cannot.
    printUnhandled(std::current_exception());
  }
}

void AsyncErrors::follow(AsyncErrors &other) {
  if (&other == this)
    return;
  if (other.any())
    followed.add(other.shared_from_this());
  for (const std::shared_ptr<AsyncErrors> &further : other.followed.list())
    followed.add(further);
}

} // namespace sycl::detail
