// The sum and the largest of a million numbers, in one kernel.
#include <sycl/sycl.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
  std::vector<long> numbers(1'000'003);
  for (std::size_t i = 0; i < numbers.size(); ++i)
    numbers[i] = static_cast<long>(i * 7919 % 10007);

  sycl::queue queue(sycl::property::queue::in_order{});
  long *input = sycl::malloc_device<long>(numbers.size(), queue);
  long *results = sycl::malloc_shared<long>(2, queue);
  if (input == nullptr || results == nullptr) {
    std::cerr << "no memory on the device\n";
    return 1;
  }
  const sycl::property::reduction::initialize_to_identity fresh;

  queue.copy(numbers.data(), input, numbers.size());
  queue.parallel_for(numbers.size(), sycl::reduction(results, sycl::plus<>(), fresh),
                     sycl::reduction(results + 1, sycl::maximum<>(), fresh),
                     [=](sycl::id<1> i, auto &sum, auto &largest) {
                       sum += input[i];
                       largest.combine(input[i]);
                     });
  queue.wait();

  std::cout << "sum " << results[0] << ", largest " << results[1] << '\n';
  const bool right = results[0] == std::accumulate(numbers.begin(), numbers.end(), 0L) &&
                     results[1] == *std::max_element(numbers.begin(), numbers.end());
  sycl::free(input, queue);
  sycl::free(results, queue);
  return right ? 0 : 1;
}
