#pragma once

#include <cstdint>
#include <utility>

namespace tenure::scheduler {

/// Whose code a thread is running.
enum class Side : std::uint8_t {
  /// None that the scheduler has to do with.
  Neither,
  /// The harness's, which is not intercepted.
  Harness,
  /// The code under test. Its locks, atomics and allocations are scheduling points.
  Subject,
  /// Code that serves the subject. Its waits are intercepted, but nothing interrupts it.
  Service,
  /// A real driver's, which is not intercepted.
  Driver,
};

/// What a thread that runs without the baton holds while it is in the harness, which is not
/// thread-safe.
class HarnessLock {
public:
  virtual void lock() = 0;
  virtual void unlock() = 0;

protected:
  ~HarnessLock() = default;
};

/// Moves this thread to a side for a scope.
class On {
public:
  explicit On(Side side) { moveTo(side); }
  On(const On &) = delete;
  On &operator=(const On &) = delete;
  ~On() { moveTo(outer_); }

  static Side side() { return current; }
  /// Whether the subject is running, under the scheduler.
  static bool subject() { return current == Side::Subject && harnessLock == nullptr; }
  /// Whether this thread's waits have to go through the scheduler.
  static bool scheduled() { return subject() || current == Side::Service; }

  /// For a move that no scope ends. Returns the side that the thread was on.
  static Side moveTo(Side side) {
    if (harnessLock != nullptr)
      passLock(side);
    return std::exchange(current, side);
  }

  /// Null unless this thread runs without the baton.
  [[gnu::tls_model("initial-exec")]] static inline thread_local HarnessLock *harnessLock = nullptr;

private:
  static bool needsLock(Side side) { return side == Side::Neither || side == Side::Harness; }

  [[gnu::noinline]] static void passLock(Side side) {
    if (needsLock(current) != needsLock(side))
      needsLock(side) ? harnessLock->lock() : harnessLock->unlock();
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local Side current = Side::Neither;
  Side outer_ = current;
};

/// Runs `body` on the subject's side.
template <class Body> auto inSubject(const Body &body) {
  const On side(Side::Subject);
  return body();
}

} // namespace tenure::scheduler
