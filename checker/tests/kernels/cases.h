// A program with one case for each name. The line after a comment `RULE: NAME, ...` is where those
// cases must get their one finding, and any other case must get none (kernels_test.sh).
#pragma once

#include <sycl/sycl.hpp>

#include <map>
#include <string>

using Item = sycl::nd_item<1>;
using Case = void (*)(sycl::queue &);

inline std::map<std::string, Case> &cases() {
  static std::map<std::string, Case> all;
  return all;
}

inline bool addCase(const char *name, Case run) noexcept {
  return cases().emplace(name, run).second;
}

#define CASE(name)                                                                                 \
  static void name(sycl::queue &queue);                                                            \
  static const bool name##IsListed = addCase(#name, name);                                         \
  static void name([[maybe_unused]] sycl::queue &queue)

/// Unified shared memory for a scope.
template <class T> struct Allocation {
  Allocation(sycl::queue &queue, size_t count, sycl::usm::alloc kind = sycl::usm::alloc::device)
      : queue(queue), data(sycl::malloc<T>(count, queue, kind)) {}
  Allocation(const Allocation &) = delete;
  Allocation &operator=(const Allocation &) = delete;
  ~Allocation() {
    queue.wait();
    sycl::free(static_cast<void *>(data), queue);
  }

  sycl::queue &queue;
  T *data;
};

inline constexpr auto shared = sycl::usm::alloc::shared;

/// Shared integers, all 0.
struct Zeros : Allocation<int> {
  Zeros(sycl::queue &queue, size_t count) : Allocation(queue, count, shared) {
    std::fill_n(data, count, 0);
  }
};

/// Runs `body` with an item and local memory of 64 integers.
template <class Body> void inGroups(sycl::queue &queue, size_t groups, size_t size, Body body) {
  queue
      .submit([&](sycl::handler &handler) {
        const sycl::local_accessor<int> local(64, handler);
        handler.parallel_for(sycl::nd_range<1>(groups * size, size),
                             [=](sycl::nd_item<1> item) { body(item, local); });
      })
      .wait();
}
