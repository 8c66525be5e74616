// Exit and fork, in real processes with the process's own runtime and really compiled libraries.
#include "support.h"
#include "tenure/mock/memory_file.h"
#include "tenure/runtime.h"

#include <dlfcn.h>
#include <sys/wait.h>
#include <thread>

namespace tenure::test {
namespace {

using namespace testing;

/// A library whose kernel K adds 1 to its argument.
void *openLibrary() {
  const Target target = Target::named("x86_64");
  const auto tools = systemToolchain({});
  const std::string code = tools->link(
      std::array{tools->compile({"TENURE_KERNEL(K, int *n;) { ++*n; }", {}}, target).code}, target);
  static const auto *const file = new mock::MemoryFile(wrapInSharedLibrary(
      writeContainer(
          {"", {{.target = target, .code = code, .kernels = {{kernelSymbol("K"), {}}}}}}),
      {}));
  return dlopen(file->path().c_str(), RTLD_NOW);
}

Queue newQueue() {
  return Runtime::current().createContext(std::array<std::size_t, 1>{0}).createQueue(0);
}

void launch(const Queue &queue, int &count) {
  int *const pointer = &count;
  queue.launch({Runtime::current().kernelId(kernelSymbol("K")), LibraryId::Any, ""},
               {.arguments = std::array{Argument::of(pointer)}});
}

void require(bool holds) {
  if (!holds)
    _exit(9);
}

/// Made before the devices start, and so destroyed after they have stopped.
struct Early {
  Early() = default;
  Early(const Early &) = delete;
  Early &operator=(const Early &) = delete;
  ~Early() {
    require(count == expected);
    queue->wait(); // Guarantee 20: that succeeds, and new work is refused.
    require(Value([&] { launch(*queue, count); }, fails(Errc::Uninitialized, "shut down")));
    queue.reset();
    dlclose(library);
  }

  void *library = openLibrary();
  std::optional<Queue> queue;
  int count = 0, expected = 0;
};

class Process : public Test {
protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    setenv("TENURE_OFFLOAD", TENURE_CHECKED_PLUGIN, 1);
  }

  static void expectCleanExit(void (*main)(), const char *said = "shut down in time") {
    EXPECT_EXIT((main(), std::exit(0)), ExitedWithCode(0), said);
  }
};

TEST_F(Process, ExitDrainsWorkAndLeavesNothingForLateDestructors) {
  expectCleanExit([] {
    static Early early;
    early.queue = newQueue();
    for (; early.expected < 1000; ++early.expected)
      launch(*early.queue, early.count);
  });
}

TEST_F(Process, ExitCopesWithStaticsThreadLocalsAndALibraryLeftOpen) {
  expectCleanExit([] {
    openLibrary();
    static std::array<int, 3> counts{};
    static const Queue late = newQueue();
    thread_local const Queue mine = newQueue();
    launch(late, counts[0]);
    launch(mine, counts[1]);
    std::thread([] {
      thread_local const Queue theirs = newQueue();
      launch(theirs, counts[2]);
    }).join();
    require(counts[2] == 1);
  });
}

TEST_F(Process, ExitStopsAThreadThatIsStillLaunching) {
  expectCleanExit([] {
    openLibrary();
    static int count = 0;
    static std::atomic<bool> started = false;
    static std::jthread thread;
    thread = std::jthread([] {
      const auto forEver = [] {
        for (const Queue queue = newQueue();; started = true, started.notify_all()) {
          launch(queue, count);
          queue.wait();
        }
      };
      require(Value(forEver, fails(Errc::Uninitialized, "shut down")));
    });
    started.wait(false);
  });
}

TEST_F(Process, DevicesWorkAgainAfterEveryObjectHasGone) {
  expectCleanExit([] {
    int count = 0;
    for (int round = 0; round < 3; ++round) {
      void *library = openLibrary();
      launch(newQueue(), count);
      dlclose(library);
      require(Runtime::current().snapshot().libraries.empty());
    }
    require(count == 3);
  });
}

/// Set in a child that has lost a thread: what only that thread's stack held would pass for a leak.
bool leaksCannotBeTold = false;

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): LeakSanitizer's name.
extern "C" TENURE_API int __lsan_is_turned_off() { return leaksCannotBeTold ? 1 : 0; }

/// Runs `child` in a forked child, which then exits as a program does.
void inChild(const std::function<void()> &child) {
  if (fork() == 0) {
    child();
    std::exit(0);
  }
  int status = -1;
  wait(&status);
  require(status == 0);
}

TEST_F(Process, AForkedChildGetsAClearErrorAndExitsCleanly) {
  expectCleanExit([] {
    openLibrary();
    static int count = 0;
    static const Queue queue = newQueue();
    const CallSite site{Runtime::current().kernelId(kernelSymbol("K")), LibraryId::Any, ""};
    launch(queue, count);
    inChild([&] {
      leaksCannotBeTold = true;
      require(Value([&] { queue.launch(site, {}); }, fails(Errc::Uninitialized, "forked child")));
      require(Value([] { queue.wait(); }, fails(Errc::Uninitialized, "forked child")));
      require(Value(newQueue, fails(Errc::Uninitialized, "forked child")));
    });
    launch(queue, count);
    queue.wait();
    require(count == 2);
  });
}

TEST_F(Process, AChildForkedBeforeAnyDeviceStartedUsesItsOwn) {
  expectCleanExit([] {
    openLibrary();
    inChild([] {
      int count = 0;
      launch(newQueue(), count);
      require(count == 1);
    });
  });
}

TEST_F(Process, AChildIsNotLockedOutByAThreadThatItDoesNotHave) {
  expectCleanExit(
      [] {
        openLibrary();
        const std::jthread looker([](const std::stop_token &stop) {
          while (!stop.stop_requested())
            Runtime::current().kernelId(kernelSymbol("K"));
        });
        for (int i = 0; i < 50; ++i)
          inChild([] {
            alarm(20);
            _exit(Runtime::current().library(nullptr) ? 1 : 0);
          });
      },
      "");
}

TEST_F(Process, TheMockIsLoadedByName) {
  expectCleanExit(
      [] {
        setenv("TENURE_OFFLOAD", "mock", 1);
        std::fputs(Runtime::current().devices().at(0).name.c_str(), stderr);
      },
      "mock NVIDIA");
}

TEST_F(Process, ABadSettingIsReportedAtLoadAndThrownAtUse) {
  expectCleanExit(
      [] {
        setenv("TENURE_CACHE", "many", 1);
        dlclose(openLibrary());
        require(Value(newQueue, fails(Errc::InvalidArgument, "TENURE_CACHE")));
      },
      "TENURE_CACHE is 'many'");
}

} // namespace
} // namespace tenure::test
