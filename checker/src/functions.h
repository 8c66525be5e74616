// liboffload's functions, as the rules see them.
#pragma once

#include "tenure/mock/books.h"

namespace tenure::checker {

using mock::Act;
using mock::Address;
using mock::Deed;

/// What a parameter is. The first ones are handles, in the order of `HandleKind`.
enum class Role : std::uint8_t {
  Device,
  Context,
  Program,
  Symbol,
  Queue,
  Event,
  Memory,
  /// The device of one side of a copy.
  Side,
  /// Arrays of handles. A count stands before `Devices`, and after `Events`.
  Devices,
  Events,
  /// Where the new handle goes.
  Made,
  Type,
  Size,
  /// Memory that the work uses; an array of such, after its count; and an address asked about.
  Pointer,
  Pointers,
  Asked,
  /// A kernel's arguments: bytes, before their size; or an array, between a count and the sizes.
  Bytes,
  Values,
  /// Of a query. `Value` comes after its size.
  Property,
  Value,
  /// Where a poll's answer goes.
  Answer,
  /// What is called with each device or symbol. Its data comes next.
  Callback,
  Other,
};

constexpr bool isHandle(Role role) { return role <= Role::Memory; }
constexpr HandleKind kindOf(Role role) { return static_cast<HandleKind>(role); }

struct Function {
  const char *name;
  Act act;
  /// What it makes, destroys or lists.
  HandleKind kind;
  /// `trunk` is empty where the versions agree.
  std::vector<Role> llvm22, trunk = {};

  const std::vector<Role> &roles(bool onTrunk) const {
    return onTrunk && !trunk.empty() ? trunk : llvm22;
  }
  /// Gives `deed` this function's name and meaning.
  void describe(Deed &deed) const;
};

/// Null if there is none. Beside liboffload's own, there are names for the queries that bear on
/// lifetimes, and for each item of a listing.
const Function *findFunction(std::string_view name);

inline constexpr const char *queuePoll = "olGetQueueInfo(EMPTY)";
inline constexpr const char *eventPoll = "olGetEventInfo(IS_COMPLETE)";
inline constexpr const char *globalAddress = "olGetSymbolInfo(ADDRESS)";
inline constexpr const char *listedDevice = "olIterateDevices(each)";
inline constexpr const char *listedSymbol = "olIterateSymbols(each)";

inline constexpr std::string_view success = "OL_SUCCESS";
inline constexpr std::string_view uninitialized = "OL_ERRC_UNINITIALIZED";

std::string_view errorName(std::uint32_t code, bool onTrunk);

} // namespace tenure::checker
