// use-after-free: a request that has timed out is freed, though its worker may still come to it.
#include "mended.h"

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace {

struct Request {
  std::mutex mutex;
  std::condition_variable answered;
  bool done = false;
};

} // namespace

int main() {
  auto request = std::make_shared<Request>();
  const std::jthread worker([&work = *request, owner = mended() ? request : nullptr] {
    const std::scoped_lock lock(work.mutex);
    work.done = true;
    work.answered.notify_one();
  });
  {
    std::unique_lock lock(request->mutex);
    request->answered.wait_for(lock, std::chrono::milliseconds(80), [&] { return request->done; });
  }
  request.reset();
}
