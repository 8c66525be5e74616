// From a handler's calls to a `Command`.
#include "base/text.h"
#include "sycl/command_dispatcher.h"

#include <cstring>
#include <utility>

namespace sycl {

using detail::Access;
using detail::Command;
using detail::raise;
using detail::Shape;
using tenure::concat;

namespace {

template <class Action, class... Parts> void act(Command &command, Parts &&...parts) {
  command.checkHasNoAction();
  command.action.emplace<Action>(std::forward<Parts>(parts)...);
}

size_t product(size_t a, size_t b, errc code) {
  size_t result = 0;
  if (__builtin_mul_overflow(a, b, &result))
    raise(code, concat(a, " times ", b, " does not fit in a size_t"));
  return result;
}

Command::Fill fillOf(void *to, const void *pattern, size_t size, size_t count) {
  const auto *bytes = static_cast<const std::byte *>(pattern);
  return {to, {bytes, bytes + size}, product(size, count, errc::invalid)};
}

/// The groups that an `nd_range` asks for, if the device has them.
void setGroups(tenure::Launch &launch, const Shape &shape,
               const detail::CommandDispatcher &dispatcher) {
  const tenure::DeviceInfo &device = dispatcher.device;
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t all = shape.global[axis];
    const size_t each = shape.local[axis];
    if (all == 1 && each == 1) // It saves the divisions of the dimensions that are not used.
      continue;
    if (each == 0 || all % each != 0)
      raise(errc::nd_range,
            concat("a work-group size of ", each, " does not divide a range of ", all));
    if (each > device.facts.groupSizes[axis])
      raise(errc::nd_range, concat("a work-group size of ", each, " is past the limit of ",
                                   device.facts.groupSizes[axis], " in its dimension"));
    size_t most = dispatcher.family == tenure::Family::Amd ? UINT32_MAX / each : INT32_MAX;
    if (axis != 0 && dispatcher.family == tenure::Family::Nvidia)
      most = UINT16_MAX;
    if (all / each > most)
      raise(errc::nd_range,
            concat(all / each, " work-groups are past the limit of ", most, " in their dimension"));
    launch.groups[axis] = static_cast<std::uint32_t>(all / each);
    launch.groupSize[axis] = static_cast<std::uint32_t>(each);
  }
  if (const size_t size = shape.local[0] * shape.local[1] * shape.local[2];
      size > device.facts.groupSize)
    raise(errc::nd_range,
          concat("a work-group of ", size, " is past the limit of ", device.facts.groupSize));
}

/// Groups for `count` indices, where the command group has left the choice to the runtime.
void chooseGroups(tenure::Launch &launch, Shape shape, size_t count,
                  const detail::CommandDispatcher &dispatcher) {
  constexpr size_t usualGroup = 256;
  if (shape.kind == Shape::Kind::Exact) {
    shape.local[1] = shape.local[2] = 1;
    shape.local[0] = std::min(usualGroup, shape.global[0]);
    while (shape.global[0] % shape.local[0] != 0)
      --shape.local[0];
    return setGroups(launch, shape, dispatcher);
  }
  // The mock runs work-items one after another, so one with a loop is its fastest.
  if (dispatcher.runs == tenure::Family::X86)
    return;
  const size_t most = shape.kind == Shape::Kind::Few
                          ? size_t{8} * std::max(dispatcher.device.facts.computeUnits, 1U)
                          : UINT32_MAX / usualGroup;
  launch.groups[0] = static_cast<std::uint32_t>(std::min(((count - 1) / usualGroup) + 1, most));
  launch.groupSize[0] = static_cast<std::uint32_t>(std::min(usualGroup, count));
}

void loopOverGroups(tenure::Launch &launch) {
  if (const size_t size = size_t{launch.groupSize[0]} * launch.groupSize[1] * launch.groupSize[2];
      size > detail::largestLoopedGroup)
    raise(errc::nd_range, concat("a hierarchical kernel's work-group of ", size,
                                 " is past the limit of ", detail::largestLoopedGroup));
  launch.groupSize = {1, 1, 1};
}

/// Throws unless the device and the launch suit the kernel's attributes.
void checkNeeds(const Command &command, const detail::KernelNeeds &needs, const Shape &shape) {
  const detail::KernelAttributes &wanted = needs.on(command.queue->target);
  if (const std::string objection = wanted.objection(command.queue->target); !objection.empty())
    raise(errc::kernel_not_supported, "the kernel " + objection);
  const bool grouped = shape.kind == Shape::Kind::Groups || shape.kind == Shape::Kind::Looped;
  for (size_t axis = 0; grouped && wanted.dimensions != 0 && axis < 3; ++axis)
    if (shape.local[axis] != wanted.groupSize[axis])
      raise(errc::nd_range, concat("a work-group size of ", shape.local[axis],
                                   " is not the kernel's required ", wanted.groupSize[axis]));
}

/// Whether a command of the queue may run before one that was submitted earlier.
bool mayReorder(const detail::CommandDispatcher &dispatcher) {
  return !dispatcher.order.inOrder && (!dispatcher.order.issuesInOrder ||
                                       dispatcher.order.count.load(std::memory_order_acquire) != 0);
}

template <class Kernel> void launch(Command &command, const Kernel &kernel, const Shape &shape) {
  const detail::CommandDispatcher &dispatcher = *command.queue->dispatcher;
  const bool looped = shape.kind == Shape::Kind::Looped;
  const bool grouped = shape.kind == Shape::Kind::Groups || looped;
  if (command.localMemory != 0 && !grouped)
    raise(errc::kernel_argument, "only a kernel over an nd_range may have a local_accessor");

  const size_t count = product(product(shape.global[0], shape.global[1], errc::nd_range),
                               shape.global[2], errc::nd_range);
  if (count == 0)
    return act<Command::Copy>(command);
  // Filled in place: copying fields that were just written stalls the processor.
  act<Command::Launch>(command, kernel);
  tenure::Launch &groups = std::get<Command::Launch>(command.action).shape;
  groups.localMemory = command.localMemory;
  try {
    if (grouped)
      setGroups(groups, shape, dispatcher);
    else
      chooseGroups(groups, shape, count, dispatcher);
    if (looped)
      loopOverGroups(groups);
  } catch (...) {
    command.action = {};
    throw;
  }
}

void checkArguments(const Command &command) {
  if (std::ranges::count(command.arguments, 0U, &Command::Slot::alignment) != 0)
    raise(errc::kernel_argument, "one of the kernel's arguments was not set");
}

void checkContext(const Command &command, const context &other) {
  if (other != command.queue->in)
    raise(errc::invalid, "the kernel or bundle is of another context than the queue");
}

} // namespace

