#pragma once

#include "tenure/mock/op.h"
#include "tenure/offload.h"

namespace tenure::mock {

/// The arguments and results of any call of `Offload`. What a call does not have is null or empty.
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
  /// What `isValidBinary`, `queryQueue` or `queryEvent` said.
  bool answer = false;
  /// What `devices` returned.
  std::span<const DeviceInfo> listed = {};
  /// Whether `allocate` was asked for `MemoryKind::Device`.
  bool deviceMemory = false;
};

/// The handle of a kind that a `Call` or a `RecordedCall` is given, if the call takes that kind.
template <class AnyCall> void *handleOf(const AnyCall &call, HandleKind kind) {
  if (kind == HandleKind::Device)
    return call.device;
  return kind == HandleKind::Context ? call.context
         : kind == HandleKind::Queue ? call.queue
                                     : call.object;
}

/// The handle that it destroys, or null.
template <class AnyCall> void *destroyedBy(const AnyCall &call) {
  const bool destroys = isCall(call.op) && infoOf(call.op).effect == validation::Effect::Destroy;
  return destroys ? handleOf(call, *infoOf(call.op).kind) : nullptr;
}

/// An `Offload` in front of another, which sees every call in one place.
class Layer : public CompleteOffload<Offload> {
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

#define TENURE_CALL(op, effect, kind, Returned, method, parameters, ...)                           \
  Returned method parameters override;
#include "tenure/validation/calls.def"

protected:
  /// Returns what `next` returns, or an error without calling it.
  virtual Status around(Call &call, const Next &next) = 0;

private:
  template <class Inner> auto pass(Call call, const Inner &inner);

  Offload &inner_;
};

} // namespace tenure::mock
