// wrong-status: one return from a wait is taken for a notification.
#include "mended.h"

#include <condition_variable>
#include <mutex>
#include <thread>

int main() {
  std::mutex mutex;
  std::condition_variable ready;
  int result = 0;
  std::unique_lock lock(mutex);
  std::thread worker([&] {
    const std::scoped_lock held(mutex);
    result = 42;
    ready.notify_one();
  });
  for (bool again = true; again; again = mended() && result == 0)
    ready.wait(lock); // NOLINT(bugprone-spuriously-wake-up-functions): that is the bug.
  const int seen = result;
  lock.unlock();
  worker.join();
  return seen == 42 ? 0 : 1;
}
