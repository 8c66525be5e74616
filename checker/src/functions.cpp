#include "functions.h"

#include "liboffload/api.h"

namespace tenure::checker {
namespace {

std::vector<Function> listFunctions() {
  using enum Act;
  using enum Role;
  using Kind = HandleKind;
  constexpr Kind none = Kind::Device;
  // clang-format off
  return {
      {"olInit", Start, none, {}, {Other}},
      {"olShutDown", Stop, none, {}},
      {"olIteratePlatforms", Look, none, {Other, Other}},
      {"olGetPlatformInfo", Look, none, {Other, Other, Other, Other}},
      {"olGetPlatformInfoSize", Look, none, {Other, Other, Other}},
      {"olPlatformRegisterRPCCallback", Look, none, {Other, Other}},
      {"olIterateDevices", Look, Kind::Device, {Callback, Other}},
      {"olIterateCompatibleDevices", Look, Kind::Device, {Other, Other, Callback, Other}},
      {listedDevice, Make, Kind::Device, {}},
      {"olGetDeviceInfo", Look, none, {Device, Other, Other, Other}},
      {"olGetDeviceInfoSize", Look, none, {Device, Other, Other}},

      {"olCreateContext", Make, Kind::Context, {Other, Devices, Made}},
      {"olDestroyContext", Destroy, Kind::Context, {Context}},
      {"olGetContextInfo", Look, none, {Context, Property, Other, Value}},
      {"olGetContextInfoSize", Look, none, {Context, Other, Other}},

      {"olIsValidBinary", Look, none, {Device, Other, Other, Other}},
      {"olCreateProgram", Make, Kind::Program, {Device, Other, Other, Made}, {Context, Device, Other, Other, Made}},
      {"olDestroyProgram", Destroy, Kind::Program, {Program}},
      {"olGetSymbol", Make, Kind::Symbol, {Program, Other, Other, Made}},
      {"olIterateSymbols", Look, Kind::Symbol, {Program, Other, Callback, Other}},
      {listedSymbol, Make, Kind::Symbol, {}},
      {"olGetSymbolInfo", Look, none, {Symbol, Property, Other, Value}},
      {globalAddress, Expose, none, {Symbol, Other, Other, Made}},
      {"olGetSymbolInfoSize", Look, none, {Symbol, Other, Other}},
      {"olCalculateOptimalOccupancy", Look, none, {Device, Symbol, Other, Other}},
      {"olGetKernelMaxCooperativeGroupCount", Look, none, {Device, Symbol, Other, Other}},

      {"olCreateQueue", Make, Kind::Queue, {Device, Made}, {Context, Device, Made}},
      {"olDestroyQueue", Destroy, Kind::Queue, {Queue}},
      {"olSyncQueue", Wait, none, {Queue}},
      {"olQueryQueue", Poll, none, {Queue, Answer}},
      {"olGetQueueInfo", Look, none, {Queue, Property, Other, Value}},
      {queuePoll, Poll, none, {Queue, Other, Other, Answer}},
      {"olGetQueueInfoSize", Look, none, {Queue, Other, Other}},

      {"olCreateEvent", Make, Kind::Event, {Queue, Made}, {Queue, Other, Made}},
      {"olDestroyEvent", Destroy, Kind::Event, {Event}},
      {"olSyncEvent", Wait, none, {Event}},
      {"olWaitEvents", Enqueue, none, {Queue, Events, Other}},
      {"olGetEventInfo", Look, none, {Event, Property, Other, Value}},
      {eventPoll, Poll, none, {Event, Other, Other, Answer}},
      {"olGetEventInfoSize", Look, none, {Event, Other, Other}},
      {"olGetEventElapsedTime", Look, none, {Event, Event, Other}},

      {"olMemAlloc", Make, Kind::Memory, {Device, Type, Size, Made}, {Context, Device, Type, Size, Made}},
      {"olMemAllocHost", Make, Kind::Memory, {Context, Device, Size, Made}},
      {"olMemAllocAligned", Make, Kind::Memory, {Context, Device, Type, Size, Other, Made}},
      {"olMemAllocAlignedHost", Make, Kind::Memory, {Context, Device, Size, Other, Made}},
      {"olMemFree", Destroy, Kind::Memory, {Memory}, {Context, Memory}},
      {"olGetMemInfo", Look, none, {Asked, Property, Other, Value}, {Context, Asked, Property, Other, Value}},
      {"olGetMemInfoSize", Look, none, {Asked, Other, Other}, {Context, Asked, Other, Other}},
      {"olMemIsAccessible", Look, none, {Context, Device, Asked, Other, Other}},
      {"olMemRegister", Look, none, {Device, Other, Other, Other, Other}},
      {"olMemUnregister", Look, none, {Device, Other}, {Device, Other, Other}},

      {"olMemcpy", Enqueue, none, {Queue, Pointer, Side, Pointer, Side, Other}},
      {"olMemFill", Enqueue, none, {Queue, Pointer, Other, Other, Other}},
      {"olMemPrefetch", Enqueue, none, {Queue, Other, Pointers, Other, Other}},
      {"olLaunchKernel", Enqueue, none, {Queue, Device, Symbol, Bytes, Other, Other},
                                        {Queue, Device, Symbol, Other, Other, Other, Values, Other}},
      {"olLaunchHostFunction", Enqueue, none, {Queue, Other, Other}},
  };
  // clang-format on
}

} // namespace

void Function::describe(Deed &deed) const {
  deed.site.function = name;
  deed.act = act;
  deed.kind = kind;
}

const Function *findFunction(std::string_view name) {
  // Never destroyed: programs call liboffload from their last destructors.
  static const auto *const byName = [] {
    auto *table = new std::unordered_map<std::string_view, Function>;
    for (const Function &function : listFunctions())
      table->emplace(function.name, function);
    return table;
  }();
  const auto found = byName->find(name);
  return found == byName->end() ? nullptr : &found->second;
}

std::string_view errorName(std::uint32_t code, bool onTrunk) {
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
  if (!onTrunk && code >= liboffload::trunk::invalidContext)
    ++code;
  return names[code < names.size() ? code : OL_ERRC_UNKNOWN];
}

} // namespace tenure::checker
