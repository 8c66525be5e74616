#pragma once

#include <offload/OffloadAPI.h>

#include <string>

namespace tenure::liboffload {

// clang-format off
#define TENURE_LIBOFFLOAD_FUNCTIONS(X) \
  X(olInit) X(olShutDown) X(olIterateDevices) X(olGetDeviceInfo) \
  X(olGetDeviceInfoSize) X(olGetPlatformInfo) X(olIsValidBinary) X(olCreateProgram) \
  X(olDestroyProgram) X(olGetSymbol) X(olGetSymbolInfo) X(olCreateQueue) \
  X(olDestroyQueue) X(olSyncQueue) X(olGetQueueInfo) X(olCreateEvent) \
  X(olDestroyEvent) X(olSyncEvent) X(olWaitEvents) X(olMemAlloc) \
  X(olMemFree) X(olMemcpy) X(olMemFill) X(olLaunchKernel) X(olLaunchHostFunction)
// clang-format on

/// The functions of LLVM 22's liboffload. The library is never closed: its exit handlers and its
/// drivers' threads outlive any user.
struct Library {
  /// Throws `Unavailable` if the file is missing or has another interface.
  explicit Library(const std::string &path);

  // NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declarator.
#define TENURE_MEMBER(Function) decltype(&::Function) Function;
  TENURE_LIBOFFLOAD_FUNCTIONS(TENURE_MEMBER)
#undef TENURE_MEMBER
};

/// `sm_NN` for the CUDA device `ordinal`, which liboffload 22 does not tell; empty if unknown.
std::string cudaArch(int ordinal);

} // namespace tenure::liboffload
