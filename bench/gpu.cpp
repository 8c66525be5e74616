// tenure-bench-gpu CUBIN
//
// SYCL against bare liboffload 22 on an NVIDIA GPU: the cost of a submit, and the speed of kernels
// against their twins in CUBIN, which nvcc built from kernels.cu. The two sides take turns, and
// each figure is the ratio of their medians.
#include "compare.h"

#include <offload/OffloadAPI.h>
#include <sycl/sycl.hpp>

#include <fstream>
#include <sstream>
#include <thread>

class Empty;

namespace {

constexpr sycl::backend offload = sycl::backend::ext_tenure_offload;
constexpr unsigned tile = 16;
using tenure::bench::compare;
using tenure::bench::Work;

void check(ol_result_t result) {
  if (result != OL_SUCCESS)
    throw std::runtime_error(result->Details);
}

struct Bare {
  explicit Bare(const sycl::device &target)
      : device(static_cast<ol_device_handle_t>(sycl::get_native<offload>(target))) {
    check(olCreateQueue(device, &queue));
  }
  Bare(const Bare &) = delete;
  ~Bare() { olDestroyQueue(queue); }

  template <class Arguments>
  void launch(ol_symbol_handle_t kernel, const Arguments &arguments, ol_dimensions_t groups,
              ol_dimensions_t size) const {
    const ol_kernel_launch_size_args_t shape{3, groups, size, 0};
    check(olLaunchKernel(queue, device, kernel, &arguments, sizeof arguments, &shape));
  }

