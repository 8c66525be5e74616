// Queues and unified shared memory.
#include "sycl/command_dispatcher.h"
#include "sycl/tenure/interop.h"
#include "sycl/tenure/usm.h"

namespace sycl {

using detail::Access;
using detail::guarded;

queue::queue(const context &in, const device &target, const async_handler &onError,
             const property_list &properties)
    : state_(guarded(
          [&] { return std::make_shared<detail::QueueState>(in, target, onError, properties); })) {}

context queue::get_context() const { return state_->in; }
device queue::get_device() const { return state_->target; }
const property_list &queue::properties() const noexcept { return state_->dispatcher->properties; }

// Making and ending a command is much of a warm submit, so those calls are inlined.
[[gnu::flatten]] event queue::run(void (*call)(void *, handler &), void *group) {
  detail::Command command;
  command.queue = state_.get();
  auto commands = Access::make<handler>(command);
  call(group, commands);
  if (command.buffers)
    detail::prepareForBuffers(command);
  return Access::make<event>(guarded([&] { return state_->dispatcher->submit(command); }));
}

void queue::wait() {
  guarded([&] { state_->dispatcher->wait(); });
}

void queue::wait_and_throw() {
  wait();
  throw_asynchronous();
}

void queue::throw_asynchronous() {
  state_->dispatcher->errors->deliver();
  if (const auto &ofContext = Access::state(state_->in)->errors)
    ofContext->orphans.deliver();
}

namespace detail {
namespace {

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
