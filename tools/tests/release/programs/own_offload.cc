// Someone's own `Offload`, as a plugin. It overrides the methods of the release and no others, so it
// stops compiling if `Offload` gains one that has no default.
#include <tenure/offload.h>

#include <cstdlib>
#include <cstring>

using namespace tenure;

namespace {

class HostOnly final : public Offload {
  static constexpr Status noCode{Errc::Unsupported, "this device runs no code"};

  Status init() override { return {}; }
  Status shutDown() override { return {}; }
  Result<std::vector<DeviceInfo>> devices() override {
    const Target target = Target::named("x86_64");
    return std::vector{DeviceInfo{{this}, "my device", "my platform", target, target,
                                  {"me", "1.0", 1, 2, 3, 64, {64, 64, 64}, 32, 4096, 2048, 1024}}};
  }
  Result<ContextHandle> createContext(std::span<const DeviceHandle>) override {
    return ContextHandle{this};
  }
  Status destroyContext(ContextHandle) override { return {}; }
  Result<bool> isValidBinary(DeviceHandle, std::string_view) override { return false; }
  Result<ProgramHandle> createProgram(ContextHandle, DeviceHandle, std::string_view) override {
    return noCode;
  }
  Status destroyProgram(ProgramHandle) override { return noCode; }
  Result<SymbolHandle> getSymbol(ProgramHandle, const char *, SymbolKind) override { return noCode; }
  Result<std::span<std::byte>> globalStorage(SymbolHandle) override { return noCode; }
  Result<QueueHandle> createQueue(ContextHandle, DeviceHandle) override { return QueueHandle{this}; }
  Status destroyQueue(QueueHandle) override { return {}; }
  Status syncQueue(QueueHandle) override { return {}; }
  Result<bool> queryQueue(QueueHandle) override { return true; }
  Result<EventHandle> createEvent(QueueHandle) override { return EventHandle{this}; }
  Status destroyEvent(EventHandle) override { return {}; }
  Status syncEvent(EventHandle) override { return {}; }
  Status waitEvent(QueueHandle, EventHandle) override { return {}; }
  Result<MemoryHandle> allocate(ContextHandle, DeviceHandle, MemoryKind, std::size_t size) override {
    return MemoryHandle{std::malloc(size)};
  }
  Status free(ContextHandle, MemoryHandle memory) override {
    std::free(memory.address);
    return {};
  }
  Status copy(QueueHandle, void *to, const void *from, std::size_t size, Direction) override {
    std::memcpy(to, from, size);
    return {};
  }
  Status fill(QueueHandle, void *to, std::span<const std::byte> pattern, std::size_t size) override {
    repeat(pattern, to, size);
    return {};
  }
  Status launchKernel(QueueHandle, SymbolHandle, const Launch &) override { return noCode; }
  Status launchHostFunction(QueueHandle, HostFunction function, void *data) override {
    function(data);
    return {};
  }
};

static_assert(!std::is_abstract_v<HostOnly>, "a new method of Offload needs a default");

} // namespace

Offload *tenureOpenOffload() { return new HostOnly; }
