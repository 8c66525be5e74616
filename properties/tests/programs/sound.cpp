// Correct programs, one for each way of waiting, and some that the search must refuse or explain.
// The first argument names one.
#include <atomic>
#include <chrono>
#include <csignal>
#include <fstream>
#include <functional>
#include <future>
#include <iostream>
#include <map>
#include <mutex>
#include <poll.h>
#include <random>
#include <semaphore.h>
#include <shared_mutex>
#include <sys/wait.h>
#include <thread>
#include <threads.h>
#include <unistd.h>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void require(bool holds) {
  if (!holds)
    std::abort();
}

void both(const std::function<void()> &first, const std::function<void()> &second) {
  const std::jthread one(first), two(second);
}

/// Two threads add to a count in two steps, between which anything but `Guard` would let them in.
template <class Guard> void exclude(const Guard &guarded) {
  std::atomic<int> count = 0;
  const auto add = [&] {
    guarded([&] {
      const int before = count;
      sched_yield();
      count = before + 1;
    });
  };
  both(add, add);
  require(count == 2);
}

void locks() {
  std::shared_timed_mutex shared;
  exclude([&](const auto &work) {
    while (!shared.try_lock_for(1ms)) {
    }
    work();
    shared.unlock();
  });
  pthread_spinlock_t spin = 0;
  pthread_spin_init(&spin, 0);
  exclude([&](const auto &work) { pthread_spin_lock(&spin), work(), pthread_spin_unlock(&spin); });
  sem_t semaphore;
  sem_init(&semaphore, 0, 1);
  exclude([&](const auto &work) { sem_wait(&semaphore), work(), sem_post(&semaphore); });
  mtx_t c11;
  mtx_init(&c11, mtx_plain);
  exclude([&](const auto &work) { mtx_lock(&c11), work(), mtx_unlock(&c11); });
  pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
  require(pthread_mutex_unlock(&checked) == EPERM && pthread_mutex_lock(&checked) == 0 &&
          pthread_mutex_lock(&checked) == EDEADLK);
}

void meetings() {
  std::atomic<int> arrived = 0;
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  const auto meet = [&] {
    for (int round = 1; round <= 3; ++round) {
      ++arrived;
      pthread_barrier_wait(&barrier);
      require(arrived >= 2 * round);
    }
  };
  both(meet, meet);
  both([&] { arrived.wait(6); }, [&] { arrived = 0, arrived.notify_one(); });
  require(std::async(std::launch::async, [] { return 5; }).get() == 5);
  thrd_t c11 = 0;
  int result = 0;
  thrd_create(&c11, [](void *) { return 3; }, nullptr);
  require(thrd_join(c11, &result) == thrd_success && result == 3);
}

void spins() {
  std::atomic<int> turn = 0;
  const auto play = [&](int mine) {
    for (; mine < 4; mine += 2) {
      while (turn != mine) {
      }
      ++turn;
    }
  };
  both([&] { play(1); }, [&] { play(0); });
}

/// An hour passes, and the watchdog stays quiet.
void hours() {
  const Clock::time_point began = Clock::now();
  std::promise<void> done;
  both([&] { require(done.get_future().wait_for(2h) == std::future_status::ready); },
       [&] {
         std::this_thread::sleep_for(1h);
         for (const auto until = Clock::now() + 5ms; Clock::now() < until;) {
         }
         done.set_value();
       });
  require(Clock::now() - began >= 1h && Clock::now() - began < 61min);
}

void polling() {
  std::atomic<bool> done = false;
  both(
      [&] {
        for (int tries = 0; !done; ++tries) {
          require(tries < 50);
          std::this_thread::sleep_for(10ms);
        }
      },
      [&] {
        for (int i = 0; i < 20; ++i)
          std::cout << std::string(100, 'x') << '\n';
        done = true;
      });
}

void endings() {
  pthread_t sleeper = 0;
  const auto sleepForEver = [](void *) -> void * {
    for (;;)
      sleep(1);
  };
  pthread_create(&sleeper, nullptr, sleepForEver, nullptr);
  void *result = nullptr;
  require(pthread_cancel(sleeper) == 0 && pthread_join(sleeper, &result) == 0 &&
          result == PTHREAD_CANCELED);
  std::thread([] { std::cout << "the last thread\n"; }).detach();
  pthread_exit(nullptr);
}

void pipes() {
  int ends[2];
  require(pipe(ends) == 0);
  char byte = 0;
  pollfd readable{ends[0], POLLIN, 0};
  both([&] { require(poll(&readable, 1, -1) == 1 && read(ends[0], &byte, 1) == 1); },
       [&] { require(write(ends[1], "x", 1) == 1); });
  require(byte == 'x' && poll(&readable, 1, 2) == 0);
}

/// The scheduler's own signal may come at any moment, and no call may fail because of it.
void probed() {
  int ends[2];
  require(pipe(ends) == 0);
  const pid_t parent = getpid(), child = fork();
  if (child == 0) {
    for (int sent = 0; sent < 20; ++sent, usleep(100))
      kill(parent, SIGURG);
    _exit(write(ends[1], "x", 1) == 1 ? 0 : 1);
  }
  pollfd readable{ends[0], POLLIN, 0};
  require(poll(&readable, 1, -1) == 1 && waitpid(child, nullptr, 0) == child);
}

void child() {
  const pid_t child = fork();
  if (child == 0)
    _exit(std::async(std::launch::async, [] { return 4; }).get());
  int status = 0;
  require(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 4);
}

void signals() {
  static sem_t caught;
  sem_init(&caught, 0, 0);
  std::signal(SIGALRM, [](int) { sem_post(&caught); });
  ualarm(2000, 0);
  while (sem_wait(&caught) != 0) {
  }
}

/// Takes a lock as often as `number` says.
void varyBy(std::size_t number) {
  std::mutex mutex;
  const auto lock = [&] {
    for (std::size_t i = 0; i < number % 64; ++i)
      delete new std::scoped_lock(mutex);
  };
  both(lock, lock);
}

void seeds() {
  require(std::thread::hardware_concurrency() == 4);
  const auto block = std::make_unique<int>();
  varyBy(std::random_device()() + static_cast<std::size_t>(time(nullptr)) +
         (std::hash<const void *>()(block.get()) >> 12) +
         (std::hash<const void *>()(&block) >> 12));
}

/// It counts its runs in a file.
void restless() {
  std::ofstream file(std::getenv("RUNS_FILE"), std::ios::app);
  varyBy(static_cast<std::size_t>((file << 'x' << std::flush).tellp()));
}

void endless() {
  std::atomic<bool> never = false;
  const std::jthread worker([&] {
    while (!never)
      std::this_thread::sleep_for(1ms);
  });
}

} // namespace

int main(int /*count*/, char **arguments) {
  const std::map<std::string, void (*)()> programs{
      {"locks", locks},   {"meetings", meetings},     {"spins", spins},
      {"hours", hours},   {"polling", polling},       {"endings", endings},
      {"pipes", pipes},   {"child", child},           {"signals", signals},
      {"seeds", seeds},   {"restless", restless},     {"endless", endless},
      {"probed", probed}, {"stuck", [] { pause(); }}, {"status", [] { std::exit(7); }}};
  programs.at(arguments[1])();
}
