// The mock's liboffload, with some functions replaced by ones that behave as a real driver may.
#include "liboffload/api.h"

#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <thread>

namespace {

constexpr ol_error_struct_t exhausted{OL_ERRC_OUT_OF_RESOURCES, "strained"};
constexpr ol_error_struct_t unimplemented{OL_ERRC_UNIMPLEMENTED, "no such query"};

std::atomic<int> queriesUntilFailure = 0;

bool failsNow() { return --queriesUntilFailure == 0; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define TENURE_NEXT(Function) reinterpret_cast<decltype(&Function)>(dlsym(RTLD_NEXT, #Function))

} // namespace

/// Makes the `nth` device query from now fail. Returns whether the last such failure has happened.
extern "C" TENURE_API bool failQuery(int nth) { return queriesUntilFailure.exchange(nth) <= 0; }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TENURE_API ol_result_t olGetDeviceInfo(ol_device_handle_t device, ol_device_info_t what,
                                       std::size_t size, void *value) {
  if (failsNow())
    return &exhausted;
  if (what == OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY)
    return &unimplemented;
  if (what != OL_DEVICE_INFO_DOUBLE_FP_CONFIG)
    return TENURE_NEXT(olGetDeviceInfo)(device, what, size, value);
  std::memset(value, 0, size);
  return OL_SUCCESS;
}

TENURE_API ol_result_t olGetDeviceInfoSize(ol_device_handle_t device, ol_device_info_t what,
                                           std::size_t *size) {
  return failsNow() ? &exhausted : TENURE_NEXT(olGetDeviceInfoSize)(device, what, size);
}

TENURE_API ol_result_t olGetPlatformInfo(ol_platform_handle_t platform, ol_platform_info_t what,
                                         std::size_t size, void *value) {
  return failsNow() ? &exhausted : TENURE_NEXT(olGetPlatformInfo)(platform, what, size, value);
}

/// As for a kernel with many registers.
TENURE_API ol_result_t olCalculateOptimalOccupancy(ol_device_handle_t /*device*/,
                                                   ol_symbol_handle_t /*kernel*/,
                                                   std::size_t /*localMemory*/, std::size_t *size) {
  *size = 384;
  return failsNow() ? &exhausted : OL_SUCCESS;
}

/// Fails if another thread is in it. It lingers, to give one the chance.
TENURE_API ol_result_t olCreateProgram(ol_device_handle_t device, const void *image,
                                       std::size_t size, ol_program_handle_t *program) {
  static std::atomic<int> inside = 0;
  const bool alone = inside++ == 0;
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  --inside;
  return alone ? TENURE_NEXT(olCreateProgram)(device, image, size, program) : &exhausted;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
