#include "sycl/command_dispatcher.h"

#include <llvm/ADT/STLExtras.h>

#include <chrono>

namespace sycl {
namespace detail {
namespace {

/// Returns whether it was issued.
bool awaitIssue(const EventState &event) {
  return !event.node || event.node->graph->await(*event.node);
}

/// Whether the command is over, or its device is lost. It asks the driver.
bool hasStopped(const EventState &event) noexcept {
  if (!isIssued(event) || !onDevice(event).queue)
    return isOver(event);
  try {
    return tenure::core::poll(onDevice(event).queue->core, onDevice(event).ticket);
  } catch (const tenure::Error &error) {
    return error.code() == tenure::Errc::DeviceLost;
  } catch (const std::bad_alloc &) {
    return false;
  }
}

const Times &timesOf(const event &object) {
  const std::shared_ptr<Node> &node = Access::state(object).node;
  if (!node || !node->times)
    raise(errc::invalid, "the event's queue was not made with enable_profiling");
  return *node->times;
}

} // namespace

std::uint64_t Times::now() {
  return static_cast<std::uint64_t>(
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
}

WeakEvent::WeakEvent(const EventState &event) : ticket(event.ticket), node(event.node) {
  if (event.queue)
    queue = event.queue->weak_from_this();
}

EventState WeakEvent::lock() const {
  EventState event{queue.lock(), ticket, node.lock()};
  // A node's event has ticket 0.
  return event.node || ticket != 0 ? std::move(event) : EventState{};
}

std::uint64_t newEventIdentity() noexcept {
  static constinit std::atomic<std::uint64_t> last = 0;
  return last.fetch_add(1, std::memory_order_relaxed) + 1;
}

bool isOver(const EventState &event) noexcept {
  if (!isIssued(event))
    return false;
  if (hasFailed(event))
    return std::ranges::all_of(event.node->unfinished, isOver);
  const EventState &work = onDevice(event);
  return !work.queue || tenure::core::isOver(work.queue->core, work.ticket);
}

void forEachUnissued(const Events &events, llvm::function_ref<void(const Node &)> visit) {
  for (const EventState &event : events)
    if (!isIssued(event))
      visit(*event.node);
    else if (hasFailed(event))
      forEachUnissued(event.node->unfinished, visit);
}

void addUnfinished(Events &earlier) {
  for (size_t next = 0; next < earlier.size(); ++next) {
    if (!hasFailed(earlier[next]))
      continue;
    for (const EventState &event : earlier[next].node->unfinished)
      if (std::ranges::none_of(earlier, [&](const EventState &known) {
            return known.queue == event.queue && known.ticket == event.ticket &&
                   known.node == event.node;
          }))
        earlier.push_back(event);
  }
}

void leaveUnfinished(Node &node, Events &earlier) noexcept {
  try { // So that a run of failures makes no chain of owners.
    addUnfinished(earlier);
    llvm::erase_if(earlier, hasFailed);
  } catch (const std::bad_alloc &) { // NOLINT(bugprone-empty-catch): then they stay nested.
  }
  llvm::erase_if(earlier, hasStopped);
  node.unfinished = std::move(earlier);
}

void wait(const EventState &event) {
  guarded([&] {
    if (awaitIssue(event) && onDevice(event).queue)
      tenure::core::waitUpTo(onDevice(event).queue->core, onDevice(event).ticket);
  });
  if (hasFailed(event))
    std::ranges::for_each(event.node->unfinished, wait);
}

EventState openHostEvent() {
  return guarded([] {
    return EventState{
        {}, 0, CommandGraph::of(*tenure::Access::state(tenure::Runtime::current()))->open(true)};
  });
}

info::event_command_status query(const event &object,
                                 info::event::command_execution_status /*descriptor*/) {
  using enum info::event_command_status;
  const EventState &state = Access::state(object);
  return guarded([&] {
    if (!isIssued(state)) {
      state.node->graph->ensureWorker();
      return state.node->running.load(std::memory_order_relaxed) ? running : submitted;
    }
    const EventState &work = onDevice(state);
    return !work.queue || tenure::core::poll(work.queue->core, work.ticket) ? complete : submitted;
  });
}

std::uint64_t query(const event &object, info::event_profiling::command_submit /*descriptor*/) {
  return timesOf(object).submitted;
}

std::uint64_t query(const event &object, info::event_profiling::command_start /*descriptor*/) {
  const Times &times = timesOf(object);
  object.wait();
  return times.started;
}

std::uint64_t query(const event &object, info::event_profiling::command_end /*descriptor*/) {
  const Times &times = timesOf(object);
  object.wait();
  return times.ended;
}

} // namespace detail

void event::wait() const {
  detail::guarded([&] {
    if (!state_.valid() || !detail::awaitIssue(state_))
      return;
    if (detail::hasFailed(state_))
      detail::wait(state_);
    const detail::EventState &work = detail::onDevice(state_);
    if (work.queue && work.queue->concurrent)
      tenure::core::waitUpTo(work.queue->core, work.ticket);
    else if (work.queue)
      tenure::core::waitForAll(work.queue->core, work.ticket);
    if (const auto &checked = work.queue ? work.queue : state_.queue)
      checked->core.checkAsserts();
  });
}

void event::wait_and_throw() const {
  wait();
  if (!state_.queue)
    return;
  state_.queue->errors->followed.deliver();
  state_.queue->errors->deliver();
}

void event::wait(const std::vector<event> &events) {
  for (const event &each : events)
    each.wait();
}

void event::wait_and_throw(const std::vector<event> &events) {
  wait(events);
  for (const event &each : events)
    each.wait_and_throw();
}

std::vector<event> event::get_wait_list() const {
  detail::WaitList kept;
  if (state_.node)
    kept = state_.node->waitList;
  else
    detail::HeldEvents::waitListOf(state_, kept);
  std::vector<event> list;
  for (const detail::WeakEvent &each : kept)
    if (detail::EventState earlier = each.lock(); earlier.queue)
      list.push_back(event(std::move(earlier)));
  return list;
}

} // namespace sycl
