// A library whose constructor, which runs under the loader's lock, waits for deferred work.
#include <sycl/sycl.hpp>

sycl::ext::oneapi::experimental::device_global<int> addend;

namespace {

int compute() {
  sycl::queue queue{sycl::property::queue::in_order()};
  int *value = sycl::malloc_host<int>(1, queue);
  const auto onHost = [&](auto task) {
    queue.submit([&](sycl::handler &commands) { commands.host_task(task); });
  };
  onHost([=] { *value = 21; });
  queue.copy(value, addend);
  queue.single_task([=] { *value += addend; });
  onHost([=] { ++*value; });
  queue.wait();
  const int result = *value;
  sycl::free(value, queue);
  return result;
}

} // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): that is what is tested.
int resultOfConstructor = compute();
