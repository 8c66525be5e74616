// The runtime's own costs, on an offload layer that does nothing (docs/performance.md). Ratios are
// to what an earlier benchmark of the same run measured.
#include "baseline.h"
#include "core/access.h"
#include "core/queue_state.h"
#include "idle_offload.h"
#include "tenure/mock/light_image.h"
#include "tenure/mock/mock.h"

#include <benchmark/benchmark.h>
#include <sycl/sycl.hpp>

#include <ctime>
#include <fstream>
#include <malloc.h>
#include <thread>
#include <unistd.h>

namespace {
thread_local std::uint64_t allocations = 0;
}

// Every allocation of the C++ library and of LLVM's containers comes here.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" void *__libc_malloc(std::size_t size);
extern "C" [[gnu::visibility("default")]] void *malloc(std::size_t size) noexcept {
  ++allocations;
  return __libc_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace tenure::bench {

class Measured;
class WithAccessors;

namespace {

using benchmark::State;

/// The calling thread's processor time, so that other programs disturb the figures less.
double nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (static_cast<double>(now.tv_sec) * 1e9) + static_cast<double>(now.tv_nsec);
}

/// Runs `step` as the benchmark's loop, and returns the time of one.
template <class Step> double timed(State &state, const Step &step) {
  const double began = nanoseconds();
  for ([[maybe_unused]] const auto iteration : state)
    step();
  return (nanoseconds() - began) / static_cast<double>(state.iterations());
}

/// Keeps `time` under `name`, and reports it as a ratio to the time kept under `reference`.
void compare(State &state, double time, const std::string &name, const std::string &reference) {
  static std::map<std::string, double> times;
  if (state.thread_index() != 0)
    return;
  times[name] = time;
  state.counters["ns"] = time;
  if (times.contains(reference))
    state.counters["of " + reference] = time / times[reference];
}

std::string kernelName(std::int64_t number) {
  return "_ZTSN6solver6kernelILi" + std::to_string(1'000'000 + number) + "EEE";
}

std::string libraryOf(std::int64_t first, std::int64_t count) {
  DeviceImage image{.target = Target::named("x86_64"), .code = "code"};
  for (std::int64_t number = first; number < first + count; ++number)
    image.kernels.push_back({kernelName(number), {}});
  return writeContainer({"library", {image}});
}

struct Idle {
  Idle(std::int64_t kernels) : library(libraryOf(0, kernels)) {
    runtime.registerLibrary(library.data(), library.size());
  }

  /// A queue of a new context, on which the kernels from `first` on are warm.
  Queue warm(std::int64_t first, std::int64_t count) const {
    Queue queue = runtime.createContext(std::array<std::size_t, 1>{0}).createQueue(0);
    launch(queue, first, count);
    return queue;
  }

  void launch(const Queue &queue, std::int64_t first, std::int64_t count) const {
    for (std::int64_t number = first; number < first + count; ++number)
      queue.launch(CallSite{runtime.kernelId(kernelName(number))}, {});
    queue.wait();
  }

  const std::string library;
  Runtime runtime{std::make_shared<IdleOffload>()};
};

std::string lookupName(const State &state) {
  return "baseline lookup on " + std::to_string(state.threads());
}

void baselineLookup(State &state) {
  static Baseline::Kernel kernel;
  kernel.add(&kernel, nullptr, &kernel);
  compare(state, timed(state, [] { benchmark::DoNotOptimize(kernel.find(&kernel, nullptr)); }),
          lookupName(state), "");
}

/// Each thread has a queue of one context. With `Locks`, each lookup also locks and unlocks the
/// queue's table, which for a launch stands in for holding the kernel's program.
template <bool Locks> void lookup(State &state) {
  static const Idle idle(1);
  static const Context context = idle.runtime.createContext(std::array<std::size_t, 1>{0});
  const Queue queue = context.createQueue(0);
  const CallSite site{idle.runtime.kernelId(kernelName(0))};
  for (int launches = 0; launches < 2; ++launches)
    queue.launch(site, {});
  core::QueueState &inside = *Access::state(queue);
  const auto entryFor = [&](core::InFlightKernels::TryLock &tryLock) {
    benchmark::DoNotOptimize(
        tryLock.entryFor(*Access::state(site.kernel), inside.place(), site.library)
            ->kernel->symbol.address);
  };
  std::optional<core::InFlightKernels::TryLock> held;
  if (!Locks)
    held.emplace(inside.work().kernels());
  const double time = timed(state, [&] {
    if constexpr (Locks) {
      core::InFlightKernels::TryLock tryLock(inside.work().kernels());
      entryFor(tryLock);
    } else {
      entryFor(*held);
    }
  });
  compare(state, time, "lookup", lookupName(state));
}

/// The runtime that SYCL calls go to, with this program's kernels.
struct Submitting {
  Submitting() {
    idle.runtime.registerLibrary(library.data(), library.size());
    sycl::detail::thisLibrary.fatBinary = library.data();
  }

  const std::string library =
      writeContainer({"library",
                      {{.target = Target::named("x86_64"),
                        .code = "code",
                        .kernels = {{__builtin_sycl_unique_stable_name(Measured), {}},
                                    {__builtin_sycl_unique_stable_name(WithAccessors), {}}}}}});
  Idle idle{0};
  const Runtime::Scope scope{idle.runtime};
};

void submitting() { static const Submitting once; }

/// Each thread has a queue of one context. With an argument of 1, each submit is waited for.
void submit(State &state) {
  submitting();
  sycl::queue queue;
  const auto step = [&, data = &state] {
    queue.parallel_for<Measured>(sycl::nd_range<1>(1024, 256),
                                 [=](sycl::nd_item<1>) { std::ignore = data; });
    if (state.range(0) != 0)
      queue.wait();
  };
  step();
  std::uint64_t made = 0;
  compare(state,
          timed(state,
                [&] {
                  made -= allocations;
                  step();
                  made += allocations;
                }),
          "submit/waits:" + std::to_string(state.range(0)), lookupName(state));
  state.counters["allocations"] = static_cast<double>(made);
}

/// A kernel with three accessors to data that are on the device, with a wait after every hundred.
void submitWithAccessors(State &state) {
  submitting();
  sycl::queue queue;
  std::array<std::array<int, 4>, 3> host{};
  std::array<sycl::buffer<int>, 3> buffers{host[0], host[1], host[2]};
  std::uint64_t submits = 0;
  const auto step = [&] {
    queue.submit([&](sycl::handler &group) {
      const sycl::accessor a(buffers[0], group, sycl::read_only);
      const sycl::accessor b(buffers[1], group, sycl::read_only);
      const sycl::accessor sum(buffers[2], group);
      group.parallel_for<WithAccessors>(4, [=](std::size_t i) { sum[i] += a[i] + b[i]; });
    });
    if (++submits % 100 == 0)
      queue.wait();
  };
  step();
  const std::uint64_t copies = IdleOffload::copies;
  compare(state, timed(state, step), "submit with accessors", "submit/waits:0");
  state.counters["copies"] = static_cast<double>(IdleOffload::copies - copies);
}

/// Times only what `step` returns the time of.
template <class Step> double partly(State &state, const Step &step) {
  double total = 0;
  for ([[maybe_unused]] const auto iteration : state)
    total += step();
  return total / static_cast<double>(state.iterations());
}

template <class Work> double timeOf(const Work &work) {
  const double began = nanoseconds();
  work();
  return nanoseconds() - began;
}

void grows(State &state, double time, const std::string &what, std::int64_t least) {
  compare(state, time, what + " at " + std::to_string(state.range(0)),
          what + " at " + std::to_string(least));
}

/// As at a program's start, the memory is new from the system. Otherwise only the large sizes would
/// pay for that.
template <class Work> double timeOnNewMemory(const Work &work) {
  malloc_trim(0);
  return timeOf(work);
}

void registration(State &state) {
  const std::int64_t count = state.range(0);
  const std::string library = libraryOf(0, count);
  const auto inUse = [] { return static_cast<double>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  const double time = partly(state, [&] {
    Idle idle(0);
    const double before = inUse();
    const double taken =
        timeOnNewMemory([&] { idle.runtime.registerLibrary(library.data(), library.size()); });
    state.counters["bytes beyond the name"] = ((inUse() - before) / static_cast<double>(count)) -
                                              static_cast<double>(kernelName(0).size());
    return taken;
  });
  grows(state, time / static_cast<double>(count), "a kernel", 1000);
}

void baselineRegistration(State &state) {
  std::vector<std::string> names;
  while (std::cmp_less(names.size(), state.range(0)))
    names.push_back(kernelName(std::ssize(names)));
  const double time = partly(state, [&] {
    Baseline baseline;
    return timeOnNewMemory([&] {
      for (const std::string &name : names)
        baseline.add(name);
    });
  });
  grows(state, time / static_cast<double>(names.size()), "the baseline's kernel", 1000);
}

constexpr std::int64_t own = 10;

/// A context with ten warm kernels, among `kernels` and among `contexts` that have the same ten.
double contextEnd(State &state, std::int64_t contexts, std::int64_t kernels) {
  const Idle idle(kernels);
  std::vector<Queue> others;
  while (std::cmp_less(others.size(), contexts))
    others.push_back(idle.warm(0, own));
  return partly(state, [&] {
    std::optional<Queue> queue = idle.warm(0, own);
    return timeOf([&] { queue.reset(); });
  });
}

/// A library with ten kernels that are warm in one context, among others that have none of them.
double unload(State &state, std::int64_t contexts, std::int64_t kernels) {
  Idle idle(kernels);
  std::vector<Queue> others;
  while (std::cmp_less(others.size(), contexts))
    others.push_back(idle.warm(0, own));
  const std::string library = libraryOf(kernels, own);
  return partly(state, [&] {
    idle.runtime.registerLibrary(library.data(), library.size());
    idle.launch(others.front(), kernels, own);
    return timeOf([&] { idle.runtime.unregisterLibrary(library.data()); });
  });
}

double baselineContextEnd(State &state, std::int64_t contexts, std::int64_t kernels) {
  Baseline baseline;
  const std::vector<char> all(static_cast<std::size_t>(contexts) + 1);
  for (std::int64_t number = 0; number < kernels; ++number)
    baseline.add(kernelName(number));
  const auto warm = [&](const char &context) {
    for (std::int64_t number = 0; number < own; ++number)
      baseline.add(kernelName(number)).add(&context, nullptr, &baseline);
  };
  std::ranges::for_each(all, warm);
  return partly(state, [&] {
    warm(all.back());
    return timeOf([&] { baseline.destroyContext(&all.back()); });
  });
}

double residentKiB() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return static_cast<double>(pages) * static_cast<double>(getpagesize()) / 1024;
}

/// With `asserts`, launches a kernel that has one on the mock, and never waits. Without, it loads,
/// launches and unloads, with a wait after every hundred.
void cycles(State &state, bool asserts) {
  const Target target = Target::named("x86_64");
  const std::string code = mock::poseAs(
      target, mock::writeUnit({.tag = 1, .kernels = {{"K", 1, {.asserts = asserts}}}}));
  const std::string library = writeContainer(
      {"library", {{.target = target, .code = code, .kernels = {{"K", {.asserts = asserts}}}}}});
  model::ProbeResult result;
  model::ProbeResult *const out = &result;
  Runtime runtime(mock::Mock::create({}));
  const Queue queue = runtime.defaultContext(0).createQueue(0);
  std::int64_t done = 0;
  for ([[maybe_unused]] const auto iteration : state) {
    if (!asserts || done == 0)
      runtime.registerLibrary(library.data(), library.size());
    queue.launch(CallSite{runtime.kernelId("K")},
                 {.arguments = std::array{Argument::of(out), Argument::of(0U), Argument::of(0U)}});
    if (!asserts)
      runtime.unregisterLibrary(library.data());
    if (++done % 100 == 0 && !asserts)
      queue.wait();
    if (done == state.max_iterations / 10)
      state.counters["KiB at a tenth"] = residentKiB();
  }
  state.counters["KiB at the end"] = residentKiB();
}

void listGrowth(const std::string &what, double (*measure)(State &, std::int64_t, std::int64_t),
                int iterations) {
  const auto amongContexts = [=](State &state) {
    grows(state, measure(state, state.range(0), 1000), what, 10);
  };
  const auto amongKernels = [=](State &state) {
    grows(state, measure(state, 10, state.range(0)), what + ", kernels", 1000);
  };
  benchmark::RegisterBenchmark((what + "/contexts").c_str(), amongContexts)
      ->Arg(10)
      ->Arg(100)
      ->Arg(1000)
      ->Iterations(iterations);
  benchmark::RegisterBenchmark((what + "/kernels").c_str(), amongKernels)
      ->Arg(1000)
      ->Arg(10'000)
      ->Arg(100'000)
      ->Iterations(iterations);
}

} // namespace
} // namespace tenure::bench

int main(int count, char **arguments) {
  using namespace tenure::bench;
  // Every driver has threads, and from the first one on the C library's locks cost their full
  // price.
  std::thread([] {}).join();
  benchmark::Initialize(&count, arguments);
  benchmark::RegisterBenchmark("cycles", cycles, false)->Iterations(1'000'000);
  benchmark::RegisterBenchmark("unwaited asserts", cycles, true)->Iterations(1'000'000);
  benchmark::RegisterBenchmark("baseline lookup", baselineLookup)->Threads(1)->Threads(2);
  benchmark::RegisterBenchmark("lookup", lookup<false>)->Threads(1)->Threads(2);
  benchmark::RegisterBenchmark("lookup with its lock", lookup<true>)->Threads(1)->Threads(2);
  benchmark::RegisterBenchmark("submit", submit)
      ->ArgName("waits")
      ->Arg(0)
      ->Arg(1)
      ->Threads(1)
      ->Threads(2);
  benchmark::RegisterBenchmark("submit with three accessors", submitWithAccessors);
  benchmark::RegisterBenchmark("registration", registration)->Arg(1000)->Arg(10'000)->Arg(100'000);
  benchmark::RegisterBenchmark("baseline registration", baselineRegistration)
      ->Arg(1000)
      ->Arg(10'000)
      ->Arg(100'000);
  listGrowth("context end", contextEnd, 2000);
  listGrowth("unload", unload, 2000);
  listGrowth("baseline context end", baselineContextEnd, 50);
  return benchmark::RunSpecifiedBenchmarks() == 0 ? 1 : 0;
}
