#include "tenure/context.h"

#include "base/text.h"
#include "core/access.h"
#include "core/building.h"
#include "core/bundle_state.h"
#include "core/queue_state.h"

namespace tenure {

using namespace core;

ContextId Context::id() const { return state_->id; }

ContextHandle Context::native() const {
  const Driver::CallGuard usable = state_->native->driver->enter();
  return state_->native->handle.get();
}

Queue Context::createQueue(std::size_t device) const {
  state_->checkDevice(device);
  state_->pollDropped(ContextState::pollsPerCall);
  return Access::wrap<Queue>(std::make_shared<QueueState>(state_, device));
}

void *Context::allocate(MemoryKind kind, std::size_t size, std::size_t device,
                        std::size_t alignment) const {
  state_->checkDevice(device);
  return state_->allocations.allocate(state_->native, {nullptr, size, kind, device}, alignment);
}

void Context::free(void *memory) const {
  const Driver::CallGuard usable = state_->native->driver->tryEnter();
  if (usable && memory != nullptr)
    state_->allocations.free(memory);
}

std::optional<Allocation> Context::allocation(const void *pointer) const {
  const Driver::CallGuard usable = state_->native->driver->enter();
  return state_->allocations.find(pointer);
}

ObjectBundle Context::bundle(const CallSite &site, std::size_t device) const {
  state_->checkDevice(device);
  RuntimeState &runtime = *state_->runtime;
  const auto object = std::make_shared<ObjectCode>();
  object->context = state_;
  object->device = device;
  RuntimeState::Lock lock = runtime.lock();
  const Image &image = select(runtime, lock, {Access::state(site.kernel).get(), {}, site.library},
                              *state_->native, device);
  object->plan = linkPlanFor(runtime.registry, image);
  object->code = copyCode(object->plan.inputs);
  object->linkable = image.isObjectFile();
  return Access::wrap<ObjectBundle>(object);
}

ObjectBundle Context::compile(const Source &source, std::size_t device) const {
  state_->checkDevice(device);
  const Target &target = state_->native->device(device).compileTarget;
  DeviceObject compiled = state_->runtime->options.toolchain->compile(source, target);
  std::vector<KernelInfo> kernels;
  kernels.reserve(compiled.kernels.size());
  for (std::string &name : compiled.kernels)
    kernels.push_back({std::move(name), {}});
  return Access::wrap<ObjectBundle>(std::make_shared<const ObjectCode>(
      state_, device, LinkPlan{{unregisteredImage("source text", target, kernels)}, {}},
      std::vector{std::move(compiled.code)}, /*linkable=*/true));
}

Kernel Context::adopt(NativeKernel kernel, std::size_t device) const {
  state_->checkDevice(device);
  if (!kernel.program || !kernel.symbol)
    fail(Errc::InvalidHandle, "cannot adopt kernel ", kernel.name, " from a null handle");
  const std::array only{KernelInfo{std::move(kernel.name), {}}};
  const auto program = newProgram(
      *state_, device,
      unregisteredImage("a native program", state_->native->device(device).target, only));
  auto adopted = Access::wrap<Kernel>(program->kernel(0, kernel.symbol));
  // Last, so that nothing can fail once the program is ours.
  program->handle.create(
      "adopt a program", [&](const Driver::CallGuard &) { return kernel.program; },
      std::move(kernel.giveBack));
  return adopted;
}

} // namespace tenure
