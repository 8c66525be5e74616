// Three threads that add to a count under a lock. With an argument, it is instead the least that a
// fork server can do for such a program: it forks that many children, whose three threads pass a
// futex round as often as the second argument says, and prints the children a second.
#include <atomic>
#include <chrono>
#include <cstdio>
#include <linux/futex.h>
#include <mutex>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

template <class Work> void onThreeThreads(const Work &work) {
  const std::jthread first(work, 1), second(work, 2);
  work(0);
}

void handOff(unsigned times) {
  std::atomic<unsigned> batons[3] = {1, 0, 0};
  onThreeThreads([&](unsigned self) {
    for (unsigned turn = self; turn < times; turn += 3) {
      while (batons[self].exchange(0) == 0)
        syscall(SYS_futex, &batons[self], FUTEX_WAIT_PRIVATE, 0, nullptr);
      batons[(self + 1) % 3] = 1;
      syscall(SYS_futex, &batons[(self + 1) % 3], FUTEX_WAKE_PRIVATE, 1);
    }
  });
}

} // namespace

int main(int count, char **arguments) {
  if (count < 3) {
    std::mutex mutex;
    int sum = 0;
    onThreeThreads([&](unsigned /*self*/) {
      for (int i = 0; i < 30; ++i) {
        const std::scoped_lock lock(mutex);
        ++sum;
      }
    });
    return sum == 90 ? 0 : 1;
  }
  cpu_set_t here{};
  CPU_SET(static_cast<unsigned>(sched_getcpu()), &here);
  sched_setaffinity(0, sizeof here, &here);
  const unsigned long children = std::strtoul(arguments[1], nullptr, 10);
  const auto began = std::chrono::steady_clock::now();
  for (unsigned long i = 0; i < children; ++i) {
    if (fork() == 0) {
      handOff(static_cast<unsigned>(std::strtoul(arguments[2], nullptr, 10)));
      return 0;
    }
    wait(nullptr);
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - began;
  std::printf("%f\n", static_cast<double>(children) / elapsed.count());
}
