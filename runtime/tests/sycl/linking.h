#pragma once

#include <sycl/sycl.hpp>

/// In a shared library.
SYCL_EXTERNAL int inALibrary(int value);
/// In another source.
SYCL_EXTERNAL int inTheTwin(int value);
void runTheTwins(sycl::queue &queue, int *results);

inline sycl::ext::oneapi::experimental::device_global<int> ofBoth;
// Each source that includes this has its own of these two, under the same names.
static sycl::ext::oneapi::experimental::device_global<int> ofEach;

static void runOwn(sycl::queue &queue, int *result) {
  queue
      .single_task(
          [=] { *result = TENURE_SOURCE + (10 * ++ofEach.get()) + (100 * ++ofBoth.get()); })
      .wait();
}

inline void runCommon(sycl::queue &queue, int *result) {
  queue.single_task([=] { *result = 5; }).wait();
}