std::uint32_t detail::reserveLocal(handler &group, size_t size, size_t alignment) {
  Command &command = Access::state(group);
  const size_t offset = (command.localMemory + alignment - 1) / alignment * alignment;
  const std::uint64_t limit = localMemoryOf(command.queue->dispatcher->device);
  if (size > limit || offset + size > limit)
    raise(errc::memory_allocation,
          concat("the kernel's local memory is past the device's ", limit, " bytes"));
  command.localMemory = offset + size;
  return static_cast<std::uint32_t>(offset);
}

void handler::depends_on(const event &earlier) {
  if (Access::state(earlier).valid())
    state_.earlier.push_back(Access::state(earlier));
}

void handler::depends_on(const std::vector<event> &earlier) {
  for (const event &each : earlier)
    depends_on(each);
}

void handler::use_kernel_bundle(const kernel_bundle<bundle_state::executable> &bundle) {
  checkContext(state_, bundle.get_context());
  if (state_.constants)
    raise(errc::invalid, "a command group that sets a specialization constant cannot use a bundle");
  state_.bundle = bundle;
}

void handler::ext_tenure_set_arg(int index, const void *bytes, size_t size, size_t alignment) {
  if (index < 0 || std::cmp_greater_equal(index, ::tenure::on_device::largestClosure))
    raise(errc::kernel_argument, concat("a kernel has no argument ", index));
  const auto position = static_cast<size_t>(index);
  state_.arguments.resize(std::max(state_.arguments.size(), position + 1));
  state_.arguments[position] = {state_.bytes.size(), size, alignment};
  state_.bytes.append(static_cast<const std::byte *>(bytes),
                      static_cast<const std::byte *>(bytes) + size);
}

