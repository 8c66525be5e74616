// Aborts unless its buffer has the right value, whichever one offload call fails: a step that fails
// is tried again. Ends with 1 unless a static's buffer is written back after the runtime has shut
// down.
#include <sycl/sycl.hpp>

#include <optional>
#include <unistd.h>

namespace {

struct Late {
  ~Late() {
    data.reset();
    if (value != wanted)
      _exit(1);
  }
  int value = 0, wanted = 0;
  std::optional<sycl::buffer<int>> data;
} late;

template <class Step> auto retried(const Step &step) {
  try {
    return step();
  } catch (const sycl::exception &) {
    return step();
  }
}

void increment(sycl::queue &queue, sycl::buffer<int> &data) {
  retried([&] {
    return queue.submit([&](sycl::handler &group) {
      const sycl::accessor all(data, group);
      group.single_task([=] { ++all[0]; });
    });
  });
}

} // namespace

int main() try {
  static int lost = 0; // Increments that failed after their submit.
  const auto count = [](const sycl::exception_list &errors) {
    lost += static_cast<int>(errors.size());
  };
  sycl::queue first(count);
  sycl::queue second(sycl::context(first.get_device()), first.get_device(), count);
  const int start = 10;
  sycl::buffer<int> data(&start, 1);
  for (sycl::queue *queue : {&first, &second, &second, &first})
    increment(*queue, data);
  const int seen = retried([&] { return sycl::host_accessor(data, sycl::read_only)[0]; });
  first.throw_asynchronous();
  second.throw_asynchronous();
  if (seen + lost != start + 4)
    std::abort();

  increment(first, late.data.emplace(&late.value, 1));
  late.wanted = 1;
  return 0;
} catch (const sycl::exception &error) {
  std::cerr << error.what() << '\n';
  return 2;
}
