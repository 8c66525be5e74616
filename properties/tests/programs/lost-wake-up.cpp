// deadlock: the flag is set without the lock, between the waiter's test and its wait.
#include "mended.h"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

int main() {
  std::mutex mutex;
  std::condition_variable changed;
  std::atomic<bool> stop = false;
  const std::jthread worker([&] {
    std::unique_lock lock(mutex);
    changed.wait(lock, [&] { return stop.load(); });
  });
  {
    std::unique_lock lock(mutex, std::defer_lock);
    if (mended())
      lock.lock();
    stop = true;
  }
  changed.notify_one();
}
