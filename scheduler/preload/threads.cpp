// The threads that a program starts.
#include "preload.h"

#include <bit>
#include <map>
#include <threads.h>
#include <unordered_map>

namespace tenure::scheduler {
namespace {

using Thread = Scheduler::Thread;

struct Start {
  Thread &thread;
  void *(*function)(void *);
  void *argument;
  void *signalStack;
  /// Whether code that is not instrumented starts it.
  bool unseen;
};

constexpr std::size_t signalStackSize = std::size_t{1} << 16;

constinit pthread_key_t endKey{};
/// Where in a `pthread_t` the kernel clears the thread's id when it is gone.
constinit std::size_t kernelIdOffset = 0;
constinit std::unordered_map<pthread_t, Thread *> *threadsByHandle = nullptr;
/// Of the threads that have yet to run.
constinit std::map<ThreadId, Start> *starts = nullptr;
/// By thread, where the memory is watched.
constinit std::vector<AddressRange> *stacks = nullptr;

/// The C library gives an ended thread's stack, with its thread-local variables, to a new one.
void takeStack(ThreadId thread) {
  const On harness(Side::Harness);
  pthread_attr_t attributes;
  void *start = nullptr;
  std::size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0)
    return;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  stacks->resize(std::max<std::size_t>(stacks->size(), thread + 1));
  hooks.memory->forget((*stacks)[thread] = AddressRange::of(start, size));
}

/// Room to report a stack overflow in.
void *newSignalStack() { return channel->request.detailed ? new char[signalStackSize] : nullptr; }

void adopt(void *signalStack) {
  if (const stack_t stack{signalStack, 0, signalStackSize}; signalStack != nullptr)
    sigaltstack(&stack, nullptr);
  pthread_setspecific(endKey, std::bit_cast<void *>(std::uintptr_t{1}));
}

/// Thread-local destructors run before those of keys, which run in rounds. So a thread ends in this
/// key's last round, when it has run all of its own code.
void endThread(void *value) {
  const auto round = std::bit_cast<std::uintptr_t>(value);
  if (round < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(endKey, std::bit_cast<void *>(round + 1));
  } else if (On::scheduled() && hooks.scheduler->liveThreads() > 1) { // The last goes on to exit.
    On::moveTo(Side::Neither);
    hooks.scheduler->leave(std::bit_cast<const pid_t *>(pthread_self() + kernelIdOffset));
  }
}

void *runThread(void *data) {
  const Start start = *static_cast<Start *>(data);
  hooks.scheduler->enter(start.thread);
  starts->erase(start.thread.id);
  adopt(start.signalStack);
  if (hooks.memory != nullptr)
    takeStack(start.thread.id);
  caller.unseen = start.unseen ? 1 : 0;
  On::moveTo(Side::Subject);
  return start.function(start.argument);
}

int createThread(pthread_t *handle, const pthread_attr_t *attributes, void *(*function)(void *),
                 void *argument) {
  Start *start = withScheduler([&](Scheduler &scheduler) {
    Thread &made = scheduler.thread(++channel->result.threads);
    const Start added{made, function, argument, newSignalStack(), caller.unseen != 0};
    return &starts->emplace(made.id, added).first->second;
  });
  Thread &thread = start->thread;
  if (const On quietly(Side::Service);
      const int error = TENURE_REAL(pthread_create)(handle, attributes, runThread, start)) {
    starts->erase(thread.id);
    return error;
  }
  withScheduler([&](Scheduler &scheduler) {
    (*threadsByHandle)[*handle] = &thread;
    scheduler.spawn(thread);
  });
  pointAt(PointKind::Spawn, &thread);
  return 0;
}

Thread *threadOf(pthread_t handle) {
  const auto found = threadsByHandle->find(handle);
  return found == threadsByHandle->end() || handle == pthread_self() ? nullptr : found->second;
}

int joinThread(pthread_t handle, void **result, Time deadline, int ifAlive = ETIMEDOUT) {
  if (const Thread *thread = threadOf(handle)) {
    pointAt(PointKind::Join, thread);
    while (
        !withScheduler([&](Scheduler &scheduler) { return scheduler.join(*thread, deadline); })) {
      pthread_testcancel();
      if (hooks.scheduler->now() >= deadline)
        return ifAlive;
    }
  }
  const On quietly(Side::Service);
  return TENURE_REAL(pthread_join)(handle, result);
}

int cancelThread(pthread_t handle) {
  Thread *thread = threadOf(handle);
  pointAt(PointKind::Notify, thread);
  const int result = TENURE_REAL(pthread_cancel)(handle);
  if (thread != nullptr)
    withScheduler([&](Scheduler &scheduler) { scheduler.interrupt(*thread); });
  return result;
}

int toC11(int error) {
  if (error == EBUSY || error == ETIMEDOUT)
    return error == EBUSY ? thrd_busy : thrd_timedout;
  return error == 0 ? thrd_success : thrd_error;
}

pthread_mutex_t *posix(mtx_t *mutex) { return reinterpret_cast<pthread_mutex_t *>(mutex); }
pthread_cond_t *posix(cnd_t *condition) { return reinterpret_cast<pthread_cond_t *>(condition); }

int createC11(thrd_t *handle, thrd_start_t function, void *argument) {
  // An `int` is returned in the same register as a pointer.
  void *const code = reinterpret_cast<void *>(function);
  return toC11(createThread(handle, nullptr, reinterpret_cast<void *(*)(void *)>(code), argument));
}

int joinC11(thrd_t handle, int *result) {
  void *returned = nullptr;
  const int error = joinThread(handle, &returned, never);
  if (result != nullptr)
    *result = static_cast<int>(std::bit_cast<std::intptr_t>(returned));
  return toC11(error);
}

} // namespace

