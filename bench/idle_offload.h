#pragma once

#include "tenure/offload.h"

#include <atomic>

namespace tenure::bench {

/// One device, on which every call succeeds and does nothing.
class IdleOffload final : public Offload {
public:
  static inline std::atomic<std::uint64_t> copies = 0;

private:
  template <class Handle> Handle some() { return {this}; }

  Status init() override { return {}; }
  Status shutDown() override { return {}; }
  Result<std::vector<DeviceInfo>> devices() override {
    const Target target = Target::named("x86_64");
    return std::vector<DeviceInfo>{{some<DeviceHandle>(),
                                    "idle",
                                    "idle",
                                    target,
                                    target,
                                    {.groupSize = 1024, .groupSizes = {1024, 1024, 64}}}};
  }
  Result<ContextHandle> createContext(std::span<const DeviceHandle>) override {
    return some<ContextHandle>();
  }
  Status destroyContext(ContextHandle) override { return {}; }
  Result<bool> isValidBinary(DeviceHandle, std::string_view) override { return true; }
  Result<ProgramHandle> createProgram(ContextHandle, DeviceHandle, std::string_view) override {
    return some<ProgramHandle>();
  }
  Status destroyProgram(ProgramHandle) override { return {}; }
  Result<SymbolHandle> getSymbol(ProgramHandle, const char *, SymbolKind) override {
    return some<SymbolHandle>();
  }
  Result<std::span<std::byte>> globalStorage(SymbolHandle) override { return {}; }
  Result<QueueHandle> createQueue(ContextHandle, DeviceHandle) override {
    return some<QueueHandle>();
  }
  Status destroyQueue(QueueHandle) override { return {}; }
  Status syncQueue(QueueHandle) override { return {}; }
  Result<bool> queryQueue(QueueHandle) override { return true; }
  Result<EventHandle> createEvent(QueueHandle) override { return some<EventHandle>(); }
  Status destroyEvent(EventHandle) override { return {}; }
  Status syncEvent(EventHandle) override { return {}; }
  Status waitEvent(QueueHandle, EventHandle) override { return {}; }
  Result<MemoryHandle> allocate(ContextHandle, DeviceHandle, MemoryKind,
                                std::size_t size) override {
    return MemoryHandle{::operator new(size)};
  }
  Status free(ContextHandle, MemoryHandle memory) override {
    ::operator delete(memory.address);
    return {};
  }
  Status copy(QueueHandle, void *, const void *, std::size_t, Direction) override {
    ++copies;
    return {};
  }
  Status fill(QueueHandle, void *, std::span<const std::byte>, std::size_t) override { return {}; }
  Status launchKernel(QueueHandle, SymbolHandle, const Launch &) override { return {}; }
  Status launchHostFunction(QueueHandle, HostFunction, void *) override { return {}; }
};

} // namespace tenure::bench
