// As little of SYCL as `--sycl` needs, on liboffload 22, with two faults. It shuts liboffload down
// from a static's destructor, which may run before that of a user's queue. And of several kernels
// with one name it runs only the first that it met. Kernels run on the host.
#pragma once

#include <offload/OffloadAPI.h>

#include <map>
#include <memory>
#include <mutex>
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

struct context {};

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
  explicit queue(const device &on) : device_(on) {
    ol_queue_handle_t made = nullptr;
    olCreateQueue(on.handle, &made);
    handle_.reset(made, olDestroyQueue);
  }

  context get_context() const { return {}; }
  device get_device() const { return device_; }
  void wait() { olSyncQueue(handle_.get()); }

  template <class Name, class Body> event single_task(const std::vector<event> &, Body body) {
    if (isFirstBody(typeid(Name *).name(), &typeid(Body)))
      body();
    return {};
  }

private:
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