void prepareThreads() {
  pthread_key_create(&endKey, endThread);
  // As the C library describes the field to debuggers: its size, its count and its offset.
  kernelIdOffset =
      static_cast<const std::uint32_t *>(dlsym(RTLD_DEFAULT, "_thread_db_pthread_tid"))[2];
  threadsByHandle = new std::unordered_map<pthread_t, Thread *>;
  starts = new std::map<ThreadId, Start>;
  stacks = new std::vector<AddressRange>;
}

std::vector<AddressRange> unusedStacks() {
  std::map<std::uintptr_t, ThreadId> lastUsers;
  for (ThreadId id = 0; id < stacks->size(); ++id)
    lastUsers[(*stacks)[id].begin] = id;
  std::vector<AddressRange> unused;
  for (const auto &[start, id] : lastUsers)
    if (const Thread &thread = hooks.scheduler->thread(id); !thread.isAlive())
      unused.push_back((*stacks)[id]);
    else if (const auto top = std::bit_cast<std::uintptr_t>(thread.parkedAt);
             (*stacks)[id].contains(top) && id != hooks.scheduler->current())
      unused.push_back({start, top});
  return unused;
}

std::vector<AddressRange> unstartedArguments() {
  std::vector<AddressRange> all;
  for (const auto &[id, start] : *starts)
    all.push_back(
        AddressRange::of(static_cast<const void *>(&start.argument), sizeof start.argument));
  return all;
}

void beginMainThread() {
  (*threadsByHandle)[pthread_self()] = &hooks.scheduler->thread(mainThread);
  adopt(newSignalStack());
}

// clang-format off
TENURE_HOOK(int, pthread_create, (pthread_t *handle, const pthread_attr_t *attributes, void *(*function)(void *), void *argument),
  (handle, attributes, function, argument), createThread(handle, attributes, function, argument))
TENURE_HOOK(int, pthread_join, (pthread_t handle, void **result), (handle, result), joinThread(handle, result, never))
TENURE_HOOK(int, pthread_tryjoin_np, (pthread_t handle, void **result), (handle, result),
  joinThread(handle, result, Time::min(), EBUSY))
TENURE_HOOK(int, pthread_timedjoin_np, (pthread_t handle, void **result, const timespec *until), (handle, result, until),
  joinThread(handle, result, deadlineAt(CLOCK_REALTIME, until)))
TENURE_HOOK(int, pthread_clockjoin_np, (pthread_t handle, void **result, clockid_t clock, const timespec *until),
  (handle, result, clock, until), joinThread(handle, result, deadlineAt(clock, until)))
TENURE_HOOK(int, pthread_cancel, (pthread_t handle), (handle), cancelThread(handle))

// C11's threads are POSIX's, but the C library calls those by names that cannot be intercepted.
TENURE_HOOK(int, thrd_create, (thrd_t *handle, thrd_start_t function, void *argument), (handle, function, argument),
  createC11(handle, function, argument))
TENURE_HOOK(int, thrd_join, (thrd_t handle, int *result), (handle, result), joinC11(handle, result))
TENURE_HOOK(int, thrd_sleep, (const timespec *duration, timespec *left), (duration, left), nanosleep(duration, left))
TENURE_HOOK(void, thrd_yield, (), (), void(sched_yield()))
TENURE_HOOK(int, mtx_lock, (mtx_t *mutex), (mutex), toC11(pthread_mutex_lock(posix(mutex))))
TENURE_HOOK(int, mtx_trylock, (mtx_t *mutex), (mutex), toC11(pthread_mutex_trylock(posix(mutex))))
TENURE_HOOK(int, mtx_timedlock, (mtx_t *mutex, const timespec *until), (mutex, until),
  toC11(pthread_mutex_timedlock(posix(mutex), until)))
TENURE_HOOK(int, mtx_unlock, (mtx_t *mutex), (mutex), toC11(pthread_mutex_unlock(posix(mutex))))
TENURE_HOOK(int, cnd_wait, (cnd_t *condition, mtx_t *mutex), (condition, mutex),
  toC11(pthread_cond_wait(posix(condition), posix(mutex))))
TENURE_HOOK(int, cnd_timedwait, (cnd_t *condition, mtx_t *mutex, const timespec *until), (condition, mutex, until),
  toC11(pthread_cond_timedwait(posix(condition), posix(mutex), until)))
TENURE_HOOK(int, cnd_signal, (cnd_t *condition), (condition), toC11(pthread_cond_signal(posix(condition))))
TENURE_HOOK(int, cnd_broadcast, (cnd_t *condition), (condition), toC11(pthread_cond_broadcast(posix(condition))))
TENURE_HOOK(void, call_once, (once_flag *once, void (*initialise)()), (once, initialise),
  void(pthread_once(reinterpret_cast<pthread_once_t *>(once), initialise)))
// clang-format on

} // namespace tenure::scheduler
