#pragma once

#include "liboffload/api.h"

#include <llvm/ADT/ScopeExit.h>

#include <condition_variable>
#include <list>
#include <mutex>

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

  template <class Call> ol_result_t run(const Call &call) {
    std::unique_lock lock(mutex_);
    free_.wait(lock, [&] { return !busy_; });
    return runLocked(lock, call);
  }

  /// For the call that creates a program. It sets aside the memory that deferring its destroy
  /// takes.
  template <class Call> ol_result_t create(const Call &call) {
    std::list<Destroy> room(1);
    ol_result_t result = run(call);
    const std::scoped_lock lock(mutex_);
    if (result == OL_SUCCESS)
      spare_.splice(spare_.end(), room);
    return result;
  }

  /// If the call has to be deferred, its result is lost.
  ol_result_t destroy(decltype(&olDestroyProgram) function, ol_program_handle_t program) try {
    std::list<Destroy> room;
    std::unique_lock lock(mutex_);
    if (!spare_.empty())
      room.splice(room.end(), spare_, spare_.begin());
    if (!busy_)
      return runLocked(lock, [&] { return function(program); });
    room.resize(1); // There is no spare only if some programs were not made by an adapter.
    room.front() = {function, program};
    deferred_.splice(deferred_.end(), room);
    return OL_SUCCESS;
  } catch (const std::bad_alloc &) {
    static constexpr ol_error_struct_t noMemory{OL_ERRC_OUT_OF_RESOURCES,
                                                "the host is out of memory"};
    return &noMemory;
  }

private:
  /// It has its function, because another adapter may run it after the one that asked is gone.
  struct Destroy {
    decltype(&olDestroyProgram) function;
    ol_program_handle_t program;
  };

  template <class Call>
  ol_result_t runLocked(std::unique_lock<std::mutex> &lock, const Call &call) {
    busy_ = true;
    lock.unlock();
    const llvm::scope_exit unlock([&] {
      for (lock.lock(); !deferred_.empty(); lock.lock()) {
        const Destroy next = deferred_.back();
        deferred_.pop_back();
        lock.unlock();
        std::ignore = next.function(next.program);
      }
      busy_ = false;
      free_.notify_one();
    });
    return call();
  }

  std::mutex mutex_;
  std::condition_variable free_;
  bool busy_ = false;
  std::list<Destroy> deferred_, spare_;
};

} // namespace tenure::liboffload
