// wrong-status: a cache is keyed by address, and an entry is removed only after its object is
// freed.
#include "mended.h"

#include <barrier>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

namespace {

struct Context {
  int device = 0;
  char settings[200]{};
};

std::mutex mutex;
std::map<const void *, int> devices;

/// Returns whether the cache had the right device.
bool use(int device) {
  auto context = std::make_unique<Context>(device);
  const void *key = context.get();
  std::unique_lock lock(mutex);
  const int cached = devices.try_emplace(key, device).first->second;
  lock.unlock();
  if (!mended())
    context.reset();
  lock.lock();
  devices.erase(key);
  return cached == device;
}

} // namespace

int main() {
  std::barrier together(2);
  bool theirs = false;
  const std::jthread other([&] {
    theirs = use(1);
    together.arrive_and_wait();
  });
  const bool mine = use(2);
  together.arrive_and_wait();
  return mine && theirs ? 0 : 1;
}
