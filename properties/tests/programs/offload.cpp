// Mistakes with liboffload that only a choice brings out. The first argument names one.
#include "mended.h"

#include <offload/OffloadAPI.h>

#include <atomic>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <utility>

namespace {

void check(ol_result_t result) {
  if (result != OL_SUCCESS)
    std::abort();
}

/// One thread frees the buffer after a wait, and the other's fill may come after that wait.
void freeInFlight(ol_device_handle_t device, ol_queue_handle_t queue) {
  void *buffer = nullptr;
  check(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 64, &buffer));
  std::mutex mutex;
  const std::jthread filler([&] {
    const std::scoped_lock lock(mutex);
    if (const char zero = 0; buffer != nullptr)
      check(olMemFill(queue, buffer, 1, &zero, 64));
  });
  std::unique_lock lock(mutex, std::defer_lock);
  if (mended())
    lock.lock();
  check(olSyncQueue(queue));
  if (!lock)
    lock.lock();
  check(olMemFree(std::exchange(buffer, nullptr)));
}

/// It takes the work for complete, because a short sleep has passed.
void lateCompletion(ol_queue_handle_t queue) {
  static std::atomic<bool> ran = false;
  check(olLaunchHostFunction(queue, [](void *) { ran = true; }, nullptr));
  mended() ? check(olSyncQueue(queue)) : std::this_thread::sleep_for(std::chrono::milliseconds(20));
  if (!ran)
    std::abort();
}

/// It remembers events by their handles, and never forgets one.
void reusedHandle(ol_queue_handle_t queue) {
  std::set<ol_event_handle_t> seen;
  for (int i = 0; i < 2; ++i) {
    ol_event_handle_t event = nullptr;
    check(olCreateEvent(queue, &event));
    if (!seen.insert(event).second)
      std::abort();
    check(olDestroyEvent(event));
    if (mended())
      seen.erase(event);
  }
}

/// If the second allocation fails, the first is not freed.
void leakOnFailure(ol_device_handle_t device) {
  void *first = nullptr, *second = nullptr;
  check(olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 64, &first));
  if (olMemAlloc(device, OL_ALLOC_TYPE_DEVICE, 64, &second) == OL_SUCCESS)
    check(olMemFree(second));
  else if (!mended())
    return;
  check(olMemFree(first));
}

} // namespace

int main(int /*count*/, char **arguments) {
  check(olInit());
  ol_device_handle_t device = nullptr;
  const auto takeFirst = [](ol_device_handle_t each, void *first) {
    *static_cast<ol_device_handle_t *>(first) = each;
    return false;
  };
  check(olIterateDevices(takeFirst, static_cast<void *>(&device)));
  ol_queue_handle_t queue = nullptr;
  check(olCreateQueue(device, &queue));
  const std::string_view which = arguments[1];
  if (which == "free-in-flight" || which == "two-bugs")
    freeInFlight(device, queue);
  if (which == "late-completion")
    lateCompletion(queue);
  if (which == "reused-handle" || which == "two-bugs")
    reusedHandle(queue);
  if (which == "leak-on-failure")
    leakOnFailure(device);
  check(olSyncQueue(queue));
  check(olDestroyQueue(queue));
  check(olShutDown());
}
