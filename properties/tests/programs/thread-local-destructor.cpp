// use-after-free: a future is ready before the thread's own destructors have run.
#include "mended.h"

#include <future>
#include <mutex>
#include <thread>

namespace {

struct Pool {
  std::mutex mutex;
  int returned = 0;
};

struct Cache {
  Pool *pool = nullptr;

  ~Cache() {
    const std::scoped_lock lock(pool->mutex);
    ++pool->returned;
  }
};

} // namespace

int main() {
  auto pool = std::make_unique<Pool>();
  std::promise<void> done;
  const std::jthread worker([&done, shared = pool.get()] {
    thread_local Cache cache;
    cache.pool = shared;
    mended() ? done.set_value_at_thread_exit() : done.set_value();
  });
  done.get_future().wait();
  pool.reset();
}
