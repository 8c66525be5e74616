#pragma once

#include "threads/sanitizers.h"

#include <cstdint>

namespace tenure::executor {

/// Whose code a thread is running. The subject's locks, atomics and allocations are intercepted
/// only on its side, and the harness's side is hidden from TSan.
enum class Side : std::uint8_t { Neither, Harness, Subject, Driver };

/// What a free-running thread must have while it is in the harness, which is not thread-safe.
class Turn {
public:
  virtual void take() = 0;
  virtual void give() = 0;

protected:
  ~Turn() = default;
};

/// Moves this thread to a side for a scope.
class On {
public:
  explicit On(Side side) { move(side); }
  On(const On &) = delete;
  On &operator=(const On &) = delete;
  ~On() { move(outer_); }

  /// Whether the subject is running, under the scheduler.
  static bool subject() { return current == Side::Subject && turn == nullptr; }

  /// Null unless this thread runs free.
  [[gnu::tls_model("initial-exec")]] static inline thread_local Turn *turn = nullptr;

private:
  static void move(Side side) {
    if (turn != nullptr || sanitizers::hasThreadSanitizer)
      announce(side);
    current = side;
  }

  [[gnu::noinline]] static void announce(Side side) {
    const bool crosses = turn != nullptr && (current < Side::Subject) != (side < Side::Subject);
    if (crosses && side >= Side::Subject)
      turn->give();
    if (current == Side::Harness && side != Side::Harness)
      sanitizers::show();
    else if (current != Side::Harness && side == Side::Harness)
      sanitizers::hide();
    if (crosses && side < Side::Subject)
      turn->take();
  }

  [[gnu::tls_model("initial-exec")]] static inline thread_local Side current = Side::Neither;
  Side outer_ = current;
};

/// Runs `body` on the subject's side.
template <class Body> auto inSubject(const Body &body) {
  const On side(Side::Subject);
  return body();
}

/// Orders two threads for TSan, as the program that a scenario stands for would have.
inline void handOver(const void *token) {
  const On shown(Side::Neither);
  sanitizers::release(token);
}

inline void takeOver(const void *token) {
  const On shown(Side::Neither);
  sanitizers::acquire(token);
}

} // namespace tenure::executor
