// double-destroy: the count is read again after it was lowered, so both owners see zero.
#include "mended.h"

#include <mutex>
#include <thread>

int main() {
  std::timed_mutex mutex;
  int owners = 2;
  void *const buffer = std::malloc(64);
  const auto letGo = [&] {
    std::unique_lock lock(mutex);
    --owners;
    if (!mended()) {
      lock.unlock();
      lock.lock();
    }
    if (owners == 0)
      std::free(buffer);
  };
  const std::jthread other(letGo);
  letGo();
}
