// How a function of the C library is intercepted. The same hooks serve in two forms: a subject is
// linked with `--wrap` for each, and a program gets them from a preloaded library.
#pragma once

#include "tenure/scheduler/hooks.h"
#include "tenure/scheduler/sanitizers.h"

#include <cerrno>
#include <ctime>
#include <dlfcn.h>
#include <pthread.h>
#include <utility>

#ifdef TENURE_PRELOAD
#define TENURE_HOOK_PREFIX ""
/// The function that a hook stands in for.
#define TENURE_REAL(name)                                                                          \
  reinterpret_cast<decltype(&::name)>([] {                                                         \
    [[gnu::section("tenure_real"), gnu::retain]] static constinit RealFunction real{#name};        \
    return real.get();                                                                             \
  }())
#else
#define TENURE_HOOK_PREFIX "__wrap_"
#define TENURE_REAL(name) (::name)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarators.
/// Begins the definition of what is called in place of `name`.
#define TENURE_DEFINE_HOOK(Result, name, parameters)                                               \
  [[gnu::visibility("default")]] Result hook##name parameters asm(TENURE_HOOK_PREFIX #name);       \
  Result hook##name parameters

/// A hook that returns what follows `arguments` if the scheduler controls the caller, and else
/// calls the real function.
#define TENURE_HOOK(Result, name, parameters, arguments, ...)                                      \
  TENURE_DEFINE_HOOK(Result, name, parameters) {                                                   \
    return On::scheduled() ? (__VA_ARGS__) : TENURE_REAL(name) arguments;                          \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace tenure::scheduler {

/// The next definition of a name after the preloaded one.
struct RealFunction {
  const char *name;
  void *address = nullptr;

  void *get() { return address != nullptr ? address : address = dlsym(RTLD_NEXT, name); }
};

/// Runs `body` with the scheduler, on the harness's side, and leaves `errno` as it was.
template <class Body> auto withScheduler(const Body &body) {
#ifdef TENURE_PRELOAD // A subject's hooks are only those after which `errno` means nothing.
  struct KeptErrno {
    int value = errno;
    ~KeptErrno() { errno = value; }
  } const kept;
#endif
  const On harness(Side::Harness);
  return body(*hooks.scheduler);
}

/// Fails the case if `object` is in freed memory.
void checkNotFreed(PointKind operation, const void *object);
/// A scheduling point, if the subject is running.
void pointAt(PointKind operation, const void *object);
/// One before an operation on `object`, which must not be freed by then.
void pointBefore(PointKind operation, const void *object);
/// One after an operation that lets another thread go on, if the scheduler sees no atomics.
void pointAfter(const void *object);

// Each form of the hooks has its own of these.
/// Whether instrumented code that is loaded now is to be watched.
bool mayBeInstrumented();
/// Such code has been found.
void beginInstrumented();
/// `malloc`, as if the code under test had called it.
void *allocateAsCaller(std::size_t size);

/// With no point before them.
int lockMutex(pthread_mutex_t *mutex, Time deadline);
int unlockMutex(pthread_mutex_t *mutex);
/// Return what `pthread_cond_timedwait` and `pthread_cond_signal` would.
int waitForCondition(pthread_cond_t *condition, pthread_mutex_t *mutex, Time deadline);
int notifyCondition(pthread_cond_t *condition, std::size_t most);
int sleepUntil(Time deadline);

/// What a program's `clock` shows when a case begins.
Time epochOf(clockid_t clock);
/// Null is `never`.
Time deadlineAt(clockid_t clock, const timespec *time);
Time deadlineAfter(const timespec *duration);

} // namespace tenure::scheduler
