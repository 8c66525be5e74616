// As little of SYCL as `--sycl` needs, on liboffload 22, with two faults. It shuts liboffload down
// from a static's destructor, which may run before that of a user's queue. And of several kernels
// with one name it runs only the first that it met. Kernels run on the host.
// With CONTEXTS a user can make a context, whose destructor races an unload. In such a context
// every kernel runs.
#pragma once

#include <offload/OffloadAPI.h>

#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <typeinfo>
#include <vector>

namespace sycl {

namespace info {
enum class device_type { gpu };
}
namespace usm {
enum class alloc { device, host, shared };
}

struct Liboffload {
  Liboffload() { olInit(); }
  ~Liboffload() { olShutDown(); }
};

struct device {
  static std::vector<device> get_devices(info::device_type /*type*/) {
    static const Liboffload started;
    std::vector<device> all;
    olIterateDevices(
        [](ol_device_handle_t each, void *to) {
          static_cast<std::vector<device> *>(to)->push_back({each});
          return true;
        },
        &all);
    return all;
  }

  ol_device_handle_t handle;
};

/// A context's hold on the kernels that it has run. Each of those has only a lock.
struct KernelsOfContext {
  ~KernelsOfContext() {
    for (std::mutex *kernel : kernels)
      const std::scoped_lock lock(*kernel);
  }
  std::set<std::mutex *> kernels;
};

[[gnu::used]] inline std::mutex contextsMutex;
[[gnu::used]] inline std::vector<std::weak_ptr<KernelsOfContext>> contexts;

/// It goes with its library, and tells the contexts, but for one that is being destroyed.
struct Kernel {
  ~Kernel() {
    const std::scoped_lock lock(contextsMutex);
    for (const auto &each : contexts)
      if (const auto alive = each.lock())
        alive->kernels.erase(mutex.get());
  }
  std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
};

struct context {
  context() = default;
#ifdef CONTEXTS
  explicit context(const std::vector<device> &) : state(std::make_shared<KernelsOfContext>()) {
    const std::scoped_lock lock(contextsMutex);
    contexts.push_back(state);
  }
#endif
  std::shared_ptr<KernelsOfContext> state;
};

struct event {
  void wait() {}
};

/// Whether this is the first function to run the kernel of that name. The program exports it.
[[gnu::used]] inline bool isFirstBody(const std::string &kernel, const void *body) {
  static std::mutex mutex;
  static auto *const first = new std::map<std::string, const void *>;
  const std::scoped_lock lock(mutex);
  return first->emplace(kernel, body).first->second == body;
}

class queue {
public:
  explicit queue(const device &on) : queue(context(), on) {}
  explicit queue(const context &in, const device &on) : context_(in), device_(on) {
    ol_queue_handle_t made = nullptr;
    olCreateQueue(on.handle, &made);
    handle_.reset(made, olDestroyQueue);
  }

  context get_context() const { return context_; }
  device get_device() const { return device_; }
  void wait() { olSyncQueue(handle_.get()); }

  template <class Name, class Body> event single_task(const std::vector<event> &, Body body) {
    static const Kernel kernel;
    if (context_.state) {
      const std::scoped_lock lock(contextsMutex);
      context_.state->kernels.insert(kernel.mutex.get());
    }
    if (context_.state || isFirstBody(typeid(Name *).name(), &typeid(Body)))
      body();
    return {};
  }

private:
  context context_;
  device device_;
  std::shared_ptr<ol_queue_impl_t> handle_;
};

inline void *malloc(std::size_t size, const device &, const context &, usm::alloc) {
  return std::malloc(size);
}
template <class T> T *malloc_shared(std::size_t count, const queue &) {
  return static_cast<T *>(std::malloc(count * sizeof(T)));
}
inline void free(void *memory, const context &) { std::free(memory); }

} // namespace sycl