void handler::launchClosure(detail::Site &site, const Shape &shape, const void *body, size_t size,
                            size_t alignment) {
  const kernel_id &id = detail::resolve(site);
  if (const auto &needs = Access::state(id)->needs)
    checkNeeds(state_, *needs, shape);
  // The second argument holds the place of `Closure::asserts`, which stays unread unless replaced.
  state_.arguments.clear();
  state_.arguments.push_back({0, size, alignment});
  state_.arguments.push_back({size, sizeof(void *), alignof(void *)});
  state_.bytes.resize_for_overwrite(size + sizeof(void *));
  std::memcpy(state_.bytes.data(), body, size);
  std::memset(state_.bytes.data() + size, 0, sizeof(void *));
  if (!state_.bundle)
    sycl::launch(state_, &Access::state(id)->site, shape);
  else if (state_.bundle->has_kernel(id))
    launchKernel(detail::kernelIn(*state_.bundle, id.get_name()), shape);
  else
    raise(errc::kernel_not_supported,
          concat("kernel ", id.get_name(), " is not in the command group's bundle"));
}

void handler::launchKernel(const kernel &object, const Shape &shape) {
  checkContext(state_, object.get_context());
  checkArguments(state_);
  if (const auto &needs = Access::state(object)->needs)
    checkNeeds(state_, *needs, shape);
  sycl::launch(state_, Access::state(object)->on(state_.queue->target), shape);
}

void handler::launchId(const kernel_id &id, const Shape &shape) {
  checkArguments(state_);
  if (const auto &needs = Access::state(id)->needs)
    checkNeeds(state_, *needs, shape);
  sycl::launch(state_, Access::state(id)->site, shape);
}

void handler::ext_oneapi_barrier() {
  act<Command::Copy>(state_);
  if (detail::CommandDispatcher &dispatcher = *state_.queue->dispatcher; mayReorder(dispatcher))
    detail::guarded([&] { dispatcher.wait(); });
}

void handler::ext_oneapi_barrier(const std::vector<event> &earlier) {
  act<Command::Copy>(state_);
  depends_on(earlier);
  const detail::CommandDispatcher &dispatcher = *state_.queue->dispatcher;
  // An event that is on a device holds back all that the device's queue gets after this.
  for (const event &each : earlier)
    if (!dispatcher.order.inOrder &&
        (mayReorder(dispatcher) || !detail::isIssued(Access::state(each))))
      each.wait();
}

void handler::hostTask(Command::HostTask task) { act<Command::HostTask>(state_, std::move(task)); }

void handler::memcpy(void *to, const void *from, size_t size) {
  act<Command::Copy>(state_, to, from, size);
}

void handler::fillWith(void *to, const void *pattern, size_t size, size_t count) {
  act<Command::Fill>(state_, fillOf(to, pattern, size, count));
}

void handler::fillFirst(void *to, const void *pattern, size_t size, size_t count) {
  state_.first.push_back(fillOf(to, pattern, size, count));
}

void handler::copyGlobal(const detail::GlobalRange &global, void *to, const void *from) {
  if (global.offset > global.limit || global.size > global.limit - global.offset)
    raise(errc::invalid, concat(global.size, " bytes at offset ", global.offset,
                                " do not fit in a device_global of ", global.limit));
  const auto library = detail::guarded(
      [&] { return tenure::Runtime::current().library(global.library->fatBinary); });
  act<Command::GlobalCopy>(state_, Command::GlobalCopy{global.key,
                                                       library.value_or(tenure::LibraryId::Any),
                                                       global.start + global.offset,
                                                       {to, from, global.size}});
}

} // namespace sycl
