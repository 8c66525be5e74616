#pragma once

#include "liboffload/api.h"

#include <optional>
#include <string>

namespace tenure::liboffload {

// clang-format off
#define TENURE_LLVM22_FUNCTIONS(X) \
  X(olInit) X(olShutDown) X(olIterateDevices) X(olGetDeviceInfo) \
  X(olGetDeviceInfoSize) X(olGetPlatformInfo) X(olIsValidBinary) X(olCreateProgram) \
  X(olDestroyProgram) X(olGetSymbol) X(olGetSymbolInfo) X(olCreateQueue) \
  X(olDestroyQueue) X(olSyncQueue) X(olGetQueueInfo) X(olCreateEvent) \
  X(olDestroyEvent) X(olSyncEvent) X(olWaitEvents) X(olMemAlloc) \
  X(olMemFree) X(olMemcpy) X(olMemFill) X(olLaunchKernel) X(olLaunchHostFunction) \
  X(olCalculateOptimalOccupancy) X(olGetEventInfo)

#define TENURE_LLVM23_FUNCTIONS(X) X(olInit) X(olCreateEvent) X(olQueryQueue) X(olLaunchKernel)

#define TENURE_TRUNK_FUNCTIONS(X) \
  X(olCreateContext) X(olDestroyContext) X(olCreateQueue) X(olCreateProgram) \
  X(olMemAlloc) X(olMemAllocHost) X(olMemFree)
// clang-format on

/// The functions of liboffload. The library is never closed: its exit handlers and its
/// drivers' threads outlive any user.
struct Library {
  /// Without a path it takes the oldest version that the system has. Throws `Unavailable` if the
  /// file is missing or is no liboffload, and `Unsupported` if its version is not known.
  explicit Library(const std::string &path);

  Api api;

  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators.
#define TENURE_MEMBER(Function) decltype(&::Function) Function;
  TENURE_LLVM22_FUNCTIONS(TENURE_MEMBER)
#undef TENURE_MEMBER

  struct Since23 {
#define TENURE_MEMBER(Function) llvm23::Function *Function;
    TENURE_LLVM23_FUNCTIONS(TENURE_MEMBER)
#undef TENURE_MEMBER
  };

  struct Trunk {
#define TENURE_MEMBER(Function) trunk::Function *Function;
    TENURE_TRUNK_FUNCTIONS(TENURE_MEMBER)
#undef TENURE_MEMBER
  };
  // NOLINTEND(bugprone-macro-parentheses)

  /// Where the library has these, they take the place of the members of the same names.
  std::optional<Since23> since23;
  std::optional<Trunk> trunk;
};

Status translate(ol_result_t result);

} // namespace tenure::liboffload
