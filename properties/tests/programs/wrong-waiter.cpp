// deadlock: two threads wait for different things on one condition, and only one is woken.
#include "mended.h"

#include <array>
#include <condition_variable>
#include <mutex>
#include <thread>

int main() {
  std::mutex mutex;
  std::condition_variable changed, arrived;
  int waiting = 0, turn = 0;
  const auto waitForTurn = [&](int mine) {
    std::unique_lock lock(mutex);
    ++waiting;
    arrived.notify_one();
    changed.wait(lock, [&] { return turn == mine; });
  };
  const auto start = [&](int number) {
    std::unique_lock lock(mutex);
    std::thread thread(waitForTurn, number);
    arrived.wait(lock, [&] { return waiting == number; });
    return thread;
  };
  std::array threads{start(1), start(2)};
  for (std::thread &thread : threads) { // It counts on the longest waiter being woken.
    {
      const std::scoped_lock lock(mutex);
      ++turn;
    }
    mended() ? changed.notify_all() : changed.notify_one();
    thread.join();
  }
}
