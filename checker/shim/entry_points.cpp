// liboffload's exports, compiled once for each version.
#include "watch.h"

namespace tenure::checker {

const bool onTrunk = TENURE_ON_TRUNK != 0;

// clang-format off
#define TENURE_IN_BOTH(X) \
  X(olInit) X(olShutDown) X(olGetPlatformInfo) X(olGetPlatformInfoSize) X(olIterateDevices) \
  X(olGetDeviceInfo) X(olGetDeviceInfoSize) X(olIsValidBinary) X(olCreateProgram) \
  X(olDestroyProgram) X(olGetSymbol) X(olGetSymbolInfo) X(olGetSymbolInfoSize) \
  X(olCalculateOptimalOccupancy) X(olCreateQueue) X(olDestroyQueue) X(olSyncQueue) \
  X(olGetQueueInfo) X(olGetQueueInfoSize) X(olCreateEvent) X(olDestroyEvent) X(olSyncEvent) \
  X(olWaitEvents) X(olGetEventInfo) X(olGetEventInfoSize) X(olMemAlloc) X(olMemFree) \
  X(olGetMemInfo) X(olGetMemInfoSize) X(olMemRegister) X(olMemUnregister) X(olMemcpy) \
  X(olMemFill) X(olLaunchKernel) X(olLaunchHostFunction)

#if TENURE_ON_TRUNK
#define TENURE_FUNCTIONS(X) TENURE_IN_BOTH(X) \
  X(olCreateContext) X(olDestroyContext) X(olGetContextInfo) X(olGetContextInfoSize) \
  X(olMemAllocHost) X(olMemAllocAligned) X(olMemAllocAlignedHost) X(olMemPrefetch) \
  X(olQueryQueue) X(olGetEventElapsedTime) X(olIterateSymbols) \
  X(olGetKernelMaxCooperativeGroupCount) X(olPlatformRegisterRPCCallback) \
  X(olIteratePlatforms) X(olIterateCompatibleDevices) X(olMemIsAccessible)
#else
#define TENURE_FUNCTIONS(X) TENURE_IN_BOTH(X)
#endif
// clang-format on

namespace {

struct Route {
  const Function *function;
  Entry entry;
};

#define TENURE_ROUTE(Name) Route Name##Route;
TENURE_FUNCTIONS(TENURE_ROUTE)

/// The library behind is loaded when the program would have loaded it, so it also ends then.
[[gnu::constructor]] void load() {
#define TENURE_FIND(Name) Name##Route = {findFunction(#Name), watch().entry(#Name)};
  TENURE_FUNCTIONS(TENURE_FIND)
}

} // namespace

#define TENURE_INTERCEPT(Name)                                                                     \
  TENURE_OL_EXPORT(Name, (Address a, Address b, Address c, Address d, Address e, Address f,        \
                          Address g, Address h)) {                                                 \
    return intercept(*Name##Route.function, Name##Route.entry, {a, b, c, d, e, f, g, h},           \
                     {__builtin_frame_address(0), __builtin_return_address(0)});                   \
  }
TENURE_FUNCTIONS(TENURE_INTERCEPT)

} // namespace tenure::checker
