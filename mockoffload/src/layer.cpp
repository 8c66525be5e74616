#include "tenure/mock/layer.h"

namespace tenure::mock {
namespace {

template <HandleKind Kind> void note(Call &call, Handle<Kind> handle) {
  call.made = handle.address;
}
void note(Call &call, bool answer) { call.answer = answer; }
void note(Call & /*call*/, const std::vector<DeviceInfo> & /*devices*/) {}
void note(Call &call, std::span<std::byte> storage) {
  call.made = storage.data();
  call.size = storage.size();
}

} // namespace

template <class Inner> auto Layer::pass(Call call, const Inner &inner) {
  using Returned = decltype(inner());
  struct Forward final : Next {
    Forward(Call &call, const Inner &inner) : call(call), inner(inner) {}

    Status operator()() const override {
      returned = inner();
      if constexpr (std::is_same_v<Returned, Status>) {
        return returned;
      } else {
        if (returned.status.ok())
          note(call, returned.value);
        return returned.status;
      }
    }

    Call &call;
    const Inner &inner;
    mutable Returned returned;
  } next(call, inner);
  const Status status = around(call, next);
  return status.ok() ? std::move(next.returned) : Returned(status);
}

Status Layer::init() {
  return pass({.op = Op::Init}, [&] { return inner_.init(); });
}

Status Layer::shutDown() {
  return pass({.op = Op::ShutDown}, [&] { return inner_.shutDown(); });
}

Result<std::vector<DeviceInfo>> Layer::devices() {
  return pass({.op = Op::Devices}, [&] { return inner_.devices(); });
}

Result<ContextHandle> Layer::createContext(std::span<const DeviceHandle> devices) {
  return pass({.op = Op::CreateContext, .devices = devices},
              [&] { return inner_.createContext(devices); });
}

Status Layer::destroyContext(ContextHandle context) {
  return pass({.op = Op::DestroyContext, .context = context.address},
              [&] { return inner_.destroyContext(context); });
}

Result<bool> Layer::isValidBinary(DeviceHandle device, std::string_view image) {
  return pass(
      {.op = Op::IsValidBinary, .device = device.address, .size = image.size(), .text = image},
      [&] { return inner_.isValidBinary(device, image); });
}

Result<ProgramHandle> Layer::createProgram(ContextHandle context, DeviceHandle device,
                                           std::string_view image) {
  return pass({.op = Op::CreateProgram,
               .context = context.address,
               .device = device.address,
               .size = image.size(),
               .text = image},
              [&] { return inner_.createProgram(context, device, image); });
}

Status Layer::destroyProgram(ProgramHandle program) {
  return pass({.op = Op::DestroyProgram, .object = program.address},
              [&] { return inner_.destroyProgram(program); });
}

Result<SymbolHandle> Layer::getSymbol(ProgramHandle program, const char *name, SymbolKind kind) {
  return pass({.op = Op::GetSymbol, .object = program.address, .text = name},
              [&] { return inner_.getSymbol(program, name, kind); });
}

Result<std::span<std::byte>> Layer::globalStorage(SymbolHandle global) {
  return pass({.op = Op::GlobalStorage, .object = global.address},
              [&] { return inner_.globalStorage(global); });
}

Result<QueueHandle> Layer::createQueue(ContextHandle context, DeviceHandle device) {
  return pass({.op = Op::CreateQueue, .context = context.address, .device = device.address},
              [&] { return inner_.createQueue(context, device); });
}

Status Layer::destroyQueue(QueueHandle queue) {
  return pass({.op = Op::DestroyQueue, .queue = queue.address},
              [&] { return inner_.destroyQueue(queue); });
}

Status Layer::syncQueue(QueueHandle queue) {
  return pass({.op = Op::SyncQueue, .queue = queue.address},
              [&] { return inner_.syncQueue(queue); });
}

Result<bool> Layer::queryQueue(QueueHandle queue) {
  return pass({.op = Op::QueryQueue, .queue = queue.address},
              [&] { return inner_.queryQueue(queue); });
}

Result<EventHandle> Layer::createEvent(QueueHandle queue) {
  return pass({.op = Op::CreateEvent, .queue = queue.address},
              [&] { return inner_.createEvent(queue); });
}

Status Layer::destroyEvent(EventHandle event) {
  return pass({.op = Op::DestroyEvent, .object = event.address},
              [&] { return inner_.destroyEvent(event); });
}

Status Layer::syncEvent(EventHandle event) {
  return pass({.op = Op::SyncEvent, .object = event.address},
              [&] { return inner_.syncEvent(event); });
}

Status Layer::waitEvent(QueueHandle queue, EventHandle event) {
  return pass({.op = Op::WaitEvent, .queue = queue.address, .object = event.address},
              [&] { return inner_.waitEvent(queue, event); });
}

Result<MemoryHandle> Layer::allocate(ContextHandle context, DeviceHandle device, MemoryKind kind,
                                     std::size_t size) {
  return pass(
      {.op = Op::Allocate, .context = context.address, .device = device.address, .size = size},
      [&] { return inner_.allocate(context, device, kind, size); });
}

Status Layer::free(ContextHandle context, MemoryHandle memory) {
  return pass({.op = Op::Free, .context = context.address, .object = memory.address},
              [&] { return inner_.free(context, memory); });
}

Status Layer::copy(QueueHandle queue, void *to, const void *from, std::size_t size,
                   Direction direction) {
  return pass({.op = Op::Copy, .queue = queue.address, .memory = to, .source = from, .size = size},
              [&] { return inner_.copy(queue, to, from, size, direction); });
}

Status Layer::fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
                   std::size_t size) {
  return pass({.op = Op::Fill, .queue = queue.address, .memory = to, .size = size},
              [&] { return inner_.fill(queue, to, pattern, size); });
}

Status Layer::launchKernel(QueueHandle queue, SymbolHandle kernel, const Launch &launch) {
  return pass(
      {.op = Op::LaunchKernel, .queue = queue.address, .object = kernel.address, .launch = &launch},
      [&] { return inner_.launchKernel(queue, kernel, launch); });
}

Status Layer::launchHostFunction(QueueHandle queue, HostFunction function, void *data) {
  return pass({.op = Op::LaunchHostFunction, .queue = queue.address},
              [&] { return inner_.launchHostFunction(queue, function, data); });
}

} // namespace tenure::mock
