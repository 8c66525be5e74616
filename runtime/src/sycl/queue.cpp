// Queues, events and unified shared memory.
#include "sycl/command_dispatcher.h"
#include "sycl/tenure/interop.h"
#include "sycl/tenure/usm.h"

namespace sycl {

using detail::Access;
using detail::guarded;

void detail::QueueState::throwAsynchronous() const {
  exception_list errors;
  Access::state(errors) = dispatcher->takeErrors();
  if (errors.size() == 0)
    return;
  if (const async_handler &handle = onError ? onError : Access::state(in)->onError) {
    handle(std::move(errors));
    return;
  }
  report(Access::state(errors));
  std::terminate(); // As the specification asks of the default handler.
}

detail::QueueState::~QueueState() {
  try {
    throwAsynchronous();
  } catch (...) { // Handlers commonly throw the error on, and a destructor cannot.
    report({std::current_exception()});
  }
  dispatcher->onQueueDestroyed();
}

queue::queue(const context &in, const device &target, const async_handler &onError,
             const property_list &properties)
    : state_(guarded(
          [&] { return std::make_shared<detail::QueueState>(in, target, onError, properties); })) {
  state_->dispatcher->queue = state_;
}

context queue::get_context() const { return state_->in; }
device queue::get_device() const { return state_->target; }
const property_list &queue::properties() const noexcept { return state_->dispatcher->properties; }

event queue::run(void (*call)(void *, handler &), void *group) {
  detail::Command command;
  command.queue = state_.get();
  auto commands = Access::make<handler>(command);
  call(group, commands);
  event submitted;
  guarded([&] { state_->dispatcher->submit(command, Access::state(submitted)); });
  Access::state(submitted).dispatcher = state_->dispatcher;
  return submitted;
}

void queue::wait() {
  guarded([&] { state_->dispatcher->wait(); });
}

void queue::wait_and_throw() {
  wait();
  throw_asynchronous();
}

void queue::throw_asynchronous() { state_->throwAsynchronous(); }

void event::wait() const {
  if (state_.dispatcher)
    guarded([&] {
      detail::awaitIssue(state_).wait();
      state_.dispatcher->core.checkAsserts();
    });
}

void event::wait_and_throw() const {
  wait();
  if (const auto queue = state_.dispatcher ? state_.dispatcher->queue.lock() : nullptr)
    queue->throwAsynchronous();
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

namespace detail {
namespace {

const Progress &timesOf(const event &object) {
  const std::shared_ptr<Progress> &progress = Access::state(object).progress;
  if (!progress || progress->submitted == 0)
    raise(errc::invalid, "the event's queue was not made with enable_profiling");
  return *progress;
}

std::optional<tenure::Allocation> allocationAt(const void *pointer, const context &in) {
  return guarded([&] { return coreOf(in).allocation(pointer); });
}

} // namespace

context query(const queue &object, info::queue::context /*descriptor*/) {
  return object.get_context();
}
device query(const queue &object, info::queue::device /*descriptor*/) {
  return object.get_device();
}

info::event_command_status query(const event &object,
                                 info::event::command_execution_status /*descriptor*/) {
  using enum info::event_command_status;
  const EventState &state = Access::state(object);
  if (!state.dispatcher)
    return complete;
  if (state.progress && !state.progress->issued())
    return state.progress->started != 0 ? running : submitted;
  return guarded([&] { return awaitIssue(state).finished(); }) ? complete : submitted;
}

std::uint64_t query(const event &object, info::event_profiling::command_submit /*descriptor*/) {
  return timesOf(object).submitted;
}

std::uint64_t query(const event &object, info::event_profiling::command_start /*descriptor*/) {
  const Progress &times = timesOf(object);
  object.wait();
  return times.started;
}

std::uint64_t query(const event &object, info::event_profiling::command_end /*descriptor*/) {
  const Progress &times = timesOf(object);
  object.wait();
  return times.ended;
}

void *nativeOf(const queue &object) {
  return guarded([&] { return Access::state(object)->dispatcher->core.native().address; });
}

void *allocate(size_t alignment, size_t count, size_t size, const device &target, const context &in,
               usm::alloc kind) {
  checkMember(in, target);
  size_t bytes = 0;
  if (kind == usm::alloc::unknown || __builtin_mul_overflow(count, size, &bytes))
    return nullptr;
  // Managed memory that the device cannot hold can hang it, where other kinds are refused.
  if (kind == usm::alloc::shared && bytes > infoOf(target).facts.memory)
    return nullptr;
  try {
    return coreOf(in).allocate(static_cast<tenure::MemoryKind>(kind), bytes, indexOf(target),
                               alignment);
  } catch (const tenure::Error &error) {
    if (error.code() == tenure::Errc::Uninitialized)
      translate(error);
    return nullptr;
  }
}

} // namespace detail

void free(void *memory, const context &in) {
  guarded([&] { detail::coreOf(in).free(memory); });
}

usm::alloc get_pointer_type(const void *pointer, const context &in) {
  const std::optional<tenure::Allocation> found = detail::allocationAt(pointer, in);
  return found ? static_cast<usm::alloc>(found->kind) : usm::alloc::unknown;
}

device get_pointer_device(const void *pointer, const context &in) {
  const std::optional<tenure::Allocation> found = detail::allocationAt(pointer, in);
  if (!found)
    detail::raise(errc::invalid, "the pointer is not in an allocation of the context");
  return found->kind == tenure::MemoryKind::Host ? in.get_devices().front()
                                                 : Access::make<device>(found->device);
}

} // namespace sycl
