#include "core/building.h"

#include "base/text.h"

namespace tenure::core {
namespace {

using Key = ProgramCache::Key;
using Slot = ProgramCache::Slot;

/// A deep copy. Plain copies of an exception share their text through a count that TSan cannot see.
Error unshared(const Error &error) { return {error.code(), error.what()}; }

bool wouldFailAgain(Errc code) {
  return code == Errc::InvalidBinary || code == Errc::CompileFailure ||
         code == Errc::AssembleFailure || code == Errc::LinkFailure;
}

void evictIdlePrograms(ContextState &context, std::size_t device) {
  context.pollDropped(SIZE_MAX);
  ProgramCache::Removed removed;
  const RuntimeState::Lock lock = context.runtime->lock();
  context.runtime->cache.evictIdle(device, removed);
}

void load(ContextState &context, Program &program, std::string_view code) {
  const NativeContext &native = *context.native;
  const std::string action = concat("build an image of ", program.image->origin);
  const auto create = [&](const Driver::CallGuard &guard) {
    return guard->createProgram(native.handle.get(), native.device(program.device).handle, code);
  };
  try {
    program.handle.create(action, create);
    return;
  } catch (const Error &error) {
    if (wouldFailAgain(error.code()))
      throw;
  }
  evictIdlePrograms(context, program.device);
  program.handle.create(action, create);
}

/// Ends the build of `program`: `record` fills its slot in, or returns false to give the slot up.
/// There is no slot if the cache is off, or if one of the images has gone meanwhile.
void publish(RuntimeState &runtime, const Key &key, const Program &program,
             llvm::function_ref<bool(Slot &)> record) {
  ProgramCache::Removed removed;
  const RuntimeState::Lock lock = runtime.lock();
  runtime.slotChanged.notify_all();
  ++(program.handle.get() ? runtime.cache.counters.builds : runtime.cache.counters.failures);
  Slot *slot = runtime.cache.find(key, program.id);
  if (slot == nullptr)
    return;
  if (!record(*slot))
    runtime.cache.remove(key, removed);
  else if (runtime.options.cache.limited())
    runtime.cache.trim(key.place.context, runtime.options.cache.limit, removed);
}

void buildAndPublish(ContextState &context, const Key &key, const std::shared_ptr<Program> &program,
                     const std::vector<std::string> &code) {
  RuntimeState &runtime = *context.runtime;
  try {
    build(context, *program, code, program->image->isObjectFile());
  } catch (const Error &error) {
    publish(runtime, key, *program, [&](Slot &slot) {
      try {
        slot.failure = unshared(error);
      } catch (const std::bad_alloc &) { // Others wait for this slot, so it must be settled.
        return false;
      }
      if (error.code() == Errc::Unknown)
        slot.failedAtFrees = context.native->frees.load(std::memory_order_relaxed);
      return runtime.options.cache.enabled() &&
             (wouldFailAgain(error.code()) || slot.failedAtFrees);
    });
    throw;
  } catch (...) {
    publish(runtime, key, *program, [](Slot &) { return false; });
    throw;
  }
  runtime.touch(*program);
  publish(runtime, key, *program, [&](Slot &slot) {
    slot.program = program;
    return true;
  });
}

bool worthRetrying(const Slot &slot, const NativeContext &context) {
  return slot.failedAtFrees && slot.failedAtFrees != context.frees.load(std::memory_order_relaxed);
}

std::shared_ptr<Program> newProgramLocked(ContextState &context, std::size_t device,
                                          std::shared_ptr<const Image> image) {
  return std::make_shared<Program>(ProgramId{++context.runtime->lastId}, context.native, device,
                                   std::move(image));
}

} // namespace

std::shared_ptr<Program> sharedProgram(ContextState &context, std::size_t device, Choose choose) {
  RuntimeState &runtime = *context.runtime;
  ProgramCache::Removed removed;
  RuntimeState::Lock lock = runtime.lock();
  while (const std::optional<LinkPlan> plan = choose(lock)) {
    const Key key{{context.id, device}, plan->inputs.front()->id};
    if (const Slot *slot = runtime.cache.find(key)) {
      if (slot->program) {
        ++runtime.cache.counters.reuses;
        runtime.touch(*slot->program);
        return slot->program;
      }
      if (!slot->failure) {
        // The image may be gone by the end of the wait, so choose afresh.
        runtime.slotChanged.wait(lock);
        continue;
      }
      if (!worthRetrying(*slot, *context.native))
        throw unshared(*slot->failure);
      runtime.cache.remove(key, removed);
    }
    plan->checkLinkable();
    const std::vector<std::string> code = copyCode(plan->inputs);
    std::shared_ptr<Program> program = newProgramLocked(context, device, plan->inputs.front());
    if (runtime.options.cache.enabled() || !program->image->globals.empty())
      runtime.cache.reserve(key, program->id, plan->inputs);
    lock.unlock();
    buildAndPublish(context, key, program, code);
    return program;
  }
  return nullptr;
}

std::shared_ptr<Program> newProgram(ContextState &context, std::size_t device,
                                    std::shared_ptr<const Image> image) {
  const RuntimeState::Lock lock = context.runtime->lock();
  return newProgramLocked(context, device, std::move(image));
}

void build(ContextState &context, Program &program, const std::vector<std::string> &code,
           bool link) {
  if (link)
    load(context, program, context.runtime->options.toolchain->link(code, program.image->target));
  else
    load(context, program, code.front());
}

} // namespace tenure::core
