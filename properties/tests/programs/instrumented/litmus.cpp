// litmus NAME FILE: runs one test of the memory model, and adds what its loads saw to FILE.
#include <array>
#include <atomic>
#include <cstdio>
#include <string_view>
#include <thread>

namespace {

constexpr auto relaxed = std::memory_order_relaxed, acquire = std::memory_order_acquire,
               release = std::memory_order_release, seqCst = std::memory_order_seq_cst;
using Order = std::memory_order;

std::atomic<int> x, y;
std::array<int, 4> seen{-1, -1, -1, -1};

template <class... Body> void run(const Body &...bodies) {
  std::array threads{std::thread(bodies)...};
  for (std::thread &thread : threads)
    thread.join();
}

// clang-format off
template <Order Store, Order Load, Order Before = relaxed, Order After = relaxed> void messagePassing() {
  run([] { x.store(1, relaxed); std::atomic_thread_fence(Before); y.store(1, Store); },
      [] { seen[0] = y.load(Load); std::atomic_thread_fence(After); seen[1] = x.load(relaxed); });
}

template <Order Store, Order Load, Order Fence = relaxed> void storeBuffering() {
  run([] { x.store(1, Store); std::atomic_thread_fence(Fence); seen[0] = y.load(Load); },
      [] { y.store(1, Store); std::atomic_thread_fence(Fence); seen[1] = x.load(Load); });
}

void fenceAgainstOperations() {
  run([] { x.store(1, relaxed); std::atomic_thread_fence(seqCst); seen[0] = y.load(relaxed); },
      [] { y.store(1); seen[1] = x.load(); });
}

void readRead() {
  run([] { x.store(1, relaxed); x.store(2, relaxed); },
      [] { seen[0] = x.load(relaxed); seen[1] = x.load(relaxed); });
}

void writeRead() {
  run([] { x.store(1, relaxed); seen[0] = x.load(relaxed); }, [] { x.store(2, relaxed); });
  seen[1] = x.load(relaxed);
}

/// What a thread has read, a thread that comes after it cannot miss.
template <Order Store, Order Load> void causality() {
  run([] { x.store(1, relaxed); },
      [] { if (x.load(relaxed) == 1) y.store(1, Store); },
      [] { seen[0] = y.load(Load); seen[1] = x.load(relaxed); });
}

/// An update continues a release sequence. A plain store ends it.
template <bool Updates> void releaseSequence() {
  run([] { x.store(1, relaxed); y.store(1, release); },
      [] { if (y.load(relaxed) == 1) Updates ? void(y.fetch_add(1, relaxed)) : y.store(2, relaxed); },
      [] { seen[0] = y.load(acquire); seen[1] = x.load(relaxed); });
}

void updates() {
  run([] { seen[0] = x.fetch_add(1, relaxed); }, [] { seen[1] = x.fetch_add(1, relaxed); });
}

/// Whether two readers may see two independent writes in opposite orders.
template <Order Store, Order Load> void independentReads() {
  run([] { x.store(1, Store); }, [] { y.store(1, Store); },
      [] { seen[0] = x.load(Load); seen[1] = y.load(Load); },
      [] { seen[2] = y.load(Load); seen[3] = x.load(Load); });
  seen = {seen == std::array{1, 0, 1, 0} ? 1 : 0, -1, -1, -1};
}

constexpr auto tests = std::to_array<std::pair<std::string_view, void (*)()>>({
    {"message-relaxed", messagePassing<relaxed, relaxed>},
    {"message-release-only", messagePassing<release, relaxed>},
    {"message-acquire-only", messagePassing<relaxed, acquire>},
    {"message", messagePassing<release, acquire>},
    {"message-fences", messagePassing<relaxed, relaxed, release, acquire>},
    {"message-release-fence", messagePassing<relaxed, acquire, release>},
    {"message-acquire-fence", messagePassing<release, relaxed, relaxed, acquire>},
    {"message-one-fence", messagePassing<relaxed, relaxed, release>},
    {"buffering-relaxed", storeBuffering<relaxed, relaxed>},
    {"buffering-acquire-release", storeBuffering<release, acquire>},
    {"buffering-weak-fences", storeBuffering<relaxed, relaxed, std::memory_order_acq_rel>},
    {"buffering", storeBuffering<seqCst, seqCst>},
    {"buffering-fences", storeBuffering<relaxed, relaxed, seqCst>},
    {"buffering-one-fence", fenceAgainstOperations},
    {"read-read", readRead},
    {"write-read", writeRead},
    {"causality-relaxed", causality<relaxed, relaxed>},
    {"causality", causality<release, acquire>},
    {"release-sequence", releaseSequence<true>},
    {"release-sequence-ended", releaseSequence<false>},
    {"updates", updates},
    {"independent-acquire", independentReads<release, acquire>},
    {"independent", independentReads<seqCst, seqCst>},
});
// clang-format on

} // namespace

int main(int /*count*/, char **arguments) {
  for (const auto &[name, test] : tests)
    if (name == arguments[1])
      test();
  std::FILE *file = std::fopen(arguments[2], "a");
  for (const int value : seen)
    if (value >= 0)
      std::fprintf(file, "%d", value);
  std::fputc('\n', file);
  return std::fclose(file);
}
