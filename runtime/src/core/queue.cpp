#include "tenure/queue.h"

#include "base/text.h"
#include "core/access.h"
#include "core/arguments.h"
#include "core/building.h"
#include "core/queue_state.h"

#include <algorithm>

namespace tenure {
namespace {

using namespace core;

/// The program that defines `wanted` for the queue. `chosen` sees its image, under the lock.
std::shared_ptr<Program> programFor(QueueState &queue, const Wanted &wanted,
                                    llvm::function_ref<void(const Image &)> chosen) {
  ContextState &context = *queue.context;
  RuntimeState &runtime = *context.runtime;
  // This may build, so first let go of the programs whose work is done.
  queue.backlog().poll();
  context.reap(ContextState::aFew);
  return sharedProgram(context, queue.device, [&](RuntimeState::Lock &lock) {
    const Image &image = select(runtime, lock, wanted, *context.native, queue.device);
    chosen(image);
    return recipeFor(runtime.registry, image);
  });
}

std::shared_ptr<const BuiltKernel> kernelFor(QueueState &queue, const CallSite &site) {
  KernelRecord &record = *Access::state(site.kernel);
  RuntimeState &runtime = *queue.context->runtime;
  if (auto warm = record.cached(queue.place(), site.library)) {
    runtime.touch(warm->program);
    return warm;
  }
  std::size_t index = 0;
  const auto program = programFor(queue, {&record, {}, site.library}, [&](const Image &image) {
    auto &definition =
        *std::ranges::find(record.definitions, &image, &KernelRecord::Definition::image);
    index = definition.index;
    if (definition.callSite.empty() && site.library != LibraryId::Any)
      definition.callSite = site.location;
  });
  std::shared_ptr<const BuiltKernel> kernel = program->kernel(index);
  if (runtime.options.cache.enabled()) {
    const RuntimeState::Lock lock = runtime.lock();
    runtime.cache.warm(queue.place(), site.library, kernel);
  }
  return kernel;
}

void submit(QueueState &queue, std::shared_ptr<const BuiltKernel> held, const Launch &launch,
            std::string_view location) {
  const BuiltKernel &kernel = *held;
  const auto &[record, traits] = kernel.definition;
  KernelArguments::check(kernel, launch, location);
  queue.backlog().submit(
      {std::move(held), &kernel.program}, traits.asserts ? record.get() : nullptr,
      [&](const Driver::Permit &permit, QueueHandle handle, AssertRecord *asserts) {
        const KernelArguments arguments(traits, launch, asserts);
        const Status status = permit->launchKernel(handle, kernel.symbol, arguments.launch());
        if (!status.ok())
          check(status, concat("launch kernel ", record->name));
      });
}

/// Calls `copy` with the device address of `size` bytes at `offset` in `global`.
template <class Copy>
void copyGlobal(QueueState &queue, const Global &global, std::size_t offset, std::size_t size,
                const Copy &copy) {
  const Wanted wanted{nullptr, std::string(global.name), global.library};
  const std::shared_ptr<Program> program = programFor(queue, wanted, [](const Image &) {});
  const std::span<std::byte> storage = program->global(wanted.global);
  if (offset > storage.size() || size > storage.size() - offset)
    fail(Errc::InvalidSize, size, " bytes at offset ", offset, " do not fit in global ",
         global.name, ", which has ", storage.size());
  queue.backlog().submit(program, nullptr,
                         [&](const Driver::Permit &permit, QueueHandle handle, AssertRecord *) {
                           check(copy(permit, handle, storage.data() + offset), "copy a global");
                         });
}

/// The queue, once it is sure that its locks can be taken.
QueueState &usable(const Queue &queue) {
  QueueState &state = *Access::state(queue);
  if (state.context->runtime->inherited())
    refuseInForkedChild();
  return state;
}

} // namespace

void Queue::launch(const CallSite &site, const Launch &launch) const {
  QueueState &queue = usable(*this);
  submit(queue, kernelFor(queue, site), launch, site.location);
}

void Queue::launch(const Kernel &kernel, const Launch &launch) const {
  QueueState &queue = usable(*this);
  const auto &built = Access::state(kernel);
  if (built->program.handle.context() != queue.context->native ||
      built->program.device != queue.device)
    fail(Errc::InvalidArgument, "kernel ", built->definition.record->name,
         " was built for another context or device than the queue's");
  submit(queue, built, launch, {});
}

void Queue::write(const Global &global, std::size_t offset, std::span<const std::byte> from) const {
  copyGlobal(usable(*this), global, offset, from.size(),
             [&](const Driver::Permit &permit, QueueHandle queue, void *device) {
               return permit->copyToDevice(queue, device, from.data(), from.size());
             });
}

void Queue::read(const Global &global, std::size_t offset, std::span<std::byte> to) const {
  copyGlobal(usable(*this), global, offset, to.size(),
             [&](const Driver::Permit &permit, QueueHandle queue, const void *device) {
               return permit->copyToHost(queue, to.data(), device, to.size());
             });
}

void Queue::wait() const {
  check(state_->backlog().finish(state_->context->native->driver->enter()), "wait for a queue");
  if (const std::optional<Error> failed = state_->backlog().takeFailedAssert())
    throw Error(*failed);
}

} // namespace tenure
