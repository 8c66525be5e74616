#include <sycl/sycl.hpp>

namespace {
sycl::ext::oneapi::experimental::device_global<int> counter;
} // namespace

extern "C" void leakGlobal(sycl::queue &queue, int **holder) {
  queue.single_task([=] { *holder = &counter.get(); }).wait();
}
