// liboffload's functions, as the rules see them.
#pragma once

#include "liboffload/version.h"
#include "tenure/validation/validator.h"

namespace tenure::checker {

using liboffload::Api;
using validation::Address;
using validation::CallRecord;
using validation::Diagnostic;
using validation::Effect;
using validation::Object;
using validation::Op;
using validation::Ref;
using validation::Validator;

/// What a parameter is.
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

/// Empty unless the parameter is one handle.
std::optional<HandleKind> handleKindOf(Role role);

struct Function {
  const char *name;
  Op op;
  std::array<std::vector<Role>, liboffload::versions.size()> rolesByVersion;

  const std::vector<Role> &roles(Api api) const {
    return rolesByVersion[static_cast<std::size_t>(api)];
  }
  /// Gives `call` this function's name and effect.
  void describe(CallRecord &call) const;
};

/// Null if there is none. Beside liboffload's own, there are names for the queries that affect
/// lifetimes, and for each item of a listing.
const Function *findFunction(std::string_view name);

inline constexpr const char *queuePoll = "olGetQueueInfo(EMPTY)";
inline constexpr const char *eventPoll = "olGetEventInfo(IS_COMPLETE)";
inline constexpr const char *globalAddress = "olGetSymbolInfo(ADDRESS)";
inline constexpr const char *listedDevice = "olIterateDevices(each)";
inline constexpr const char *listedSymbol = "olIterateSymbols(each)";

inline constexpr std::string_view success = "OL_SUCCESS";
inline constexpr std::string_view uninitialized = "OL_ERRC_UNINITIALIZED";

/// `result` is the name of liboffload's code.
void setResult(CallRecord &call, std::string_view result);

std::string_view errorName(std::uint32_t code, Api api);

} // namespace tenure::checker
