// How a SYCL program ends: with errors that nobody takes, with work held back, and as a forked
// child.
#include "buffers.h"
#include "tenure/runtime.h"

#include <future>
#include <sanitizer/lsan_interface.h>
#include <sys/wait.h>
#include <thread>

namespace tenure::test {
namespace {

class ExitDeathTest : public testing::Test {
protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    setenv("TENURE_OFFLOAD", "mock", 1);
  }

  /// `main` is to exit with 3.
  static void expectExit(void (*main)(), const char *said = "^$") {
    EXPECT_EXIT(main(), testing::ExitedWithCode(3), said);
  }

  static void fail() { throw std::runtime_error("on purpose"); }
  static void say(const char *text) { std::fputs(text, stderr); }
};

/// Runs a function as a static is destroyed.
struct AtTheEnd {
  AtTheEnd() = default;
  AtTheEnd(const AtTheEnd &) = delete;
  AtTheEnd &operator=(const AtTheEnd &) = delete;
  ~AtTheEnd() { run(); }

  std::function<void()> run;
};

TEST_F(ExitDeathTest, AQueueThatEndsWithAnErrorAndNoHandlerEndsTheProgram) {
  const auto dropQueue = [] {
    sycl::queue queue;
    hostTask(queue, fail).wait();
  };
  EXPECT_DEATH(dropQueue(), "asynchronous error: on purpose");
}

TEST_F(ExitDeathTest, WhatAHandlerThrowsInADestructorIsPrinted) {
  expectExit(
      [] {
        {
          sycl::queue queue([](const sycl::exception_list &) { throw 1; });
          hostTask(queue, fail).wait();
        }
        std::exit(3);
      },
      "no handler took an asynchronous error\n");
}

TEST_F(ExitDeathTest, ALateErrorReachesItsHandlerAtExitThoughItsEventIsNeverDestroyed) {
  expectExit(
      [] {
        std::promise<void> go;
        std::optional<sycl::queue> queue(std::in_place,
                                         [](const sycl::exception_list &) { say("handled"); });
        const sycl::event task =
            hostTask(*queue, [ready = go.get_future()] { ready.wait(), fail(); });
        queue.reset();
        go.set_value();
        std::exit(3);
      },
      "^handled$");
}

TEST_F(ExitDeathTest, ExitDoesNotWaitForWhatAHostAccessorOfItsOwnThreadHoldsBack) {
  static const auto holdAndExit = [] {
    static AtTheEnd end;
    sycl::queue queue{sycl::property::queue::in_order()};
    sycl::buffer<int> data(1);
    const sycl::host_accessor held(data);
    addInHostTask(queue, data, 1);
    end.run = [queue, behind = hostTask(queue, [] { say("ran"); })]() mutable {
      behind.wait();
      queue.wait();
    };
    std::exit(3);
  };
  expectExit(holdAndExit);
  expectExit([] {
    sycl::queue queue;
    hostTask(queue, holdAndExit).wait();
  });
}

TEST_F(ExitDeathTest, ExitWaitsForWhatAnotherTasksHostAccessorHoldsBack) {
  expectExit(
      [] {
        sycl::queue queue;
        sycl::buffer<int> data(1);
        std::promise<void> held;
        hostTask(queue, [&] {
          const sycl::host_accessor all(data);
          hostTask(queue, [] { say("ran"); }, {addInHostTask(queue, data, 1)});
          held.set_value();
          std::this_thread::sleep_for(std::chrono::milliseconds(20));
        });
        held.get_future().wait();
        std::exit(3);
      },
      "^ran$");
}

TEST_F(ExitDeathTest, AStaticBufferKeepsWhatOnlyADeviceHad) {
  expectExit(
      [] {
        static AtTheEnd end;
        sycl::queue queue;
        sycl::buffer<int> data(2);
        fillOnDevice(queue, data, 5);
        end.run = [=]() mutable {
          say(valueOf(data) == Ints{5, 5} ? "kept" : "lost");
          say(throws(sycl::errc::runtime, "shut down", [&] { sycl::malloc_host(1, queue); }) ? ""
                                                                                             : "!");
        };
        std::exit(3);
      },
      "^kept$");
}

TEST_F(ExitDeathTest, AnExceptionThatNobodyCatchesStillEndsAProgramThatIsLeaving) {
  const auto leaveWith = [](void (*last)(sycl::queue &)) {
    static AtTheEnd end;
    std::set_terminate([] { say("terminated"), _exit(4); });
    end.run = [last, queue = sycl::queue()]() mutable { last(queue); };
    std::exit(3);
  };
  const auto inOtherThread = [](sycl::queue &) { std::thread(fail).join(); };
  const auto inExit = [](sycl::queue &queue) { hostTask(queue, [] {}); };
  const auto shutOut = [](sycl::queue &queue) {
#if __has_feature(address_sanitizer)
    __lsan_do_leak_check(); // Now, and not at the end: the thread will not unwind.
#endif
    std::thread([&] { hostTask(queue, [] {}); }).join();
  };
  EXPECT_EXIT(leaveWith(inOtherThread), testing::ExitedWithCode(4), "terminated");
  EXPECT_EXIT(leaveWith(inExit), testing::ExitedWithCode(4), "terminated");
  EXPECT_EXIT(leaveWith(shutOut), testing::ExitedWithCode(3), "^$")
      << "the runtime's own error does not";
}

TEST_F(ExitDeathTest, ExitFromInsideTheDriverWaitsForNothing) {
  expectExit([] {
    static AtTheEnd end;
    sycl::queue held;
    end.run = [task = hostTask(held, [] { pause(); })] { task.wait(); };
    const Queue queue = Runtime::current().defaultContext(0).createQueue(0);
    queue.call([] { std::exit(3); });
    queue.wait();
    pause();
  });
}

TEST_F(ExitDeathTest, AForkedChildNeitherWaitsNorWritesBack) {
  expectExit([] {
    sycl::queue queue;
    Ints host{1};
    std::optional<sycl::buffer<int>> data(std::in_place, host);
    sycl::buffer<int> other(1);
    std::optional<sycl::host_accessor<int>> held(other);
    fillOnDevice(queue, *data, 2).wait();
    const sycl::event behind = addInHostTask(queue, other, 1);
    if (fork() == 0) {
      const bool refused = throws(sycl::errc::runtime, "forked child", [&] { behind.wait(); });
      held.reset();
      data.reset();
      std::exit(refused && host[0] == 1 ? 3 : 1);
    }
    int status = 0;
    wait(&status);
    _exit(WEXITSTATUS(status));
  });
}

} // namespace
} // namespace tenure::test
