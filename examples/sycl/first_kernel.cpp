// tenure-c++ first_kernel.cpp -o first_kernel && ./first_kernel
#include <sycl/sycl.hpp>

#include <iostream>

int main() {
  constexpr std::size_t count = 1000;
  sycl::queue queue;
  auto *squares = sycl::malloc_shared<std::size_t>(count, queue);
  if (squares == nullptr) {
    std::cerr << "no memory on the device\n";
    return 1;
  }

  queue.parallel_for(count, [=](std::size_t i) { squares[i] = i * i; }).wait();

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < count; ++i)
    wrong += squares[i] != i * i ? 1 : 0;
  sycl::free(squares, queue);
  std::cout << count - wrong << " of " << count << " squares are right on "
            << queue.get_device().get_info<sycl::info::device::name>() << '\n';
  return wrong == 0 ? 0 : 1;
}
