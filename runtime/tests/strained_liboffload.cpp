// The mock's liboffload, with some functions replaced by ones that behave as a real driver may.
#include "liboffload/api.h"
#include "tenure/offload.h"

#include <atomic>
#include <cstring>
#include <dlfcn.h>
#include <string>
#include <thread>

namespace {

constexpr ol_error_struct_t exhausted{OL_ERRC_OUT_OF_RESOURCES, "strained"};
constexpr ol_error_struct_t unimplemented{OL_ERRC_UNIMPLEMENTED, "no such query"};

constexpr ol_error_struct_t unheardOf{OL_ERRC_INVALID_ENUMERATION, nullptr};

std::atomic<int> queriesUntilFailure = 0;

/// While this names a stand-in for CUDA's driver, the devices do not say that they are the mock's.
std::string cudaDriver;
std::atomic<int> fillLaunches = 0;

bool failsNow() { return --queriesUntilFailure == 0; }

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define TENURE_NEXT(Function) reinterpret_cast<decltype(&Function)>(dlsym(RTLD_NEXT, #Function))

} // namespace

/// Makes the `nth` device query or build from now fail. Returns whether the last such failure has
/// happened.
extern "C" TENURE_API bool failQuery(int nth) { return queriesUntilFailure.exchange(nth) <= 0; }

extern "C" TENURE_API void poseAsReal(const char *driver) { cudaDriver = driver; }
extern "C" TENURE_API int takeFillLaunches() { return fillLaunches.exchange(0); }

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
TENURE_API ol_result_t olInit() {
  if (!cudaDriver.empty())
    dlopen(cudaDriver.c_str(), RTLD_NOW);
  return TENURE_NEXT(olInit)();
}

/// Does what the adapter's fill kernel would (fill_kernel.cpp), which the mock cannot run.
TENURE_API ol_result_t olLaunchKernel(ol_queue_handle_t queue, ol_device_handle_t device,
                                      ol_symbol_handle_t kernel, const void *arguments,
                                      std::size_t size, const ol_kernel_launch_size_args_t *shape) {
  if (cudaDriver.empty())
    return TENURE_NEXT(olLaunchKernel)(queue, device, kernel, arguments, size, shape);
  struct {
    std::byte *to;
    std::size_t size;
    const std::byte *source;
    std::size_t period;
    std::byte pattern[64];
  } fill{};
  std::memcpy(&fill, arguments, sizeof fill);
  ++fillLaunches;
  const ol_result_t result = TENURE_NEXT(olSyncQueue)(queue);
  tenure::repeat({fill.source != nullptr ? fill.source : fill.pattern, fill.period}, fill.to,
                 fill.size);
  return result;
}

TENURE_API ol_result_t olGetDeviceInfo(ol_device_handle_t device, ol_device_info_t what,
                                       std::size_t size, void *value) {
  if (failsNow())
    return &exhausted;
  if (what == OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY)
    return &unimplemented;
  if (what == OL_DEVICE_INFO_NUM_COMPUTE_UNITS && !cudaDriver.empty())
    return &unheardOf;
  if (what != OL_DEVICE_INFO_DOUBLE_FP_CONFIG &&
      (what != OL_DEVICE_INFO_VENDOR || cudaDriver.empty()))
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
  if (failsNow())
    return &exhausted;
  static std::atomic<int> inside = 0;
  const bool alone = inside++ == 0;
  std::this_thread::sleep_for(std::chrono::milliseconds(2));
  --inside;
  return alone ? TENURE_NEXT(olCreateProgram)(device, image, size, program) : &exhausted;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
