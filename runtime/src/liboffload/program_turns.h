#pragma once

#include <llvm/ADT/ScopeExit.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace tenure::liboffload {

/// liboffload 22 makes programs and kernels in an arena, and lists the programs, with no lock. Two
/// threads can be given one kernel's memory, and one of them then runs the other's code. So those
/// calls take turns.
///
/// A destroy never waits for its turn: it may come from an unloading library, under the loader's
/// lock, which the call in progress may need. It is left to that call's thread instead.
class ProgramTurns {
public:
  template <class Call> auto take(const Call &call) {
    std::unique_lock lock(mutex_);
    free_.wait(lock, [&] { return !busy_; });
    return run(lock, call);
  }

  /// If `destroy` has to be left for later, its result is lost and this returns a default one.
  template <class Destroy> auto takeOrLeave(const Destroy &destroy) {
    std::unique_lock lock(mutex_);
    if (!busy_)
      return run(lock, destroy);
    left_.emplace_back([destroy] { std::ignore = destroy(); });
    return decltype(destroy())();
  }

private:
  template <class Call> auto run(std::unique_lock<std::mutex> &lock, const Call &call) {
    busy_ = true;
    lock.unlock();
    const llvm::scope_exit leave([&] {
      for (lock.lock(); !left_.empty(); lock.lock()) {
        const std::function<void()> next = std::move(left_.back());
        left_.pop_back();
        lock.unlock();
        next();
      }
      busy_ = false;
      free_.notify_one();
    });
    return call();
  }

  std::mutex mutex_;
  std::condition_variable free_;
  bool busy_ = false;
  std::vector<std::function<void()>> left_;
};

} // namespace tenure::liboffload
