#include "prebuilt.h"

#include <atomic>
#include <thread>

namespace {

std::atomic_flag taken;

class AtomicGate final : public Gate {
  void open() override { open_ = true; }
  bool isOpen() const override { return open_; }

  std::atomic<bool> open_ = false;
} theGate;

} // namespace

Gate &gate() { return theGate; }

void spinLock() {
  while (taken.test_and_set())
    std::this_thread::yield();
}

void spinUnlock() { taken.clear(); }

void underLock(void (*function)()) {
  spinLock();
  function();
  spinUnlock();
}

void dropReference(std::shared_ptr<int> &reference) { reference.reset(); }
