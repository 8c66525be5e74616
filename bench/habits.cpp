// tenure-bench-habits LIBRARY
//
// The calls that programs make in loops, against their twins in LIBRARY, which nvcc built from
// habits.cu. Both use the device's primary context, and so the same memory.
#include "compare.h"

#include <sycl/sycl.hpp>

#include <dlfcn.h>

namespace {

using namespace tenure::bench;
using std::to_string;

constexpr size_t gibibyte = size_t{1} << 30;
void *twins = nullptr;

/// A function of the library's, with its arguments.
Work twin(const std::string &name, void *to = nullptr, const void *from = nullptr,
          size_t count = 0) {
  auto *function = reinterpret_cast<void (*)(void *, const void *, size_t)>(
      dlsym(twins, ("twin_" + name).c_str()));
  if (function == nullptr)
    throw std::runtime_error("the library has no twin of " + name);
  return [=] { function(to, from, count); };
}

sycl::event spin(sycl::queue &queue, float *out, int turns) {
  return queue.single_task([=] {
    float x = *out;
    for (int i = 0; i < turns; ++i)
      x = (x * 0.999F) + 1.0F;
    *out = x;
  });
}

struct Habits {
  /// The queue comes first, so that tenure starts the driver, as in a program with no CUDA.
  Habits() { twin("start")(); }
  Habits(const Habits &) = delete;
  ~Habits() {
    sycl::free(memory, queue);
    sycl::free(cells, queue);
  }

  /// Each side queues its work `count` times, and then waits.
  void queued(const std::string &what, int count, const Work &ours, const Work &theirs) {
    const auto repeated = [count](const Work &work, const Work &wait) {
      return [=] {
        for (int i = 0; i < count; ++i)
          work();
        wait();
      };
    };
    compare(what, count, repeated(ours, [&] { queue.wait(); }), repeated(theirs, twin("wait")));
  }

  void launches() {
    constexpr int turns = 1'000'000;
    const Work brief = twin("spin", cells, nullptr, 1), wait = twin("wait");
    const Work ours = [&] { spin(queue, cells, 1).wait(); }, theirs = [&] { brief(), wait(); };
    compareTimes(
        "the first launch", [&] { return microsecondsOf(ours); },
        [&] { return microsecondsOf(theirs); }, 1);
    compare("a launch and its wait", 1, ours, theirs);
    queued("a launch", 1000, [&] { spin(queue, cells, 1); }, brief);
    queued(
        "a launch and a host task", 20,
        [&] {
          spin(queue, cells, 1);
          queue.submit([](sycl::handler &group) { group.host_task([] {}); });
        },
        [&, task = twin("host_task")] { brief(), task(); });

    sycl::queue concurrent{sycl::ext::tenure::property::queue::concurrent{}};
    compare(
        "four independent kernels", 1,
        [&] {
          for (size_t each = 0; each < 4; ++each)
            spin(concurrent, cells + (64 * each), turns);
          concurrent.wait();
        },
        [four = twin("spin_on_four", cells, nullptr, turns),
         waitForFour = twin("wait", nullptr, nullptr, 3)] { four(), waitForFour(); });
    compareTimes(
        "a wait for a short kernel ahead of a long one",
        [&] {
          const sycl::event first = spin(concurrent, cells, 1);
          spin(concurrent, cells + 64, turns);
          const double time = microsecondsOf([&] { first.wait(); });
          return concurrent.wait(), time;
        },
        [&] {
          brief(), twin("record")(), twin("spin", cells, nullptr, turns)();
          const double time = microsecondsOf(twin("wait_for_event"));
          return wait(), time;
        });
  }

  template <size_t Size> void fill(size_t bytes = gibibyte) {
    std::array<unsigned char, Size> pattern{};
    for (size_t i = 0; i < Size; ++i)
      pattern[i] = static_cast<unsigned char>(i + 1);
    queued(
        "fill of " + to_string(bytes) + " bytes with " + to_string(Size),
        bytes < gibibyte ? 100 : 1, [&] { queue.fill(memory, pattern, bytes / Size); },
        twin("fill", memory, nullptr, bytes));
  }

  template <class T, class Operation> void reduction(const std::string &name, T expected) {
    constexpr size_t count = gibibyte / sizeof(T);
    T *const values = static_cast<T *>(memory), *const result = reinterpret_cast<T *>(cells);
    const Work ours = [&] {
      queue.parallel_for(
          count,
          sycl::reduction(result, Operation(), sycl::property::reduction::initialize_to_identity{}),
          [=](size_t i, auto &partial) { partial.combine(values[i]); });
    };
    queue.fill(values, T{1.5}, count);
    ours();
    T got{};
    queue.copy(result, &got, 1).wait();
    if (got != expected)
      throw std::runtime_error("the " + name + " is wrong");
    queued(name + " of " + to_string(count), 1, ours, twin(name, result, values, count));
  }

