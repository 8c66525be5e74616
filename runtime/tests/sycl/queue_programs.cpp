// Whole programs about queues and exit, chosen by name. queue_programs.sh says how each must end.
#include <sycl/sycl.hpp>

#include <atomic>
#include <csignal>
#include <cstdio>
#include <dlfcn.h>
#include <filesystem>
#include <future>
#include <malloc.h>
#include <map>
#include <optional>
#include <thread>

namespace {

const sycl::property::queue::in_order inOrder;
const char *argument = nullptr;

#define REQUIRE(condition)                                                                         \
  ((condition) ? void() : (std::fprintf(stderr, "line %d: " #condition "\n", __LINE__), _Exit(9)))

template <class Task>
sycl::event hostTask(sycl::queue &on, Task task, const sycl::event &earlier = {}) {
  return on.submit([&](sycl::handler &commands) {
    commands.depends_on(earlier);
    commands.host_task(std::move(task));
  });
}

sycl::event addOne(sycl::queue &on, int *count, const sycl::event &earlier = {}) {
  return on.single_task(earlier, [=] { ++*count; });
}

/// A kernel that runs until the host sets `*stop`.
sycl::event spin(sycl::queue &on, int *stop) {
  return on.single_task([=] {
    while (*static_cast<volatile int *>(stop) == 0) {
    }
  });
}

int *zeros(sycl::queue &on, size_t count = 1) {
  int *memory = sycl::malloc_host<int>(count, on);
  REQUIRE(memory != nullptr);
  std::fill_n(memory, count, 0);
  return memory;
}

bool isComplete(const sycl::event &event) {
  return event.get_info<sycl::info::event::command_execution_status>() ==
         sycl::info::event_command_status::complete;
}

long heapInUse() { return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd); }

long threadCount() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

void independentTasks() {
  sycl::queue queue;
  std::promise<void> go;
  hostTask(queue, [gate = go.get_future()] { gate.wait(); });
  hostTask(queue, [] {}).wait();
  go.set_value();
  queue.wait();
}

void taskSubmitsAndWaits() {
  sycl::queue queue;
  int *count = zeros(queue);
  const sycl::event outer = hostTask(queue, [=]() mutable {
    hostTask(queue, [=] { ++*count; }, addOne(queue, count)).wait();
    addOne(queue, count, hostTask(queue, [=] { ++*count; }));
    queue.wait();
    REQUIRE(*count == 4);
  });
  addOne(queue, count, outer).wait_and_throw();
  REQUIRE(*count == 5);
}

void errorsOfDependencies() {
  std::array<size_t, 3> seen{};
  const auto countIn = [](size_t &total) {
    return [&total](const sycl::exception_list &errors) { total += errors.size(); };
  };
  sycl::queue first(countIn(seen[0]));
  sycl::queue unrelated(countIn(seen[1]));
  sycl::queue middle(countIn(seen[2]));
  sycl::queue last(countIn(seen[2]));
  int *count = zeros(first);
  hostTask(unrelated, [] { throw 1; }).wait();
  addOne(last, count, addOne(middle, count, hostTask(first, [] { throw 1; }))).wait_and_throw();
  REQUIRE((seen == std::array<size_t, 3>{1, 0, 0}) && *count == 2);
}

void eventBehindALongKernel() {
  sycl::queue queue(inOrder);
  sycl::queue other;
  int *cells = zeros(queue, 2);
  const sycl::event early = addOne(queue, cells);
  const sycl::event late = spin(queue, cells + 1);
  while (!isComplete(early)) {
  }
  REQUIRE(cells[0] == 1 && !isComplete(late));
  hostTask(other, [=] { cells[1] = 1; }, early);
  late.wait();
  other.wait();
}

void concurrentCommands() {
  sycl::queue queue(sycl::ext::tenure::property::queue::concurrent{});
  int *cells = zeros(queue, 2);
  const sycl::event first = addOne(queue, cells);
  const sycl::event late = spin(queue, cells + 1);
  first.wait();
  for (int more = 0; more < 20; ++more)
    addOne(queue, cells).wait();
  REQUIRE(cells[0] == 21 && !isComplete(late));
  cells[1] = 1;
  queue.wait();
}

void waitingQueuesTakeNoThread() {
  sycl::queue queue;
  int *counts = zeros(queue, 300);
  addOne(queue, counts).wait();
  const long before = threadCount();
  std::promise<void> go;
  const sycl::event gate = hostTask(queue, [ready = go.get_future()] { ready.wait(); });
  std::vector<sycl::queue> queues(300);
  for (size_t index = 0; index < queues.size(); ++index)
    addOne(queues[index], counts + index, gate);
  REQUIRE(threadCount() <= before + 1);
  go.set_value();
  for (sycl::queue &each : queues)
    each.wait();
  REQUIRE(std::count(counts, counts + 300, 1) == 299);
}

void heapStaysFlat() {
  sycl::queue compute;
  sycl::queue side;
  int *count = zeros(compute);
  const auto steps = [&](int left) {
    while (left-- != 0)
      addOne(compute, count, addOne(side, count, addOne(compute, count))).wait();
    return heapInUse();
  };
  const long warm = steps(300);
  REQUIRE(steps(2000) - warm < 64 << 10);
}

/// On a stack that a recursion through the chain would overflow.
void longChains() {
  constexpr int links = 3000;
  const auto chains = [](void *) -> void * {
    sycl::queue queue;
    int *count = zeros(queue);
    std::promise<void> go;
    sycl::event last = hostTask(queue, [gate = go.get_future()] { gate.wait(); });
    for (int link = 0; link < links; ++link) {
      sycl::queue fresh;
      last = link < links / 3 && link % 2 == 0 ? hostTask(
                                                     queue, [=] { ++*count; }, last)
                                               : addOne(fresh, count, last);
    }
    go.set_value();
    last.wait();
    REQUIRE(*count == links);
    return nullptr;
  };
  sycl::queue first;
  addOne(first, zeros(first)).wait();
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, size_t{192} << 10);
  pthread_setattr_default_np(&small);
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, &small, chains, nullptr) == 0);
  pthread_join(thread, nullptr);
}

