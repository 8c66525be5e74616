// mock_kernels KERNEL SCALE: the least CPU time of a kernel, and of a plain loop with its result
// (bench/kernels).
#include "kernel_timing.h"

#include <sycl/sycl.hpp>

namespace {

constexpr size_t groupSize = 256, tile = 16;

[[gnu::noinline]] void triad(float *a, const float *b, const float *c, size_t count) {
  for (size_t i = 0; i < count; ++i)
    a[i] = b[i] + (3 * c[i]);
}

[[gnu::noinline]] void product(float *a, const float *b, const float *c, size_t rows) {
  for (size_t row = 0; row < rows; ++row)
    for (size_t column = 0; column < side; ++column) {
      float sum = 0;
      for (size_t k = 0; k < side; ++k)
        sum += b[(row * side) + k] * c[(k * side) + column];
      a[(row * side) + column] = sum;
    }
}

[[gnu::noinline]] void sums(float *a, const float *b, size_t count) {
  for (size_t group = 0; group < count / groupSize; ++group) {
    float sum = 0;
    for (size_t i = 0; i < groupSize; ++i)
      sum += b[(group * groupSize) + i];
    a[group] = sum;
  }
}

void submit(sycl::handler &handler, const Job &job, float *a, const float *b, const float *c) {
  const sycl::nd_range<1> line(job.count, groupSize);
  if (job.kernel == "triad") {
    handler.parallel_for(line, [=](sycl::nd_item<1> item) {
      const size_t i = item.get_global_id(0);
      a[i] = b[i] + (3 * c[i]);
    });
  } else if (job.kernel == "product") {
    const sycl::local_accessor<float, 2> left({tile, tile}, handler), right({tile, tile}, handler);
    handler.parallel_for(sycl::nd_range<2>({job.count / side, side}, {tile, tile}),
                         [=](sycl::nd_item<2> item) {
                           const size_t y = item.get_local_id(0), x = item.get_local_id(1),
                                        row = item.get_global_id(0), column = item.get_global_id(1);
                           float sum = 0;
                           for (size_t k = 0; k < side; k += tile) {
                             left[y][x] = b[(row * side) + k + x];
                             right[y][x] = c[((k + y) * side) + column];
                             sycl::group_barrier(item.get_group());
                             for (size_t i = 0; i < tile; ++i)
                               sum += left[y][i] * right[i][x];
                             sycl::group_barrier(item.get_group());
                           }
                           a[(row * side) + column] = sum;
                         });
  } else if (job.kernel == "tree") {
    const sycl::local_accessor<float> partial(groupSize, handler);
    handler.parallel_for(line, [=](sycl::nd_item<1> item) {
      const size_t own = item.get_local_id(0);
      partial[own] = b[item.get_global_id(0)];
      for (size_t half = groupSize / 2; half != 0; half /= 2) {
        sycl::group_barrier(item.get_group());
        if (own < half)
          partial[own] += partial[own + half];
      }
      sycl::group_barrier(item.get_group());
      if (own == 0)
        a[item.get_group(0)] = partial[0];
    });
  } else {
    handler.parallel_for(line, [=](sycl::nd_item<1> item) {
      const float sum =
          sycl::reduce_over_group(item.get_group(), b[item.get_global_id(0)], sycl::plus<>());
      if (item.get_local_id(0) == 0)
        a[item.get_group(0)] = sum;
    });
  }
}

} // namespace

int main(int count, char **words) {
  const Job job(count, words);
  sycl::queue queue;
  std::array<float *, 3> arrays{};
  for (float *&array : arrays)
    fillWithSmallNumbers(array = sycl::malloc_shared<float>(job.count, queue), job.count);
  float *const a = arrays[0], *const b = arrays[1], *const c = arrays[2];
  const double kernel = leastTime(
      [&] { queue.submit([&](sycl::handler &handler) { submit(handler, job, a, b, c); }).wait(); });
  const double result = checksum(a, job.count);
  const double loop = leastTime([&] {
    if (job.kernel == "triad")
      triad(a, b, c, job.count);
    else if (job.kernel == "product")
      product(a, b, c, job.count / side);
    else
      sums(a, b, job.count);
  });
  std::printf("%g %g %.0f\n", kernel, loop, result);
  const bool agree = result == checksum(a, job.count);
  for (float *array : arrays)
    sycl::free(array, queue);
  return agree ? 0 : 1;
}
