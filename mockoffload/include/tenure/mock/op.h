#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tenure::mock {

/// Something that a thread does, at which there may be a choice to make.
enum class Op : std::uint8_t {
  // The calls of `Offload`.
  Init,
  ShutDown,
  Devices,
  CreateContext,
  DestroyContext,
  IsValidBinary,
  CreateProgram,
  DestroyProgram,
  GetSymbol,
  GlobalStorage,
  CreateQueue,
  DestroyQueue,
  SyncQueue,
  QueryQueue,
  CreateEvent,
  DestroyEvent,
  SyncEvent,
  WaitEvent,
  Allocate,
  Free,
  Copy,
  Fill,
  LaunchKernel,
  LaunchHostFunction,
  // What happens on the host.
  New,
  Map,
  Tool,
  Lock,
  Atomic,
  Wait,
  Notify,
  Start,
  Block,
  End,
};

inline constexpr auto opNames = std::to_array<std::string_view>({"init",
                                                                 "shutDown",
                                                                 "devices",
                                                                 "createContext",
                                                                 "destroyContext",
                                                                 "isValidBinary",
                                                                 "createProgram",
                                                                 "destroyProgram",
                                                                 "getSymbol",
                                                                 "globalStorage",
                                                                 "createQueue",
                                                                 "destroyQueue",
                                                                 "syncQueue",
                                                                 "queryQueue",
                                                                 "createEvent",
                                                                 "destroyEvent",
                                                                 "syncEvent",
                                                                 "waitEvent",
                                                                 "allocate",
                                                                 "free",
                                                                 "copy",
                                                                 "fill",
                                                                 "launchKernel",
                                                                 "launchHostFunction",
                                                                 "new",
                                                                 "map",
                                                                 "tool",
                                                                 "lock",
                                                                 "atomic",
                                                                 "wait",
                                                                 "notify",
                                                                 "start",
                                                                 "block",
                                                                 "end"});
static_assert(opNames.size() == static_cast<std::size_t>(Op::End) + 1);

constexpr std::string_view name(Op op) { return opNames[static_cast<std::size_t>(op)]; }

} // namespace tenure::mock
