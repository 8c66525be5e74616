#pragma once

#include <mutex>

namespace tenure::checker {

/// A mutex by which a thread knows that it is inside the checker.
class CountedMutex {
public:
  void lock() {
    ++held;
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    --held;
  }

  static inline thread_local unsigned held = 0;

private:
  std::mutex mutex_;
};

} // namespace tenure::checker
