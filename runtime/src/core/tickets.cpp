#include "core/tickets.h"

namespace tenure::core {
namespace {

/// Returns `ask(guard)`; or true, once shutdown has waited for the work instead.
template <class Ask> bool askDriver(const Queue &queue, const Ask &ask) {
  InFlightWork &work = workOf(queue);
  ContextState &context = *Access::state(queue)->context;
  Driver &driver = *context.native->driver;
  std::optional<bool> answer;
  try {
    if (const Driver::CallGuard guard = driver.tryEnter())
      answer = ask(work, guard);
  } catch (const Error &error) { // Shutdown may begin between two calls.
    if (error.code() != Errc::Uninitialized || driver.offloadIfOpen() != nullptr)
      throw;
  }
  if (!answer && !work.retired(work.lastTicket()))
    check(work.awaitDrained(), "wait for a queue");
  context.releaseFinishedDropped();
  return answer.value_or(true);
}

} // namespace

InFlightWork &workOf(const Queue &queue) {
  QueueState &state = *Access::state(queue);
  if (state.context->runtime->inherited())
    refuseInForkedChild();
  return state.work();
}

bool isOver(const Queue &queue, std::uint64_t ticket) noexcept {
  QueueState &state = *Access::state(queue);
  return !state.context->runtime->inherited() && state.work().succeeded(ticket);
}

bool poll(const Queue &queue, std::uint64_t ticket) {
  if (workOf(queue).retired(ticket))
    return true;
  const Driver &driver = *Access::state(queue)->context->native->driver;
  if (driver.offloadIfOpen() == nullptr && !driver.drained())
    return false;
  return askDriver(queue, [&](InFlightWork &work, const Driver::CallGuard &guard) {
    return work.poll(guard, ticket);
  });
}

void waitUpTo(const Queue &queue, std::uint64_t ticket) {
  askDriver(queue, [&](InFlightWork &work, const Driver::CallGuard &guard) {
    work.finish(guard, ticket);
    return true;
  });
}

void waitForAll(const Queue &queue, std::uint64_t ticket) {
  if (ticket != UINT64_MAX && workOf(queue).drained(ticket))
    return;
  askDriver(queue, [](InFlightWork &work, const Driver::CallGuard &guard) {
    check(work.finish(guard), "wait for a queue");
    return true;
  });
}

} // namespace tenure::core
