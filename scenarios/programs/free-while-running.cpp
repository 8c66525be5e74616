// Memory is freed under a kernel that reads it. That is the caller's fault, which `tenure run` must
// find. With any argument the program waits first, and is right.
// Report: kokkos/kokkos#4086
#include <sycl/sycl.hpp>

int main(int argc, char ** /*argv*/) {
  sycl::queue queue;
  int *from = sycl::malloc_device<int>(1, queue);
  int *to = sycl::malloc_shared<int>(1, queue);
  queue.fill(from, 7, 1).wait();
  queue.single_task([=] { *to = *from; });
  if (argc > 1)
    queue.wait();
  sycl::free(from, queue);
  queue.wait();
  const int copied = *to;
  sycl::free(to, queue);
  return copied == 7 ? 0 : 1;
}
