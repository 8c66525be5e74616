#pragma once

#include <llvm/ADT/ScopeExit.h>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <vector>

namespace tenure::liboffload {

/// Serialises the calls that create and destroy programs and look up symbols. liboffload 22
/// allocates and lists these with no lock, so two threads can be given the same memory for
/// different kernels.
///
/// A destroy never waits for this lock. It may come from a library that is unloading, under the
/// dynamic loader's lock, which the call in progress may need. That call's thread runs it instead.
class ProgramLock {
public:
  /// liboffload's state belongs to the process, so all adapters share one lock. It is never
  /// destroyed, because programs are still destroyed during exit.
  static ProgramLock &ofProcess() {
    [[clang::no_destroy]] static ProgramLock lock;
    return lock;
  }

  template <class Call> auto run(const Call &call) {
    std::unique_lock lock(mutex_);
    free_.wait(lock, [&] { return !busy_; });
    return runLocked(lock, call);
  }

  /// If `destroy` has to be deferred, its result is lost and this returns a default one.
  template <class Destroy> auto runOrDefer(const Destroy &destroy) {
    std::unique_lock lock(mutex_);
    if (!busy_)
      return runLocked(lock, destroy);
    deferred_.emplace_back([destroy] { std::ignore = destroy(); });
    return decltype(destroy())();
  }

private:
  template <class Call> auto runLocked(std::unique_lock<std::mutex> &lock, const Call &call) {
    busy_ = true;
    lock.unlock();
    const llvm::scope_exit unlock([&] {
      for (lock.lock(); !deferred_.empty(); lock.lock()) {
        const std::function<void()> next = std::move(deferred_.back());
        deferred_.pop_back();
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
  std::vector<std::function<void()>> deferred_;
};

} // namespace tenure::liboffload
