// crash: a reader spins on a flag that is set before the data is there.
#include "mended.h"

#include <atomic>
#include <memory>
#include <thread>

int main() {
  std::atomic<bool> ready = false;
  std::unique_ptr<int> value;
  std::atomic<int *> published = nullptr;
  const std::jthread writer([&] {
    ready = !mended();
    value = std::make_unique<int>(7);
    published = value.get();
    ready = true;
  });
  while (!ready) {
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(1)); // It is meant to be enough.
  return *published - 7;
}
