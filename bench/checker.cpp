// The programs that bench/checker runs under `tenure run`.
//
//     tenure-bench-checker launch       compares a checked launch with a raw one
//     tenure-bench-checker churn N      makes about N calls, with few objects alive
#include "client.h"
#include "environment.h"

#include <algorithm>
#include <chrono>
#include <dlfcn.h>
#include <link.h>
#include <vector>

namespace tenure::client {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TENURE_CALL(Function) reinterpret_cast<decltype(&Function)>(dlsym(library_, #Function))
// NOLINTEND(bugprone-macro-parentheses)

/// A queue, a kernel and its argument, made through one library.
class Launcher {
public:
  explicit Launcher(void *library) : library_(library) {
    ok(TENURE_CALL(olInit)());
    const auto first = [](ol_device_handle_t device, void *out) {
      *static_cast<ol_device_handle_t *>(out) = device;
      return false;
    };
    ok(TENURE_CALL(olIterateDevices)(first, static_cast<void *>(&device_)));
    const std::string_view code = image();
    ok(TENURE_CALL(olCreateProgram)(device_, code.data(), code.size(), &program_));
    ok(TENURE_CALL(olCreateQueue)(device_, &queue_));
    ok(TENURE_CALL(olGetSymbol)(program_, kernelName, OL_SYMBOL_KIND_KERNEL, &kernel_));
    ok(TENURE_CALL(olMemAlloc)(device_, OL_ALLOC_TYPE_DEVICE, 4, &arguments_.sum));
  }
  Launcher(const Launcher &) = delete;
  Launcher &operator=(const Launcher &) = delete;
  ~Launcher() {
    ok(TENURE_CALL(olMemFree)(arguments_.sum));
    ok(TENURE_CALL(olDestroyProgram)(program_));
    ok(TENURE_CALL(olDestroyQueue)(queue_));
    ok(TENURE_CALL(olShutDown)());
  }

  /// The microseconds that a launch call takes, in a batch that fits the driver's queue.
  double batch() {
    constexpr int launches = 200;
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < launches; ++i)
      launch();
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    ok(TENURE_CALL(olSyncQueue)(queue_));
    return time.count() / launches;
  }

  /// Six calls.
  void cycle() {
    void *block = nullptr;
    ol_event_handle_t event = nullptr;
    ok(olMemAlloc(device_, OL_ALLOC_TYPE_DEVICE, 64, &block));
    launch();
    ok(olCreateEvent(queue_, &event));
    ok(olSyncEvent(event));
    ok(olDestroyEvent(event));
    ok(olMemFree(block));
  }

private:
  void launch() { ok(launch_(queue_, device_, kernel_, &arguments_, sizeof arguments_, &oneItem)); }

  void *library_;
  decltype(&olLaunchKernel) launch_ = TENURE_CALL(olLaunchKernel);
  ol_device_handle_t device_{};
  ol_queue_handle_t queue_{};
  ol_program_handle_t program_{};
  ol_symbol_handle_t kernel_{};
  Arguments arguments_{};
};

void *libraryBehindTheChecker() {
  for (const link_map *loaded = _r_debug.r_map; loaded != nullptr; loaded = loaded->l_next)
    if (std::string_view(loaded->l_name).starts_with(checker::environment::untouched) &&
        std::string_view(loaded->l_name).find("libLLVMOffload") != std::string_view::npos)
      return dlopen(loaded->l_name, RTLD_NOW | RTLD_NOLOAD);
  require(false, "run this under tenure run");
  return nullptr;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

/// Batches of the two take turns, in one process.
void compareLaunches() {
  Launcher raw(libraryBehindTheChecker());
  Launcher checked(RTLD_DEFAULT);
  std::vector<double> raws(501);
  std::vector<double> checks(raws.size());
  for (std::size_t i = 0; i < raws.size(); ++i) {
    raws[i] = raw.batch();
    checks[i] = checked.batch();
  }
  std::printf("a launch: %.2f us raw, %.2f us checked, %.3f times\n", median(raws), median(checks),
              median(checks) / median(raws));
}

} // namespace
} // namespace tenure::client

int main(int argc, char **argv) {
  using namespace tenure::client;
  if (argc == 2 && std::string_view(argv[1]) == "launch") {
    compareLaunches();
    return 0;
  }
  require(argc == 3 && std::string_view(argv[1]) == "churn", "expected 'launch' or 'churn N'");
  Launcher launcher(RTLD_DEFAULT);
  for (long calls = std::strtol(argv[2], nullptr, 10); calls > 0; calls -= 6)
    launcher.cycle();
}
