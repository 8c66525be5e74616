#include "functions.h"

#include "liboffload/api.h"

namespace tenure::checker {
namespace {

using Roles = std::initializer_list<Role>;

constexpr std::vector<Role> rolesIn(Api api, Roles first, Roles since23 = {}) {
  std::vector<Role> roles;
  for (const Role role : api != Api::Llvm22 && since23.size() != 0 ? since23 : first)
    if (role != Role::Context || api == Api::Trunk)
      roles.push_back(role);
  return roles;
}

template <class Parameter> constexpr bool suits(Role role) {
  return (role == Role::Device || role == Role::Side) ==
             std::is_same_v<Parameter, ol_device_handle_t> &&
         (role == Role::Context) == std::is_same_v<Parameter, ol_context_handle_t> &&
         (role == Role::Program) == std::is_same_v<Parameter, ol_program_handle_t> &&
         (role == Role::Symbol) == std::is_same_v<Parameter, ol_symbol_handle_t> &&
         (role == Role::Queue) == std::is_same_v<Parameter, ol_queue_handle_t> &&
         (role == Role::Event) == std::is_same_v<Parameter, ol_event_handle_t>;
}

template <class... Parameters>
constexpr bool fit(ol_result_t (* /*function*/)(Parameters...), const std::vector<Role> &roles) {
  [[maybe_unused]] std::size_t at = 0;
  return roles.size() == sizeof...(Parameters) && (suits<Parameters>(roles[at++]) && ...);
}

namespace rows {
using enum Role;
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define TENURE_FITS(Type, api, ...)                                                                \
  static_assert(fit(static_cast<Type *>(nullptr), rolesIn(Api::api, __VA_ARGS__)));
#define TENURE_TRUNK_FUNCTION(name, op, ...)                                                       \
  TENURE_FITS(liboffload::trunk::name, Trunk, __VA_ARGS__)
#define TENURE_23_FUNCTION(name, op, ...)                                                          \
  TENURE_FITS(liboffload::llvm23::name, Llvm23, __VA_ARGS__)                                       \
  TENURE_TRUNK_FUNCTION(name, op, __VA_ARGS__)
#define TENURE_FUNCTION(name, op, ...)                                                             \
  TENURE_FITS(decltype(::name), Llvm22, __VA_ARGS__) TENURE_23_FUNCTION(name, op, __VA_ARGS__)
#define TENURE_PSEUDO_FUNCTION(...)
// NOLINTEND(bugprone-macro-parentheses)
#include "functions.def"
} // namespace rows

Function functionOf(const char *name, Op op, Roles first, Roles since23 = {}) {
  Function function{name, op, {}};
  for (std::size_t i = 0; i < liboffload::versions.size(); ++i)
    function.rolesByVersion[i] = rolesIn(liboffload::versions[i].api, first, since23);
  return function;
}

} // namespace

std::optional<HandleKind> handleKindOf(Role role) {
  // clang-format off
  switch (role) {
  case Role::Device: case Role::Side: return HandleKind::Device;
  case Role::Context: return HandleKind::Context;
  case Role::Program: return HandleKind::Program;
  case Role::Symbol:  return HandleKind::Symbol;
  case Role::Queue:   return HandleKind::Queue;
  case Role::Event:   return HandleKind::Event;
  case Role::Memory:  return HandleKind::Memory;
  case Role::Devices: case Role::Events: case Role::Made: case Role::Type: case Role::Size:
  case Role::Pointer: case Role::Pointers: case Role::Asked: case Role::Bytes: case Role::Values:
  case Role::Property: case Role::Value: case Role::Answer: case Role::Callback: case Role::Other:
    break;
  }
  // clang-format on
  return std::nullopt;
}

void Function::describe(CallRecord &call) const {
  // `Offload` lists its devices in one call, so no row of its table creates just one.
  const bool isDevice = op == Op::Devices && name == std::string_view(listedDevice);
  call.site.function = name;
  call.effect = isDevice ? Effect::Create : infoOf(op).effect;
  call.kind = isDevice ? HandleKind::Device : infoOf(op).kind;
}

void setResult(CallRecord &call, std::string_view result) {
  call.ok = result == success;
  call.driverStopped = result == uninitialized;
}

const Function *findFunction(std::string_view name) {
  // Never destroyed: programs call liboffload from their last destructors.
  static const auto *const byName = [] {
    using enum Role;
    auto *table = new std::unordered_map<std::string_view, Function>;
#define TENURE_PSEUDO_FUNCTION(name, op, ...)                                                      \
  table->emplace(name, functionOf(name, Op::op, __VA_ARGS__));
#define TENURE_FUNCTION(name, ...) TENURE_PSEUDO_FUNCTION(#name, __VA_ARGS__)
#define TENURE_23_FUNCTION TENURE_FUNCTION
#define TENURE_TRUNK_FUNCTION TENURE_FUNCTION
#include "functions.def" // NOLINT(readability-duplicate-include)
    return table;
  }();
  const auto found = byName->find(name);
  return found == byName->end() ? nullptr : &found->second;
}

std::string_view errorName(std::uint32_t code, Api api) {
  // clang-format off
  static constexpr auto names = std::to_array<std::string_view>({
      success, "OL_ERRC_UNKNOWN", "OL_ERRC_HOST_IO", "OL_ERRC_INVALID_BINARY",
      "OL_ERRC_INVALID_NULL_POINTER", "OL_ERRC_INVALID_ARGUMENT", "OL_ERRC_NOT_FOUND",
      "OL_ERRC_OUT_OF_RESOURCES", "OL_ERRC_INVALID_SIZE", "OL_ERRC_INVALID_ENUMERATION",
      "OL_ERRC_HOST_TOOL_NOT_FOUND", "OL_ERRC_INVALID_VALUE", "OL_ERRC_UNIMPLEMENTED",
      "OL_ERRC_UNSUPPORTED", "OL_ERRC_ASSEMBLE_FAILURE", "OL_ERRC_COMPILE_FAILURE",
      "OL_ERRC_LINK_FAILURE", "OL_ERRC_BACKEND_FAILURE", uninitialized,
      "OL_ERRC_INVALID_NULL_HANDLE", "OL_ERRC_INVALID_PLATFORM", "OL_ERRC_INVALID_DEVICE",
      "OL_ERRC_INVALID_QUEUE", "OL_ERRC_INVALID_EVENT", "OL_ERRC_INVALID_CONTEXT",
      "OL_ERRC_SYMBOL_KIND"});
  // clang-format on
  code = liboffload::onTrunk(api, code, liboffload::trunk::OL_ERRC_INVALID_CONTEXT);
  return names[code < names.size() ? code : OL_ERRC_UNKNOWN];
}

} // namespace tenure::checker
