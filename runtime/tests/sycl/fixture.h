#pragma once

#include <sycl/sycl.hpp>

#include <gtest/gtest.h>

#include <vector>

namespace tenure::test {

class OnAQueue : public testing::Test {
protected:
  void TearDown() override {
    queue.wait_and_throw();
    for (void *memory : allocations_)
      sycl::free(memory, queue);
  }

  /// Shared memory, for the length of the test.
  template <class T> T *shared(std::size_t count = 1, const T &each = T()) {
    T *memory = sycl::malloc_shared<T>(count, queue);
    allocations_.push_back(memory);
    std::uninitialized_fill_n(memory, count, each);
    return memory;
  }

  sycl::queue queue;

private:
  std::vector<void *> allocations_;
};

template <class Task>
sycl::event hostTask(sycl::queue &on, Task task, const std::vector<sycl::event> &earlier = {}) {
  return on.submit([&](sycl::handler &commands) {
    commands.depends_on(earlier);
    commands.host_task(std::move(task));
  });
}

/// The code and the message of the `sycl::exception` that `call` throws.
template <class Call>
testing::AssertionResult throws(sycl::errc code, const std::string &text, const Call &call) {
  try {
    call();
  } catch (const sycl::exception &error) {
    if (error.code() == code && std::string(error.what()).find(text) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << "it throws " << error.code().message() << ": " << error.what();
  }
  return testing::AssertionFailure() << "it throws nothing";
}

} // namespace tenure::test
