#include "liboffload/cuda_driver.h"

#include "base/text.h"

#include <dlfcn.h>

namespace tenure::liboffload {
namespace {

/// Holds the driver, if it is loaded.
class CudaDriver {
public:
  CudaDriver() = default;
  CudaDriver(const CudaDriver &) = delete;
  CudaDriver &operator=(const CudaDriver &) = delete;
  ~CudaDriver() {
    if (loaded())
      dlclose(library_);
  }

  bool loaded() const { return library_ != nullptr; }

  /// Returns whether the driver has the function, and the call succeeded.
  template <class... Parameters> bool call(const char *name, Parameters... arguments) const {
    void *function = loaded() ? dlsym(library_, name) : nullptr;
    return function != nullptr &&
           reinterpret_cast<int (*)(Parameters...)>(function)(arguments...) == 0;
  }

private:
  void *library_ = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
};

} // namespace

std::string cudaArch(int ordinal) {
  constexpr int computeCapabilityMajor = 75, computeCapabilityMinor = 76;
  const CudaDriver cuda;
  int device = 0, major = 0, minor = 0;
  const bool known = cuda.call("cuDeviceGet", &device, ordinal) &&
                     cuda.call("cuDeviceGetAttribute", &major, computeCapabilityMajor, device) &&
                     cuda.call("cuDeviceGetAttribute", &minor, computeCapabilityMinor, device);
  return known ? concat("sm_", major, minor) : "";
}

bool cudaIsLoaded() { return CudaDriver().loaded(); }

void restoreCudaWaits(int ordinal) {
  constexpr unsigned schedulingFlags = 7;
  const CudaDriver cuda;
  int device = 0, active = 0;
  unsigned flags = 0;
  if (cuda.call("cuDeviceGet", &device, ordinal) &&
      cuda.call("cuDevicePrimaryCtxGetState", device, &flags, &active))
    cuda.call("cuDevicePrimaryCtxSetFlags_v2", device, flags & ~schedulingFlags);
}

} // namespace tenure::liboffload