  ol_device_handle_t device;
  ol_queue_handle_t queue = nullptr;
};

void submits(const char *what, int threads, bool waitsForEach) {
  const int count = waitsForEach ? 500 : 4000;
  std::vector<sycl::queue> ours(threads);
  std::vector<std::unique_ptr<Bare>> theirs;
  theirs.reserve(ours.size());
  for (const sycl::queue &queue : ours)
    theirs.push_back(std::make_unique<Bare>(queue.get_device()));
  const sycl::kernel empty =
      sycl::get_kernel_bundle<Empty, sycl::bundle_state::executable>(ours[0].get_context())
          .get_kernel<Empty>();
  auto *const symbol = static_cast<ol_symbol_handle_t>(sycl::get_native<offload>(empty).symbol);
  const auto onEach = [&](auto work) {
    return [=] {
      std::vector<std::thread> running;
      running.reserve(threads);
      for (int thread = 0; thread < threads; ++thread)
        running.emplace_back(work, thread);
      for (std::thread &thread : running)
        thread.join();
    };
  };
  compare(what, count, onEach([&](int thread) {
            for (int i = 0; i < count; ++i)
              if (const sycl::event done = ours[thread].single_task<Empty>([] {}); waitsForEach)
                done.wait();
            ours[thread].wait();
          }),
          onEach([&](int thread) {
            for (int i = 0; i < count; ++i) {
              theirs[thread]->launch(symbol, std::array<void *, 2>{}, {1, 1, 1}, {1, 1, 1});
              if (waitsForEach)
                check(olSyncQueue(theirs[thread]->queue));
            }
            check(olSyncQueue(theirs[thread]->queue));
          }));
}

/// Here the second time is that of SYCL on unified shared memory, and not of liboffload.
void submitsWithAccessors() {
  constexpr int count = 4000;
  sycl::queue queue;
  std::array<std::array<int, 1>, 3> host{};
  std::array<sycl::buffer<int>, 3> buffers{host[0], host[1], host[2]};
  int *const memory = sycl::malloc_device<int>(3, queue);
  const auto repeat = [&](auto commands) {
    return [&, commands] {
      for (int i = 0; i < count; ++i)
        queue.submit(commands);
      queue.wait();
    };
  };
  compare("submit with three accessors, against pointers", count,
          repeat([&](sycl::handler &commands) {
            const sycl::accessor a(buffers[0], commands, sycl::read_only);
            const sycl::accessor b(buffers[1], commands, sycl::read_only);
            const sycl::accessor sum(buffers[2], commands);
            commands.single_task([=] { sum[0] += a[0] + b[0]; });
          }),
          repeat([=](sycl::handler &commands) {
            commands.single_task([=] { memory[2] += memory[0] + memory[1]; });
          }));
  sycl::free(memory, queue);
}

void product(sycl::queue &queue, float *out, const float *a, const float *b, size_t size) {
  queue.submit([&](sycl::handler &commands) {
    const sycl::local_accessor<float[tile]> ofA(tile, commands);
    const sycl::local_accessor<float[tile]> ofB(tile, commands);
    commands.parallel_for(sycl::nd_range<2>({size, size}, {tile, tile}),
                          [=](sycl::nd_item<2> item) {
                            const size_t y = item.get_local_id(0);
                            const size_t x = item.get_local_id(1);
                            const size_t row = item.get_global_id(0);
                            const size_t column = item.get_global_id(1);
                            float sum = 0;
                            for (size_t start = 0; start < size; start += tile) {
                              ofA[y][x] = a[(row * size) + start + x];
                              ofB[y][x] = b[((start + y) * size) + column];
                              sycl::group_barrier(item.get_group());
                              for (size_t k = 0; k < tile; ++k)
                                sum += ofA[y][k] * ofB[k][x];
                              sycl::group_barrier(item.get_group());
                            }
                            out[(row * size) + column] = sum;
                          });
  });
}

void kernels(const std::string &cubin) {
  constexpr size_t count = size_t{1} << 28;
  constexpr unsigned size = 4096;
  sycl::queue queue;
  const Bare bare(queue.get_device());
  ol_program_handle_t program = nullptr;
  check(olCreateProgram(bare.device, cubin.data(), cubin.size(), &program));
  auto *const all = sycl::malloc_device<float>(3 * count, queue);
  float *const a = all + count;
  float *const b = a + count;
  queue.fill(all, 1.0F, 3 * count).wait();

  const auto against = [&](const char *name, const Work &ours, size_t extent,
                           ol_dimensions_t groups, ol_dimensions_t each, float expected) {
    ol_symbol_handle_t twin = nullptr;
    check(olGetSymbol(program, name, OL_SYMBOL_KIND_KERNEL, &twin));
    const struct {
      float *out, *a, *b;
      size_t extent;
    } arguments{all, a, b, extent};
    float got = 0;
    ours();
    queue.copy(all + 12345, &got, 1).wait();
    if (got != expected)
      throw std::runtime_error(std::string(name) + " gives a wrong result");
    compare(
        name, 4,
        [&] {
          for (int i = 0; i < 4; ++i)
            ours();
          queue.wait();
        },
        [&] {
          for (int i = 0; i < 4; ++i)
            bare.launch(twin, arguments, groups, each);
          check(olSyncQueue(bare.queue));
        });
  };
  against(
      "triad", [&] { queue.parallel_for(count, [=](size_t i) { all[i] = a[i] + (3 * b[i]); }); },
      count, {count / 256, 1, 1}, {256, 1, 1}, 4);
  against(
      "product", [&] { product(queue, all, a, b, size); }, size, {size / tile, size / tile, 1},
      {tile, tile, 1}, size);
  sycl::free(all, queue);
  check(olDestroyProgram(program));
}

} // namespace

int main(int count, char **arguments) {
  if (count != 2) {
    std::cerr << "usage: tenure-bench-gpu CUBIN\n";
    return 2;
  }
  submits("submit on 1 thread", 1, false);
  submits("submit on 8 threads", 8, false);
  submits("a launch and its wait", 1, true);
  submitsWithAccessors();
  std::ostringstream cubin;
  cubin << std::ifstream(arguments[1], std::ios::binary).rdbuf();
  kernels(cubin.str());
}
