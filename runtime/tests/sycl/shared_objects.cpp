// Threads that use one queue, event, buffer or bundle at once. It is meant to be searched: each
// round is short and has objects of its own, so that few locks order its threads by accident.
#include <sycl/sycl.hpp>

#include <array>
#include <atomic>
#include <cstdio>
#include <thread>

namespace {

constexpr sycl::specialization_id<int> amount(1);

struct Add {
  int *to;
  void operator()() const {
    ++sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(*to);
  }
};

void require(bool holds, const char *what) {
  if (!holds)
    std::fputs(what, stderr), _Exit(9);
}

template <class... Work> void together(const Work &...work) {
  std::array threads{std::thread(work)...};
  for (std::thread &thread : threads)
    thread.join();
}

void onOneQueue(const sycl::property_list &mode) {
  sycl::queue queue(mode);
  int *count = sycl::malloc_shared<int>(1, queue);
  *count = 0;
  const auto add = [&](const sycl::event &earlier) {
    return queue.single_task(earlier, Add{count});
  };
  sycl::event held = add({});
  for (int more = 0; more < 3; ++more) // So that the marks of earlier events are being let go.
    held = add({});
  const auto chain = [&] { add(add(held)); };
  const auto ask = [&] {
    require(held.get_wait_list().empty(), "an event has another's dependencies\n");
    std::ignore = held.get_info<sycl::info::event::command_execution_status>();
  };
  together(chain, chain, ask);
  together([&] { add({}), add({}); }, [&] { queue.wait(); }, [&] { held.wait(); });
  queue.wait();
  require(*count == 10, "a launch was lost\n");
  sycl::free(count, queue);
}

void onOneBuffer() {
  const std::array<int, 32> start{5};
  sycl::buffer<int> whole(start.data(), start.size());
  sycl::buffer<int> low(whole, 0, 16);
  sycl::buffer<int> high(whole, 16, 16);
  sycl::queue queue;
  sycl::queue far(sycl::context(queue.get_device()), queue.get_device());
  const auto read = [&] {
    require(sycl::host_accessor(low, sycl::read_only)[0] == 5, "a value was lost\n");
  };
  const auto readOn = [&](sycl::queue &on) {
    int seen = 0;
    on.copy(sycl::accessor(low, sycl::range(1), sycl::read_only), &seen).wait();
    require(seen == 5, "a value was lost on a device\n");
  };
  const auto write = [&] { high.get_host_access()[0] = 1; };
  together(read, write);
  together(read, [&] { readOn(queue); }, [&] { readOn(far); });
  together(write, [&] { queue.fill(sycl::accessor(high), 2); }, [&] { readOn(far); });
  together([&] { whole.set_final_data(); }, [&] { whole.set_write_back(false); });
}

void onOneBundle() {
  const sycl::context in;
  auto input = sycl::get_kernel_bundle<Add, sycl::bundle_state::input>(in);
  const auto set = [&] { input.set_specialization_constant<amount>(2); };
  together(set, set);
  together(set, [&] {
    require(input.get_specialization_constant<amount>() == 2, "a constant was lost\n");
  });
  together(set, [&] { sycl::build(input).get_kernel<Add>(); });
  together([&] { input.begin(); }, [&] { input.begin(); });
}

void onOneHandler() {
  std::atomic<size_t> errors = 0;
  const sycl::context in(sycl::device(),
                         [&](const sycl::exception_list &all) { errors += all.size(); });
  sycl::queue queue(in, sycl::device());
  const auto failOn = [](sycl::queue on) {
    return on.submit([](sycl::handler &commands) { commands.host_task([] { throw 1; }); });
  };
  const auto failLate = [&] { failOn({in, sycl::device()}).wait_and_throw(); };
  together(failLate, failLate, [&] { failOn(queue), queue.wait_and_throw(); });
  require(errors == 3, "an error was lost, or came twice\n");
}

} // namespace

int main() {
  const sycl::ext::tenure::property::queue::concurrent concurrent;
  onOneQueue({});
  onOneQueue(concurrent);
  onOneBuffer();
  onOneBundle();
  onOneHandler();
}
