// What the SYCL and the OpenCL side of bench/kernels share.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <numeric>
#include <string>

/// Of the matrix product's second factor, which is square.
inline constexpr std::size_t side = 256;

/// From the command line: `triad`, `product`, `tree` or `reduce`, and a factor for the size.
struct Job {
  Job(int words, char **word) : kernel(words == 3 ? word[1] : "") {
    if (kernel.empty())
      std::exit(2);
    const std::size_t unit = kernel == "product" ? side * side : std::size_t{1} << 20;
    count = unit * std::strtoul(word[2], nullptr, 10);
  }

  std::string kernel;
  /// How many work-items there are, and how many numbers each array has.
  std::size_t count;
};

/// Their sums are exact in any order.
inline void fillWithSmallNumbers(float *values, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i)
    values[i] = static_cast<float>(i % 7);
}

inline double checksum(const float *values, std::size_t count) {
  return std::accumulate(values, values + count, 0.0);
}

/// In seconds of the CPU time of all threads. It repeats the work for a second, up to 15 times.
template <class Work> double leastTime(const Work &work) {
  const auto now = [] { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; };
  const double start = now();
  double least = 1e9;
  for (int run = 0; run < 15 && now() - start < (run < 2 ? 10 : 1); ++run) {
    const double before = now();
    work();
    least = std::min(least, now() - before);
  }
  return least;
}
