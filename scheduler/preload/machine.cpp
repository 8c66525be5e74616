// What else would differ from one run or one machine to the next: the time, random numbers and the
// number of cores.
#include "preload.h"

#include <sys/random.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <unistd.h>

namespace tenure::scheduler {
namespace {

using std::chrono::microseconds;
using std::chrono::seconds;

/// Those of CPU time stay real.
bool isVirtual(clockid_t clock) {
  return clock >= 0 && clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID;
}

timespec read(clockid_t clock) {
  const bool subject = On::subject();
  const Time now = epochOf(clock) + withScheduler([&](Scheduler &scheduler) {
                     return subject ? scheduler.readClock() : scheduler.now();
                   });
  return {now / seconds(1), (now % seconds(1)).count()};
}

int sleepFor(Time duration) { return sleepUntil(hooks.scheduler->now() + duration); }

std::uint32_t nextRandom() {
  static constinit std::uint64_t drawn = 0;
  return static_cast<std::uint32_t>(mix(0, ++drawn));
}

void fillRandomly(void *buffer, std::size_t size) {
  std::ranges::generate(std::span(static_cast<unsigned char *>(buffer), size),
                        [] { return static_cast<unsigned char>(nextRandom()); });
}

/// The program is kept on one core, and would start too few threads if it knew.
constexpr int cores = 4;

int listCores(std::size_t size, cpu_set_t *set) {
  CPU_ZERO_S(size, set);
  for (std::size_t core = 0; core < cores; ++core)
    CPU_SET_S(core, size, set);
  return 0;
}

} // namespace

TENURE_DEFINE_HOOK(int, clock_gettime, (clockid_t clock, timespec *time)) {
  if (!On::scheduled() || !isVirtual(clock))
    return TENURE_REAL(clock_gettime)(clock, time);
  *time = read(clock);
  return 0;
}

TENURE_DEFINE_HOOK(int, gettimeofday, (timeval * time, void *zone)) {
  const int result = TENURE_REAL(gettimeofday)(time, zone);
  if (On::scheduled() && time != nullptr) {
    const timespec now = read(CLOCK_REALTIME);
    *time = {now.tv_sec, now.tv_nsec / 1000};
  }
  return result;
}

TENURE_DEFINE_HOOK(time_t, time, (time_t *copy)) {
  const time_t now = On::scheduled() ? read(CLOCK_REALTIME).tv_sec : TENURE_REAL(time)(nullptr);
  return copy != nullptr ? *copy = now : now;
}

TENURE_DEFINE_HOOK(int, clock_nanosleep,
                   (clockid_t clock, int flags, const timespec *time, timespec *left)) {
  if (!On::scheduled() || !isVirtual(clock))
    return TENURE_REAL(clock_nanosleep)(clock, flags, time, left);
  return sleepUntil((flags & TIMER_ABSTIME) != 0 ? deadlineAt(clock, time) : deadlineAfter(time));
}

// clang-format off
TENURE_HOOK(int, timespec_get, (timespec *time, int base), (time, base), *time = read(CLOCK_REALTIME), base)
TENURE_HOOK(int, usleep, (useconds_t duration), (duration), sleepFor(microseconds(duration)))
TENURE_HOOK(unsigned, sleep, (unsigned duration), (duration), sleepFor(seconds(duration)), 0U)

TENURE_HOOK(ssize_t, getrandom, (void *buffer, std::size_t size, unsigned flags), (buffer, size, flags),
  fillRandomly(buffer, size), static_cast<ssize_t>(size))
TENURE_HOOK(int, getentropy, (void *buffer, std::size_t size), (buffer, size), fillRandomly(buffer, size), 0)
TENURE_HOOK(std::uint32_t, arc4random, (), (), nextRandom())
TENURE_HOOK(void, arc4random_buf, (void *buffer, std::size_t size), (buffer, size), fillRandomly(buffer, size))

TENURE_HOOK(int, get_nprocs, (), (), cores)
TENURE_HOOK(long, sysconf, (int name), (name), name == _SC_NPROCESSORS_ONLN ? cores : TENURE_REAL(sysconf)(name))
TENURE_HOOK(int, sched_getaffinity, (pid_t thread, std::size_t size, cpu_set_t *set), (thread, size, set), listCores(size, set))
TENURE_HOOK(int, pthread_getaffinity_np, (pthread_t thread, std::size_t size, cpu_set_t *set), (thread, size, set), listCores(size, set))
TENURE_HOOK(int, sched_setaffinity, (pid_t thread, std::size_t size, const cpu_set_t *set), (thread, size, set), 0)
TENURE_HOOK(int, pthread_setaffinity_np, (pthread_t thread, std::size_t size, const cpu_set_t *set), (thread, size, set), 0)

// `std::random_device` of libstdc++ and of libc++. Either library may come later, with `dlopen`.
// NOLINTBEGIN(bugprone-reserved-identifier)
TENURE_DEFINE_HOOK(unsigned, _ZNSt13random_device9_M_getvalEv, ()) { return arc4random(); }
TENURE_DEFINE_HOOK(unsigned, _ZNSt3__113random_deviceclEv, ()) { return arc4random(); }
// NOLINTEND(bugprone-reserved-identifier)
// clang-format on

} // namespace tenure::scheduler
