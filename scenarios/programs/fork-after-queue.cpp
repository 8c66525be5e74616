// A queue is made before main, and the process forks. Both return from main and destroy the queue,
// but only the parent may tell the driver.
// Report: uxlfoundation/oneDPL#1631
#include <tenure/runtime.h>

#include <sys/wait.h>
#include <unistd.h>

namespace {

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): as the reported header did.
const tenure::Queue queue = tenure::Runtime::current().defaultContext(0).createQueue(0);

} // namespace

int main() {
  if (fork() == 0)
    return 0;
  int status = -1;
  wait(&status);
  bool ran = false;
  queue.call([&] { ran = true; });
  queue.wait();
  return status == 0 && ran ? 0 : 1;
}
