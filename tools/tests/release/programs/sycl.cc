// Prints its device's name and three numbers. With an argument it launches no kernel.
#include <CL/sycl.hpp>

class Named;
sycl::ext::oneapi::experimental::device_global<int> offset;
SYCL_EXTERNAL int twice(int x) { return 2 * x; }

int main(int count, char **) {
  sycl::queue queue(sycl::gpu_selector_v, sycl::property::queue::in_order());
  int *data = sycl::malloc_shared<int>(3, queue);
  queue.fill(data, int{queue.get_device().has(sycl::aspect::fp64)}, 3);
  if (count == 1) {
    const int five = 5;
    queue.memcpy(offset, &five).wait();
    queue.single_task<Named>([=] { data[0] = twice(offset); });
    queue.parallel_for(sycl::nd_range<1>(64, 32), sycl::reduction(data + 1, sycl::plus<>()),
                       [](sycl::nd_item<1> item, auto &sum) { sum += item.get_local_id(0); });
  }
  queue.submit([&](sycl::handler &group) { group.host_task([=] { ++data[2]; }); }).wait();
  std::cout << queue.get_device().get_info<sycl::info::device::name>() << ": " << data[0] << ' '
            << data[1] << ' ' << data[2] << '\n';
  sycl::free(data, queue);
}