/// Whichever call fails, the sum is right or an error says so.
void failedCalls() try {
  bool failed = false;
  sycl::queue queue([&](const sycl::exception_list &) { failed = true; }, inOrder);
  int *count = sycl::malloc_shared<int>(1, queue);
  if (count == nullptr)
    std::exit(5);
  hostTask(queue, [=] { *count = 1; });
  const sycl::event added = addOne(queue, count);
  addOne(queue, count);
  std::ignore = isComplete(added);
  hostTask(queue, [=] { *count *= 2; });
  queue.wait_and_throw();
  REQUIRE(failed || *count == 6);
} catch (const sycl::exception &error) {
  REQUIRE(std::string_view(error.what()).find("cannot ") != std::string_view::npos);
  std::exit(5);
}

struct WaitsAndFrees {
  WaitsAndFrees() = default;
  WaitsAndFrees(const WaitsAndFrees &) = delete;
  WaitsAndFrees &operator=(const WaitsAndFrees &) = delete;
  ~WaitsAndFrees() {
    last.wait_and_throw();
    queue->wait_and_throw();
    sycl::free(memory, *queue);
  }

  std::optional<sycl::queue> queue;
  sycl::event last;
  int *memory = nullptr;
};

/// One is destroyed after the runtime has shut down, and one before any of its exit handlers.
sycl::queue &addStatics(const sycl::event &earlier = {}) {
  static WaitsAndFrees early;
  early.memory = zeros(early.queue.emplace());
  early.last = addOne(*early.queue, early.memory, hostTask(*early.queue, [] {}, earlier));
  static WaitsAndFrees late;
  late.memory = zeros(late.queue.emplace(*early.queue));
  late.last = early.last;
  return *early.queue;
}

void staticsWait() { addStatics(); }

void exitInsideAWait() {
  sycl::queue &queue = addStatics();
  queue.wait();
  static int *stop = zeros(queue);
  std::signal(SIGUSR1, [](int) {
    *stop = 1;
    std::exit(3); // NOLINT(bugprone-signal-handler): programs do.
  });
  spin(queue, stop);
  std::thread([main = pthread_self()] {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    pthread_kill(main, SIGUSR1);
  }).detach();
  queue.wait();
}

void exitFromATask() {
  sycl::queue &queue = addStatics();
  queue.wait();
  int *count = zeros(queue);
  std::promise<void> go;
  const sycl::event leaves = hostTask(queue, [gate = go.get_future()] {
    gate.wait();
    std::exit(3);
  });
  const sycl::event never = addOne(queue, count, leaves);
  hostTask(queue, [=] { never.wait(); });
  static WaitsAndFrees behind;
  behind.queue = queue;
  behind.last = never;
  go.set_value();
  queue.wait();
}

/// Exits with 3 once `feed` has been called twice.
template <class Feed> void exitWhile(Feed feed) {
  sycl::queue queue;
  static std::promise<void> feeding;
  std::thread([=]() mutable {
    feed(queue), feed(queue);
    for (feeding.set_value();;)
      feed(queue);
  }).detach();
  feeding.get_future().wait();
  std::exit(3);
}

void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

// Neither thread catches the error that shutdown gives it.
void exitWhileTasksAreFed() {
  exitWhile([previous = sycl::event()](sycl::queue &queue) mutable {
    std::exchange(previous, hostTask(queue, nap)).wait();
  });
}

void exitWhileTasksPileUp() {
  exitWhile([previous = sycl::event()](sycl::queue &queue) mutable {
    previous = hostTask(queue, nap, previous);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  });
}

void resubmit(sycl::queue queue) {
  hostTask(queue, [queue] { resubmit(queue); });
}

void exitWhileATaskResubmits() {
  resubmit(sycl::queue());
  std::exit(3);
}

void constructorWaits() {
  void *library = dlopen(argument, RTLD_NOW);
  REQUIRE(library != nullptr);
  REQUIRE(*static_cast<int *>(dlsym(library, "resultOfConstructor")) == 43);
}

} // namespace

int main(int count, char **arguments) {
  const std::map<std::string_view, void (*)()> programs{
      {"independent-tasks", independentTasks},
      {"task-submits-and-waits", taskSubmitsAndWaits},
      {"errors-of-dependencies", errorsOfDependencies},
      {"event-behind-a-long-kernel", eventBehindALongKernel},
      {"concurrent-commands", concurrentCommands},
      {"waiting-queues-take-no-thread", waitingQueuesTakeNoThread},
      {"heap-stays-flat", heapStaysFlat},
      {"long-chains", longChains},
      {"failed-calls", failedCalls},
      {"statics-wait", staticsWait},
      {"exit-inside-a-wait", exitInsideAWait},
      {"exit-from-a-task", exitFromATask},
      {"exit-while-tasks-are-fed", exitWhileTasksAreFed},
      {"exit-while-tasks-pile-up", exitWhileTasksPileUp},
      {"exit-while-a-task-resubmits", exitWhileATaskResubmits},
      {"constructor-waits", constructorWaits}};
  REQUIRE(count == 3);
  argument = arguments[2];
  programs.at(arguments[1])();
}
