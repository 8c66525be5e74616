#include "core/program.h"

#include "base/text.h"
#include "core/access.h"
#include "tenure/kernel.h"

namespace tenure::core {

std::shared_ptr<const BuiltKernel> Program::kernel(std::size_t index, SymbolHandle known) {
  std::unique_lock lock(mutex_);
  auto entry = kernels_.find(index);
  if (entry == kernels_.end()) {
    lock.unlock();
    const Image::Kernel &definition = image->kernels[index];
    const std::string &name = definition.record->name;
    // Threads that race here get one handle from the driver.
    const SymbolHandle symbol = known ? known
                                      : check(handle.context()->driver->enter()->getSymbol(
                                                  handle.get(), name.c_str(), SymbolKind::Kernel),
                                              concat("find kernel ", name));
    lock.lock();
    entry = kernels_.try_emplace(index, *this, definition, symbol).first;
  }
  return {shared_from_this(), &entry->second};
}

std::span<std::byte> Program::global(const std::string &name) const {
  const std::string action = concat("find global ", name);
  const Driver::CallGuard guard = handle.context()->driver->enter();
  const SymbolHandle symbol =
      check(guard->getSymbol(handle.get(), name.c_str(), SymbolKind::Global), action);
  return check(guard->globalStorage(symbol), action);
}

} // namespace tenure::core

namespace tenure {

KernelId Kernel::id() const { return Access::wrap<KernelId>(state_->definition.record); }
ProgramHandle Kernel::nativeProgram() const { return state_->program.handle.get(); }
SymbolHandle Kernel::nativeSymbol() const { return state_->symbol; }

std::size_t Kernel::largestGroup() const {
  const core::NativeContext &context = *state_->program.handle.context();
  const DeviceInfo &device = context.device(state_->program.device);
  return context.driver->ask(
      "ask for a kernel's largest work-group", std::size_t{device.facts.groupSize},
      [&](OffloadQueries &queries) { return queries.largestGroup(device.handle, state_->symbol); });
}

} // namespace tenure
