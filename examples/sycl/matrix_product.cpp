// A matrix product in tiles. A work-group copies a tile of each factor into local memory, so that
// it reads each number from global memory once instead of sixteen times.
#include <sycl/sycl.hpp>

#include <iostream>
#include <vector>

namespace {

constexpr std::size_t size = 128;
constexpr std::size_t tile = 16;

void multiply(sycl::queue &queue, const float *a, const float *b, float *product) {
  queue.submit([&](sycl::handler &commands) {
    const sycl::local_accessor<float, 2> ofA({tile, tile}, commands);
    const sycl::local_accessor<float, 2> ofB({tile, tile}, commands);
    commands.parallel_for(sycl::nd_range<2>({size, size}, {tile, tile}),
                          [=](sycl::nd_item<2> item) {
                            const std::size_t row = item.get_global_id(0);
                            const std::size_t column = item.get_global_id(1);
                            const std::size_t y = item.get_local_id(0);
                            const std::size_t x = item.get_local_id(1);
                            float sum = 0;
                            for (std::size_t start = 0; start < size; start += tile) {
                              ofA[y][x] = a[(row * size) + start + x];
                              ofB[y][x] = b[((start + y) * size) + column];
                              sycl::group_barrier(item.get_group());
                              for (std::size_t k = 0; k < tile; ++k)
                                sum += ofA[y][k] * ofB[k][x];
                              sycl::group_barrier(item.get_group());
                            }
                            product[(row * size) + column] = sum;
                          });
  });
}

} // namespace

int main() {
  sycl::queue queue;
  using Allocator = sycl::usm_allocator<float, sycl::usm::alloc::shared>;
  std::vector<float, Allocator> a(size * size, Allocator(queue));
  auto b = a;
  auto product = a;
  for (std::size_t i = 0; i < a.size(); ++i) { // Small whole numbers, so that the sums are exact.
    a[i] = static_cast<float>(i % 7);
    b[i] = static_cast<float>(i % 11);
  }

  multiply(queue, a.data(), b.data(), product.data());
  queue.wait();

  std::size_t wrong = 0;
  for (std::size_t i = 0; i < product.size(); ++i) {
    float sum = 0;
    for (std::size_t k = 0; k < size; ++k)
      sum += a[(i / size * size) + k] * b[(k * size) + (i % size)];
    wrong += product[i] != sum ? 1 : 0;
  }
  std::cout << wrong << " of " << product.size() << " entries are wrong\n";
  return wrong == 0 ? 0 : 1;
}
