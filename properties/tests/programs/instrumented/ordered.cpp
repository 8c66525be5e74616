// ordered NAME: threads that share plain memory, in each way that is no race and leaks nothing.
#include "prebuilt.h"

#include <array>
#include <cstring>
#include <fcntl.h>
#include <future>
#include <latch>
#include <semaphore.h>
#include <shared_mutex>
#include <sys/mman.h>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

namespace {

int shared = 0;

void require(bool holds) {
  if (!holds)
    std::abort();
}

template <class One, class Other> void both(const One &one, const Other &other) {
  const std::jthread first(one), second(other);
}

/// `signal` comes after a write, and `await` before a read.
template <class Signal, class Await> void publish(const Signal &signal, const Await &await) {
  const int value = shared + 1;
  both([&] { shared = value, signal(); }, [&] { await(), require(shared == value); });
}

template <class Ready> void spinUntil(const Ready &ready) {
  while (!ready())
    std::this_thread::yield();
}

void locks() {
  std::shared_mutex lock;
  both(
      [&] {
        const std::scoped_lock held(lock);
        ++shared;
      },
      [&] {
        const std::shared_lock held(lock);
        require(shared >= 0);
      });
  std::once_flag once;
  const auto initialise = [&] {
    static const std::vector<int> guarded(3, 1);
    std::call_once(once, [] { shared = 7; });
    require(shared + guarded[2] == 8);
  };
  both(initialise, initialise);
}

void waits() {
  std::promise<void> promise;
  const std::future<void> future = promise.get_future();
  publish([&] { promise.set_value(); }, [&] { future.wait(); });
  std::latch latch(1);
  publish([&] { latch.count_down(); }, [&] { latch.wait(); });
  sem_t semaphore;
  sem_init(&semaphore, 0, 0);
  publish([&] { sem_post(&semaphore); }, [&] { sem_wait(&semaphore); });
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, 2);
  publish([&] { pthread_barrier_wait(&barrier); }, [&] { pthread_barrier_wait(&barrier); });
  std::promise<void> atExit;
  const std::future<void> exited = atExit.get_future();
  publish([&] { atExit.set_value_at_thread_exit(); }, [&] { exited.wait(); });
  const int returned = std::async(std::launch::async, [] { return ++shared; }).get();
  require(returned == shared);
}

void atomics() {
  std::atomic<bool> ready = false;
  publish(
      [&] {
        std::atomic_thread_fence(std::memory_order_release),
            ready.store(true, std::memory_order_relaxed);
      },
      [&] {
        spinUntil([&] { return ready.load(std::memory_order_relaxed); });
        std::atomic_thread_fence(std::memory_order_acquire);
      });
  auto text = std::make_shared<std::string>(100, 'x');
  std::jthread reader([copy = text] { require(copy->back() == 'x'); });
  text.reset();
  // Neighbouring bytes are different places.
  alignas(8) std::array<char, 2> bytes{};
  both([&] { bytes[0] = 1; }, [&] { bytes[1] = 1; });
}

void prebuilt() {
  const auto add = [] { spinLock(), ++shared, spinUnlock(); };
  both(add, add);
  both(add, [] { underLock([] { ++shared; }); });
  Gate &door = gate();
  publish([&] { door.open(); }, [&] { spinUntil([&] { return door.isOpen(); }); });
  std::shared_ptr<int> one(&shared, [](int *value) { *value = 0; }), other = one;
  both([&] { ++*one, dropReference(one); }, [&] { other.reset(); });
}

void pipes() {
  std::array<int, 2> ends{};
  require(pipe2(ends.data(), O_NONBLOCK) == 0);
  char byte = 0;
  publish([&] { require(write(ends[1], "x", 1) == 1); },
          [&] { spinUntil([&] { return read(ends[0], &byte, 1) == 1; }); });
}

/// Threads that never meet get each other's stacks and blocks.
void reuse() {
  const auto work = [] {
    thread_local std::string own;
    std::array<char, 32> local{};
    own = std::strcpy(local.data(), "longer than a string's buffer"); // NOLINT(*.strcpy)
    try {
      throw std::runtime_error(own);
    } catch (const std::runtime_error &error) {
      require(own == error.what());
    }
  };
  for (int i = 0; i < 3; ++i)
    std::thread(work).detach();
  std::this_thread::sleep_for(std::chrono::seconds(1));
}

/// Blocks that are never freed, but can still be reached.
void kept() {
  static int *volatile middle = &(new int[10])[5];
  static auto *volatile nested = new std::vector<std::string>(2, std::string(50, 'x'));
  thread_local int *volatile own = new int;
  *static_cast<int **>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) = new int;
  std::thread([] {
    const auto held = std::make_unique<int>();
    std::this_thread::sleep_for(std::chrono::hours(1));
  }).detach();
  const auto onTheStack = std::make_unique<int>();
  std::exit(middle != nullptr && nested != nullptr && own != nullptr ? 0 : 1);
}

/// A child runs outside the scheduler, whether or not it starts the program again.
void children() {
  for (const bool again : {false, true}) {
    if (fork() == 0) {
      if (again)
        execl("/proc/self/exe", "ordered", "locks", nullptr);
      locks();
      _exit(again ? 1 : 0);
    }
    int status = 1;
    require(wait(&status) > 0 && status == 0);
  }
}

} // namespace

int main(int /*count*/, char **arguments) {
  const std::initializer_list<std::pair<std::string_view, void (*)()>> programs{
      {"locks", locks}, {"waits", waits}, {"atomics", atomics}, {"prebuilt", prebuilt},
      {"pipes", pipes}, {"reuse", reuse}, {"kept", kept},       {"children", children}};
  for (const auto &[name, program] : programs)
    if (name == arguments[1])
      return program(), 0;
  return 2;
}
