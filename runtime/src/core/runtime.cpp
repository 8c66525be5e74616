#include "tenure/runtime.h"

#include "base/text.h"
#include "core/access.h"
#include "core/context_state.h"

#include <dlfcn.h>

namespace tenure {
namespace {

std::string fileHolding(const void *address) {
  Dl_info info{};
  const bool known = dladdr(address, &info) != 0 && info.dli_fname != nullptr;
  return known ? info.dli_fname : "an unnamed library";
}

Runtime::Options optionsFor(std::shared_ptr<Offload> offload) {
  const auto start = [offload = std::move(offload)] {
    check(offload->init(), "start the offload layer");
    return offload;
  };
  return {start, systemToolchain({}), {}, {}};
}

} // namespace

Runtime::Runtime(Options options)
    : state_(std::make_shared<core::RuntimeState>(std::move(options))) {}

Runtime::Runtime(std::shared_ptr<Offload> offload) : Runtime(optionsFor(std::move(offload))) {}

Runtime::~Runtime() {
  if (state_->inherited())
    return;
  shutDown();
  // Contexts may outlive this, but nobody is left to unregister the libraries.
  const auto next = [&] {
    const auto lock = state_->lock();
    return state_->registry.anyAddress();
  };
  while (const void *address = next())
    unregisterLibrary(address);
}

LibraryId Runtime::registerLibrary(const void *start, std::size_t size) {
  FatBinary binary = readRegistration(start, size);
  if (binary.name.empty())
    binary.name = fileHolding(start);
  const auto lock = state_->lock();
  return state_->registry.add(start, std::move(binary));
}

void Runtime::unregisterLibrary(const void *start) noexcept { state_->unregister(start); }

std::optional<LibraryId> Runtime::library(const void *start) const {
  const auto lock = state_->lock();
  return state_->registry.library(start);
}

KernelId Runtime::kernelId(std::string_view name) const {
  const auto lock = state_->lock();
  auto record = state_->registry.kernel(name);
  if (!record)
    fail(Errc::NotFound, "kernel ", name, " is not in any registered image");
  return Access::wrap<KernelId>(std::move(record));
}

std::vector<KernelId> Runtime::kernelIds() const {
  std::vector<KernelId> ids;
  const auto lock = state_->lock();
  for (auto &record : state_->registry.kernels())
    ids.push_back(Access::wrap<KernelId>(std::move(record)));
  std::ranges::sort(ids, {}, &KernelId::name);
  return ids;
}

const std::vector<DeviceInfo> &Runtime::devices() const { return state_->driver()->devices(); }

bool Runtime::hasDoubles(std::size_t device) const {
  if (device >= devices().size())
    fail(Errc::InvalidDevice, "there is no device ", device);
  const DeviceHandle handle = devices()[device].handle;
  return state_->driver()->ask("ask whether a device has double precision", true,
                               [&](OffloadQueries &queries) { return queries.hasDoubles(handle); });
}

Context Runtime::createContext(std::span<const std::size_t> devices) const {
  return Access::wrap<Context>(std::make_shared<core::ContextState>(state_, devices));
}

Context Runtime::defaultContext(std::size_t device) const {
  const std::vector<DeviceInfo> &all = devices();
  if (device >= all.size())
    fail(Errc::InvalidDevice, "there is no device ", device);
  const std::string &platform = all[device].platform;
  // Racing threads each make a context. Those that are not kept are destroyed after the unlock.
  std::shared_ptr<core::ContextState> made;
  auto lock = state_->lock();
  if (!state_->defaultContexts.contains(platform)) {
    lock.unlock();
    std::vector<std::size_t> members;
    for (std::size_t index = 0; index < all.size(); ++index)
      if (all[index].platform == platform)
        members.push_back(index);
    made = std::make_shared<core::ContextState>(state_, members);
    lock.lock();
  }
  state_->checkRunning();
  return Access::wrap<Context>(state_->defaultContexts.try_emplace(platform, made).first->second);
}

Snapshot Runtime::snapshot() const {
  Snapshot snapshot;
  const auto lock = state_->lock();
  state_->registry.describe(snapshot);
  state_->cache.describe(snapshot);
  snapshot.contexts.assign(state_->contexts.begin(), state_->contexts.end());
  return snapshot;
}

void Runtime::shutDown() noexcept { state_->shutDown(); }

} // namespace tenure
