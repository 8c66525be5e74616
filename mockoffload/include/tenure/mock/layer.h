#pragma once

#include "tenure/mock/op.h"
#include "tenure/offload.h"

namespace tenure::mock {

/// Any call of `Offload`, in one shape. What a call does not have is null or empty.
struct Call {
  Op op;
  void *context = nullptr;
  void *device = nullptr;
  void *queue = nullptr;
  /// The program, symbol, event or memory that the call is about.
  void *object = nullptr;
  /// What a copy or a fill writes, and what a copy reads.
  const void *memory = nullptr;
  const void *source = nullptr;
  std::size_t size = 0;
  /// An image, or a symbol's name.
  std::string_view text;
  std::span<const DeviceHandle> devices;
  const Launch *launch = nullptr;

  /// What it returned: a new handle, or the address of a global, whose size is then in `size`.
  void *made = nullptr;
  /// What `isValidBinary` or `queryQueue` said.
  bool answer = false;
};

/// The handle that a `Call` or a `RecordedCall` destroys, if it is of that kind.
template <class AnyCall> void *destroyedBy(const AnyCall &call) {
  switch (call.op) {
  case Op::DestroyContext:
    return call.context;
  case Op::DestroyQueue:
    return call.queue;
  case Op::DestroyProgram:
  case Op::DestroyEvent:
  case Op::Free:
    return call.object;
  default:
    return nullptr;
  }
}

/// An `Offload` in front of another, which sees every call in one place.
class Layer : public Offload {
public:
  /// Passes a call on, and fills in what it returned.
  class Next {
  public:
    virtual Status operator()() const = 0;

  protected:
    ~Next() = default;
  };

  /// `inner` must outlive the layer.
  explicit Layer(Offload &inner) : inner_(inner) {}

  Status init() override;
  Status shutDown() override;
  Result<std::vector<DeviceInfo>> devices() override;
  Result<ContextHandle> createContext(std::span<const DeviceHandle> devices) override;
  Status destroyContext(ContextHandle context) override;
  Result<bool> isValidBinary(DeviceHandle device, std::string_view image) override;
  Result<ProgramHandle> createProgram(ContextHandle context, DeviceHandle device,
                                      std::string_view image) override;
  Status destroyProgram(ProgramHandle program) override;
  Result<SymbolHandle> getSymbol(ProgramHandle program, const char *name, SymbolKind kind) override;
  Result<std::span<std::byte>> globalStorage(SymbolHandle global) override;
  Result<QueueHandle> createQueue(ContextHandle context, DeviceHandle device) override;
  Status destroyQueue(QueueHandle queue) override;
  Status syncQueue(QueueHandle queue) override;
  Result<bool> queryQueue(QueueHandle queue) override;
  Result<EventHandle> createEvent(QueueHandle queue) override;
  Status destroyEvent(EventHandle event) override;
  Status syncEvent(EventHandle event) override;
  Status waitEvent(QueueHandle queue, EventHandle event) override;
  Result<MemoryHandle> allocate(ContextHandle context, DeviceHandle device, MemoryKind kind,
                                std::size_t size) override;
  Status free(ContextHandle context, MemoryHandle memory) override;
  Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
              Direction direction) override;
  Status fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
              std::size_t size) override;
  Status launchKernel(QueueHandle queue, SymbolHandle kernel, const Launch &launch) override;
  Status launchHostFunction(QueueHandle queue, HostFunction function, void *data) override;

protected:
  /// Returns what `next` returns, or an error without calling it.
  virtual Status around(Call &call, const Next &next) = 0;

private:
  template <class Inner> auto pass(Call call, const Inner &inner);

  Offload &inner_;
};

} // namespace tenure::mock
