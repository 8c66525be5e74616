// An ordinary program with a race that SYCL runtimes have shipped. One thread destroys a context
// while another unloads a library. Set MENDED to run it without the race.
#include <cstdlib>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

/// What a library has registered for one kernel, and how many contexts have built it.
struct Kernel {
  std::mutex mutex;
  int programs = 0;
};

struct Context {
  ~Context() {
    for (Kernel *kernel : kernels) {
      const std::scoped_lock lock(kernel->mutex);
      --kernel->programs;
    }
  }

  std::vector<Kernel *> kernels;
};

struct Runtime {
  void unload() {
    const std::scoped_lock lock(mutex);
    // A context's weak pointer has expired by the time that its destructor runs, so it is skipped.
    if (const std::shared_ptr<Context> alive = context.lock())
      std::erase(alive->kernels, kernel.get());
    kernel.reset();
  }

  std::recursive_mutex mutex;
  std::unique_ptr<Kernel> kernel = std::make_unique<Kernel>();
  std::weak_ptr<Context> context;
};

int main() {
  Runtime runtime;
  auto context = std::make_shared<Context>();
  runtime.context = context;
  context->kernels.push_back(runtime.kernel.get());
  runtime.kernel->programs = 1;

  const std::jthread unloader([&] { runtime.unload(); });
  std::unique_lock noUnload(runtime.mutex, std::defer_lock);
  if (std::getenv("MENDED") != nullptr)
    noUnload.lock();
  context.reset();
}
