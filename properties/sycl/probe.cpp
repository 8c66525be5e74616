// Links only if the runtime has the parts of SYCL that are turned on. It is never run.
#include "parts.h"

int main() {
  using namespace tenure_interpreter;
  const std::vector<sycl::device> devices = sycl::device::get_devices(sycl::info::device_type::gpu);
  [[maybe_unused]] sycl::queue queue = makeQueue(makeContext(devices), devices.front());
#ifdef TENURE_HAS_FILLS
  fill(queue, nullptr, 0, {});
#endif
#ifdef TENURE_HAS_COPIES
  copy(queue, nullptr, nullptr, {});
#endif
#ifdef TENURE_HAS_POLLS
  return isComplete(sycl::event()) ? 0 : 1;
#endif
}
