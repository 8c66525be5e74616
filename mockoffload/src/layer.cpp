#include "tenure/mock/layer.h"

namespace tenure::mock {
namespace {

// Where each type of argument goes in a `Call`. A new type does not compile until it is here.
template <HandleKind Kind> void put(Call &call, Handle<Kind> any) { call.object = any.address; }
void put(Call &call, ContextHandle context) { call.context = context.address; }
void put(Call &call, DeviceHandle device) { call.device = device.address; }
void put(Call &call, QueueHandle queue) { call.queue = queue.address; }
void put(Call &call, std::span<const DeviceHandle> devices) { call.devices = devices; }
void put(Call &call, void *to) { call.memory = call.op == Op::LaunchHostFunction ? nullptr : to; }
void put(Call &call, const void *from) { call.source = from; }
void put(Call &call, std::size_t size) { call.size = size; }
void put(Call &call, MemoryKind kind) { call.deviceMemory = kind == MemoryKind::Device; }
void put(Call &call, const Launch &launch) { call.launch = &launch; }
void put(Call &call, const char *name) { call.text = name; }
void put(Call &call, std::string_view image) {
  call.text = image;
  call.size = image.size();
}
void put(Call & /*call*/, SymbolKind /*kind*/) {}
void put(Call & /*call*/, Direction /*direction*/) {}
void put(Call & /*call*/, HostFunction /*function*/) {}
void put(Call & /*call*/, std::span<const std::byte> /*pattern*/) {}

template <Op Which> Call callOf(const auto &...arguments) {
  Call call{.op = Which};
  (put(call, arguments), ...);
  return call;
}

template <HandleKind Kind> void putResult(Call &call, Handle<Kind> made) {
  call.made = made.address;
}
void putResult(Call &call, bool answer) { call.answer = answer; }
void putResult(Call &call, const std::vector<DeviceInfo> &devices) { call.listed = devices; }
void putResult(Call &call, std::span<std::byte> storage) {
  call.made = storage.data();
  call.size = storage.size();
}

struct NoEvents final : OffloadEvents {
  Result<bool> queryEvent(EventHandle /*event*/) override { return Status{Errc::Unsupported}; }
};

// The part of `inner` that has a method.
template <class Method> Offload &partWith(Offload &inner, Method Offload::* /*method*/) {
  return inner;
}
template <class Method>
OffloadEvents &partWith(Offload &inner, Method OffloadEvents::* /*method*/) {
  static constinit NoEvents none;
  auto *events = sideInterfaceOf<OffloadEvents>(inner);
  return events != nullptr ? *events : none;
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
          putResult(call, returned.value);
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

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists.
#define TENURE_CALL(op, effect, kind, Returned, method, parameters, arguments)                     \
  Returned Layer::method parameters {                                                              \
    return pass(callOf<Op::op> arguments,                                                          \
                [&] { return partWith(inner_, &CompleteOffload::method).method arguments; });      \
  }
// NOLINTEND(bugprone-macro-parentheses)
#include "tenure/validation/calls.def"

} // namespace tenure::mock
