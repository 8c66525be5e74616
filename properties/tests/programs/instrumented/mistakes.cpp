// mistakes NAME: one mistake in the use of memory, which a plain run survives.
#include "prebuilt.h"

#include <array>
#include <atomic>
#include <cstring>
#include <mutex>
#include <shared_mutex>
#include <string_view>
#include <thread>
#include <vector>

// NOLINTBEGIN(clang-analyzer-*): they are meant.
namespace {

volatile int counter = 0, other = 0;

template <class One, class Other> void both(const One &one, const Other &another) {
  const std::jthread first(one), second(another);
}

[[gnu::noinline]] void increment() { counter = counter + 1; }

void lostUpdate() {
  both(increment, increment);
  if (counter != 2)
    std::abort();
}

void twoRaces() {
  both(increment, increment);
  both([] { other = 1; }, [] { other = 2; });
}

void relaxedFlag() {
  std::atomic<bool> ready = false;
  both([&] { increment(), ready.store(true, std::memory_order_release); },
       [&] {
         if (ready.load(std::memory_order_relaxed))
           increment();
       });
}

void writeUnderSharedLock() {
  std::shared_mutex lock;
  const auto add = [&] {
    const std::shared_lock held(lock);
    increment();
  };
  both(add, add);
}

void besideALibrary() {
  const auto add = [] { spinLock(), spinUnlock(), increment(), spinLock(), spinUnlock(); };
  both(add, add);
}

void copies() {
  std::vector<char> to(200), from(200);
  both([&] { std::memcpy(to.data(), from.data(), to.size()); }, [&] { from[150] = 1; });
}

/// Each thread should see the other's flag, or be seen.
void weakFlags() {
  std::array<std::atomic<bool>, 2> wants{};
  std::atomic<int> inside = 0;
  const auto enter = [&](std::size_t self) {
    wants[self].store(true, std::memory_order_release);
    if (!wants[1 - self].load(std::memory_order_acquire) && ++inside == 2)
      std::abort();
  };
  both([&] { enter(0); }, [&] { enter(1); });
}

[[gnu::noinline]] void grow(std::vector<int> &numbers) { numbers.resize(100); }

void staleElement() {
  std::vector<int> numbers(3);
  const volatile int *volatile second = &numbers[1];
  grow(numbers);
  counter = *second;
}

struct Node {
  std::shared_ptr<Node> next;
};

void cycle() {
  std::thread([] {
    const auto node = std::make_shared<Node>();
    node->next = std::make_shared<Node>(Node{node});
  }).join();
}

void lostText() { counter = static_cast<unsigned char>(*strdup(counter == 0 ? "zero" : "other")); }

/// It fails only if the last thread looks while no other has got past its first write.
void needle() {
  std::vector<std::jthread> threads(60);
  for (std::jthread &thread : threads)
    thread = std::jthread([] {
      counter = 1;
      other = 1;
    });
  threads.emplace_back([] {
    if (counter == 1 && other == 0)
      std::abort();
  });
}

} // namespace
// NOLINTEND(clang-analyzer-*)

int main(int /*count*/, char **arguments) {
  const std::initializer_list<std::pair<std::string_view, void (*)()>> programs{
      {"lost-update", lostUpdate},
      {"two-races", twoRaces},
      {"relaxed-flag", relaxedFlag},
      {"shared-lock", writeUnderSharedLock},
      {"beside-a-library", besideALibrary},
      {"copies", copies},
      {"weak-flags", weakFlags},
      {"stale-element", staleElement},
      {"cycle", cycle},
      {"lost-text", lostText},
      {"needle", needle}};
  for (const auto &[name, program] : programs)
    if (name == arguments[1])
      return program(), 0;
  return 2;
}
