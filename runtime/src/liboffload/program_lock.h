#pragma once

#include "liboffload/api.h"

#include <llvm/ADT/ScopeExit.h>

#include <condition_variable>
#include <list>
#include <mutex>
#include <variant>

namespace tenure::liboffload {

/// Serialises the calls that create and destroy programs and look up symbols. Every version of
/// liboffload allocates and lists these with no lock, so two threads can be given the same memory
/// for different kernels.
///
/// A destroy never waits for this lock. It may come from a library that is unloading, under the
/// dynamic loader's lock, which the call in progress may need. That call's thread runs it instead.
/// The destroy of a context is put off behind those of programs, which may be its own.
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

  /// These two set aside the memory that deferring the object's destroy takes.
  template <class Call> ol_result_t createProgram(const Call &call) {
    return createContext([&] { return run(call); });
  }

  template <class Call> ol_result_t createContext(const Call &call) {
    std::list<Destroy> room(1);
    ol_result_t result = call();
    const std::scoped_lock lock(mutex_);
    if (result == OL_SUCCESS)
      spare_.splice(spare_.end(), room);
    return result;
  }

  /// Destroys a program or a context. If the call has to be deferred, its result is lost.
  template <class Handle> ol_result_t destroy(ol_result_t (*function)(Handle), Handle handle) try {
    std::list<Destroy> room;
    std::unique_lock lock(mutex_);
    if (!spare_.empty())
      room.splice(room.end(), spare_, spare_.begin());
    if (std::is_same_v<Handle, ol_context_handle_t> && deferred_.empty()) {
      lock.unlock();
      return function(handle);
    }
    if (!busy_)
      return runLocked(lock, [&] { return function(handle); });
    room.resize(1); // There is no spare only if some objects were not made by an adapter.
    room.front() = Deferred<Handle>{function, handle};
    deferred_.splice(deferred_.end(), room);
    return OL_SUCCESS;
  } catch (const std::bad_alloc &) {
    static constexpr ol_error_struct_t noMemory{OL_ERRC_OUT_OF_RESOURCES,
                                                "the host is out of memory"};
    return &noMemory;
  }

private:
  /// It has its function, because another adapter may run it after the one that asked is gone.
  template <class Handle> struct Deferred {
    ol_result_t (*function)(Handle);
    Handle handle;
  };
  using Destroy = std::variant<Deferred<ol_program_handle_t>, Deferred<ol_context_handle_t>>;

  template <class Call>
  ol_result_t runLocked(std::unique_lock<std::mutex> &lock, const Call &call) {
    busy_ = true;
    lock.unlock();
    const llvm::scope_exit unlock([&] {
      // Each stays in the list until it has been made, so that no context overtakes it.
      for (lock.lock(); !deferred_.empty(); deferred_.pop_front()) {
        const Destroy next = deferred_.front();
        lock.unlock();
        std::visit([](const auto &call) { std::ignore = call.function(call.handle); }, next);
        lock.lock();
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
