// A queue is made before main, and the process forks. Both return from main and destroy the queue,
// but only the parent may tell the driver. With any argument, a host task is running at the fork.
// Report: uxlfoundation/oneDPL#1631
#include <sycl/sycl.hpp>

#include <atomic>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

namespace {

sycl::queue queue; // NOLINT(bugprone-throwing-static-initialization): as the reported header did.
std::atomic<bool> childGone = false;

} // namespace

int main(int argc, char ** /*argv*/) {
  if (argc > 1)
    queue.submit([](sycl::handler &handler) {
      handler.host_task([] {
        while (!childGone)
          std::this_thread::yield();
      });
    });
  if (fork() == 0)
    return 0;
  int status = -1;
  wait(&status);
  childGone = true;
  int *ran = sycl::malloc_shared<int>(1, queue);
  queue.single_task([=] { *ran = 1; }).wait();
  const bool right = status == 0 && *ran == 1;
  sycl::free(ran, queue);
  return right ? 0 : 1;
}
