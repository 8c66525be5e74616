// Uses of a buffer that need no kernel.
#pragma once

#include "fixture.h"

namespace tenure::test {

using Ints = std::vector<int>;

template <class Buffer> Ints valueOf(Buffer &buffer) {
  const sycl::host_accessor all(buffer, sycl::read_only);
  return {all.begin(), all.end()};
}

template <class Buffer> sycl::event fillOnDevice(sycl::queue &queue, Buffer &buffer, int value) {
  return queue.submit([&](sycl::handler &group) {
    group.fill(sycl::accessor(buffer, group, sycl::write_only), value);
  });
}

/// What the queue's device finds in the buffer.
template <class Buffer> Ints readOnDevice(sycl::queue &queue, Buffer &buffer) {
  Ints seen(buffer.size());
  queue
      .submit([&](sycl::handler &group) {
        group.copy(sycl::accessor(buffer, group, sycl::read_only), seen.data());
      })
      .wait();
  return seen;
}

template <class Buffer> sycl::event addInHostTask(sycl::queue &queue, Buffer &buffer, int amount) {
  return queue.submit([&](sycl::handler &group) {
    const sycl::accessor all(buffer, group, sycl::read_write_host_task);
    group.host_task([=] {
      for (int &element : all)
        element += amount;
    });
  });
}

} // namespace tenure::test
