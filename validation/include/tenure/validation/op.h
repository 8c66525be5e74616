// Installed for tenure/mock/op.h, which has the public names.
#pragma once

#include "tenure/offload.h"

#include <array>
#include <optional>

namespace tenure::validation {

/// What happens on the host, with its name in a scenario.
// clang-format off
#define TENURE_HOST_OPS(X) \
  X(New, new) X(Map, map) X(Tool, tool) X(Lock, lock) X(Atomic, atomic) X(Wait, wait) \
  X(Notify, notify) X(Start, start) X(Block, block) X(End, end) X(Access, access)
// clang-format on

/// Something that a thread does, at which there may be a choice to make: a call of `Offload`, or an
/// operation on the host.
enum class Op : std::uint8_t {
#define TENURE_CALL(op, ...) op,
#include "tenure/validation/calls.def"
#define TENURE_HOST_OP(op, name) op,
  TENURE_HOST_OPS(TENURE_HOST_OP)
#undef TENURE_HOST_OP
};

inline constexpr auto opNames = std::to_array<std::string_view>({
#define TENURE_CALL(op, effect, kind, Returned, method, ...) #method,
#include "tenure/validation/calls.def"
#define TENURE_HOST_OP(op, name) #name,
    TENURE_HOST_OPS(TENURE_HOST_OP)
#undef TENURE_HOST_OP
});

constexpr std::string_view name(Op op) { return opNames[static_cast<std::size_t>(op)]; }

/// What a call does to the objects that it names.
enum class Effect : std::uint8_t {
  Start,
  Stop,
  Query,
  Create,
  Destroy,
  /// Adds work to its queue. Without a queue, the work is done when the call returns.
  Enqueue,
  /// Waits for its queue or its event.
  Wait,
  /// Asks whether such a wait would return at once.
  Poll,
  /// Gives the address of a device global.
  LocateGlobal,
};

struct CallInfo {
  Op op;
  Effect effect;
  /// What it creates or destroys.
  std::optional<HandleKind> kind;
  /// The kind of each parameter that is a handle.
  std::array<std::optional<HandleKind>, 8> parameters;
};

template <class T> inline constexpr std::optional<HandleKind> kindOfHandle;
template <HandleKind Kind>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): it takes the template argument for a cast.
inline constexpr std::optional<HandleKind> kindOfHandle<Handle<Kind>> = Kind;

template <class Returned, class Interface, class... Parameters>
constexpr decltype(CallInfo::parameters) parametersOf(Returned (Interface::*)(Parameters...)) {
  return {kindOfHandle<Parameters>...};
}

inline constexpr auto calls = std::to_array<CallInfo>({
#define TENURE_CALL(op, effect, kind, Returned, method, ...)                                       \
  {Op::op, Effect::effect, kind, parametersOf(&CompleteOffload<Offload>::method)},
#include "tenure/validation/calls.def"
});

/// Whether `op` is a call of `Offload`.
constexpr bool isCall(Op op) { return static_cast<std::size_t>(op) < calls.size(); }
constexpr const CallInfo &infoOf(Op call) { return calls.at(static_cast<std::size_t>(call)); }

} // namespace tenure::validation
