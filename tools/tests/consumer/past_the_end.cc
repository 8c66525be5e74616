#include <sycl/sycl.hpp>

int main() {
  sycl::queue queue;
  int *value = sycl::malloc_device<int>(1, queue);
  queue.single_task([=] { value[1] = 1; }).wait();
  sycl::free(value, queue);
}
