// What the runtime must know about a thread that calls `exit`.
#pragma once

#include <exception>

namespace tenure::core {

/// Whether `error` is, or wraps, the one that the runtime throws after shutdown.
bool saysShutDown(std::exception_ptr error) noexcept;

/// Whether `exit` is on this thread's stack. It unwinds, so ask only before a wait that could never
/// end: a static's destructor may run before any of the runtime's exit handlers.
bool insideExit() noexcept;

/// From now on, another thread that does not catch "the runtime has shut down" ends by itself. It
/// would otherwise abort a process that is already leaving with a status of its own.
void keepExitStatus() noexcept;

/// Counts the driver's calls that this thread is inside. A signal's handler or a callback may call
/// `exit` there, and the interrupted call may hold the driver's locks.
class InDriver {
public:
  InDriver() { ++depth; }
  InDriver(const InDriver &) = delete;
  InDriver &operator=(const InDriver &) = delete;
  ~InDriver() { --depth; }

  [[gnu::tls_model("initial-exec")]] static inline thread_local unsigned depth = 0;
};

/// The same for waits and callbacks, inside which the runtime itself never calls the driver.
class InDriverWait : InDriver {
public:
  InDriverWait() { ++depth; }
  InDriverWait(const InDriverWait &) = delete;
  InDriverWait &operator=(const InDriverWait &) = delete;
  ~InDriverWait() { --depth; }

  [[gnu::tls_model("initial-exec")]] static inline thread_local unsigned depth = 0;
};

} // namespace tenure::core
