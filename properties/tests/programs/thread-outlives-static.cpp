// use-after-free: a detached thread still logs after exit has destroyed the log.
#include "mended.h"

#include <memory>
#include <mutex>
#include <semaphore>
#include <thread>

namespace {

struct Log {
  std::mutex mutex;
  int lines = 0;

  void write() {
    const std::scoped_lock lock(mutex);
    ++lines;
  }
};

Log &theLog() {
  static auto owned = std::make_unique<Log>();
  static Log *const log = mended() ? owned.release() : owned.get();
  return *log;
}

std::binary_semaphore finished(0);

} // namespace

int main() {
  std::thread([] {
    theLog().write();
    finished.release();
    theLog().write();
  }).detach();
  finished.acquire();
}