  void copies() {
    constexpr size_t largest = size_t{1} << 24;
    std::vector<char> pageable(largest);
    void *const pinned = sycl::malloc_host(largest, queue);
    const std::array<std::tuple<const char *, void *, void *>, 5> kinds{{
        {"from host memory", memory, pinned},
        {"to host memory", pinned, memory},
        {"from pageable memory", memory, pageable.data()},
        {"to pageable memory", pageable.data(), memory},
        {"on the device", static_cast<char *>(memory) + largest, memory},
    }};
    for (const auto &[kind, to, from] : kinds)
      for (const size_t size : {size_t{64}, size_t{1} << 16, largest})
        queued(
            "copy of " + to_string(size) + " bytes " + kind, size == largest ? 2 : 50,
            [&, to = to, from = from] { queue.memcpy(to, from, size); },
            twin("copy", to, from, size));
    sycl::free(pinned, queue);
  }

  void allocations() {
    for (const auto &[name, kind] :
         {std::pair("device", sycl::usm::alloc::device), std::pair("host", sycl::usm::alloc::host),
          std::pair("shared", sycl::usm::alloc::shared)})
      for (const size_t size : {size_t{1} << 12, size_t{1} << 24})
        compare(
            "allocating and freeing " + to_string(size) + " bytes of " + name + " memory", 1,
            [&, kind = kind] { sycl::free(sycl::malloc(size, queue, kind), queue); },
            twin(name, nullptr, nullptr, size));
  }

  template <class Step> void algorithm(const std::string &name, Step step) {
    constexpr size_t count = size_t{1} << 22;
    auto *const data = static_cast<float *>(memory);
    queue.fill(data, 1.0F, count).wait();
    queued(
        name, 1,
        [&] {
          queue.parallel_for(sycl::nd_range<1>(count, 256), [=](sycl::nd_item<1> item) {
            float x = data[item.get_global_id(0)];
#pragma unroll 1
            for (int i = 0; i < 64; ++i)
              x = (x * 0.5F) + (step(item.get_group(), item.get_sub_group(), x) * 0.001F);
            data[item.get_global_id(0)] = x;
          });
        },
        twin(name, data, nullptr, count));
  }

  void algorithms() {
    using Plus = sycl::plus<float>;
    algorithm("reduce_over_group",
              [](auto all, auto, float x) { return sycl::reduce_over_group(all, x, Plus()); });
    algorithm("inclusive_scan_over_group", [](auto all, auto, float x) {
      return sycl::inclusive_scan_over_group(all, x, Plus());
    });
    algorithm("group_broadcast",
              [](auto all, auto, float x) { return sycl::group_broadcast(all, x); });
    algorithm("reduce_over_sub_group",
              [](auto, auto some, float x) { return sycl::reduce_over_group(some, x, Plus()); });
    algorithm("inclusive_scan_over_sub_group", [](auto, auto some, float x) {
      return sycl::inclusive_scan_over_group(some, x, Plus());
    });
    algorithm("permute_group_by_xor",
              [](auto, auto some, float x) { return sycl::permute_group_by_xor(some, x, 1); });
  }

  template <class T> void atomic(const std::string &name) {
    constexpr size_t count = size_t{1} << 24;
    T *const bins = static_cast<T *>(memory);
    queued(
        name, 1,
        [&] {
          queue.parallel_for(count, [=](size_t i) {
            sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>(
                bins[i * 7 % 4096]) += 1;
          });
        },
        twin(name, bins, nullptr, count));
  }

  sycl::queue queue{sycl::property::queue::in_order{}};
  void *const memory = sycl::malloc_device(gibibyte, queue);
  float *const cells = sycl::malloc_device<float>(1024, queue);
};

template <size_t... Sizes> void fills(Habits &habits) { (habits.fill<Sizes>(), ...); }

} // namespace

int main(int count, char **arguments) {
  twins = count == 2 ? dlopen(arguments[1], RTLD_NOW) : nullptr;
  if (twins == nullptr) {
    std::cerr << "usage: tenure-bench-habits LIBRARY\n";
    return 2;
  }
  Habits habits;
  habits.launches();
  fills<1, 2, 3, 4, 8, 12, 15, 16, 24, 63, 100, 1000, 4096, 10001>(habits);
  habits.fill<8>(size_t{1} << 13);
  habits.fill<8>(size_t{1} << 23);
  habits.reduction<double, sycl::plus<>>("sum", 1.5 * (1 << 27));
  habits.reduction<float, sycl::maximum<>>("maximum", 1.5F);
  habits.copies();
  habits.allocations();
  habits.algorithms();
  habits.atomic<int>("atomic_int");
  habits.atomic<float>("atomic_float");
}
