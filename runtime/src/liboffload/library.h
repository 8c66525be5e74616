#pragma once

#include "liboffload/api.h"

#include <optional>
#include <string>

namespace tenure::liboffload {

// clang-format off
#define TENURE_LIBOFFLOAD_FUNCTIONS(X) \
  X(olInit) X(olShutDown) X(olIterateDevices) X(olGetDeviceInfo) \
  X(olGetDeviceInfoSize) X(olGetPlatformInfo) X(olIsValidBinary) X(olCreateProgram) \
  X(olDestroyProgram) X(olGetSymbol) X(olGetSymbolInfo) X(olCreateQueue) \
  X(olDestroyQueue) X(olSyncQueue) X(olGetQueueInfo) X(olCreateEvent) \
  X(olDestroyEvent) X(olSyncEvent) X(olWaitEvents) X(olMemAlloc) \
  X(olMemFree) X(olMemcpy) X(olMemFill) X(olLaunchKernel) X(olLaunchHostFunction) \
  X(olCalculateOptimalOccupancy) X(olGetEventInfo)

#define TENURE_TRUNK_FUNCTIONS(X) \
  X(olInit) X(olCreateContext) X(olDestroyContext) X(olCreateQueue) X(olCreateProgram) \
  X(olCreateEvent) X(olMemAlloc) X(olMemAllocHost) X(olMemFree) X(olQueryQueue) X(olLaunchKernel)
// clang-format on

/// The functions of liboffload. The library is never closed: its exit handlers and its
/// drivers' threads outlive any user.
struct Library {
  /// Throws `Unavailable` if the file is missing or is no liboffload.
  explicit Library(const std::string &path);

  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define TENURE_MEMBER(Function) decltype(&::Function) Function;
  TENURE_LIBOFFLOAD_FUNCTIONS(TENURE_MEMBER)
#undef TENURE_MEMBER

  struct Trunk {
    // NOLINTNEXTLINE(bugprone-macro-parentheses)
#define TENURE_MEMBER(Function) trunk::Function *Function;
    TENURE_TRUNK_FUNCTIONS(TENURE_MEMBER)
#undef TENURE_MEMBER
  };
  /// If the library is trunk's, these take the place of the members of the same names.
  std::optional<Trunk> trunk;
};

Status translate(ol_result_t result);

/// `sm_NN` for the CUDA device `ordinal`, which liboffload 22 does not tell; empty if unknown.
std::string cudaArch(int ordinal);

} // namespace tenure::liboffload
