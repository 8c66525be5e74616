// `client CASE` breaks a rule, and `client CASE fixed` is its corrected twin. The names in square
// brackets are the lines that clients_test.sh expects in a finding.
#include "client.h"

#include <atomic>
#include <csignal>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

// NOLINTBEGIN(readability-redundant-parentheses): they keep the macros of client.h away.
namespace tenure::client {
namespace {

bool fixed = false;
ol_device_handle_t gpu, lastGpu, host;
[[maybe_unused]] ol_context_handle_t context;
ol_queue_handle_t queue;
ol_program_handle_t program;
ol_symbol_handle_t kernel;
Arguments arguments;
void *&memory = arguments.sum;
std::string_view code;

/// The faulty call must come back with an error, and its twin without.
void judged(ol_result_t result) {
  require((result == OL_SUCCESS) == fixed, "the call was misjudged");
}

bool take(ol_device_handle_t device, void * /*data*/) {
  ol_platform_handle_t platform = nullptr;
  ol_platform_backend_t backend{};
  ok(olGetDeviceInfo(device, OL_DEVICE_INFO_PLATFORM, sizeof(void *),
                     static_cast<void *>(&platform)));
  ok(olGetPlatformInfo(platform, OL_PLATFORM_INFO_BACKEND, sizeof backend, &backend));
  if (backend == OL_PLATFORM_BACKEND_HOST)
    host = device;
  else
    lastGpu = device;
  if (gpu == nullptr)
    gpu = lastGpu;
  return true;
}

/// The queue's work is then over, but by no call that counts as a wait.
void letWorkFinish() {
  static std::atomic<bool> over;
  over = false;
  ok(olLaunchHostFunction(queue, [](void *) { over = true; }, nullptr));
  while (!over)
    std::this_thread::yield();
}

// clang-format off
void start() {
  gpu = lastGpu = nullptr;
  ok(olInit()); // [init]
  ok(olIterateDevices(take, nullptr)); // [devices]
  require(gpu != nullptr, "there is no GPU");
#ifdef TENURE_ON_TRUNK
  ok(olCreateContext(1, &gpu, &context)); // [context]
#endif
  ok(olCreateQueue(gpu, &queue)); // [queue]
  ok(olCreateProgram(gpu, code.data(), code.size(), &program)); // [program]
  ok(olGetSymbol(program, kernelName, OL_SYMBOL_KIND_KERNEL, &kernel));
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 64, &memory)); // [memory]
}

void launch() { ok(olLaunchKernel(queue, gpu, kernel, &arguments, sizeof arguments, &oneItem)); } // [launch]
void dropQueue() { ok(olDestroyQueue(std::exchange(queue, nullptr))); } // [drop-queue]
void dropProgram() { ok(olDestroyProgram(std::exchange(program, nullptr))); } // [drop-program]
void dropMemory() { ok(olMemFree(std::exchange(memory, nullptr))); } // [drop-memory]

ol_event_handle_t newEvent() {
  ol_event_handle_t event = nullptr;
  ok(olCreateEvent(queue, &event)); // [event]
  return event;
}

void stop() {
  if (queue != nullptr) {
    ok(olSyncQueue(queue));
    dropQueue();
  }
  if (program != nullptr)
    dropProgram();
  if (memory != nullptr)
    dropMemory();
#ifdef TENURE_ON_TRUNK
  ok(olDestroyContext(context));
#endif
  ok(olShutDown()); // [shutdown]
}

void oldQueue() {
  ol_queue_handle_t old = queue;
  dropQueue();
  ok(olCreateQueue(gpu, &queue));
  judged(olSyncQueue(fixed ? queue : old)); // [old-queue]
}

void oldKernel() {
  dropProgram();
  ok(olCreateProgram(gpu, code.data(), code.size(), &program));
  ol_symbol_handle_t fresh = nullptr;
  ok(olGetSymbol(program, kernelName, OL_SYMBOL_KIND_KERNEL, &fresh));
  judged(olLaunchKernel(queue, gpu, fixed ? fresh : kernel, &arguments, sizeof arguments, &oneItem)); // [old-kernel]
}

void oldMemory() {
  void *old = memory;
  dropMemory();
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 64, &memory));
  static int value;
  judged(olMemcpy(queue, &value, host, static_cast<int *>(fixed ? memory : old) + 1, gpu, 4)); // [old-memory]
}

void oldFill() {
  void *old = memory;
  dropMemory();
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 64, &memory));
  judged(olMemFill(queue, fixed ? memory : old, 1, "", 64)); // [old-fill]
}

void oldArgument() {
  Arguments old = arguments;
  dropMemory();
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 64, &memory));
  judged(olLaunchKernel(queue, gpu, kernel, fixed ? &arguments : &old, sizeof old, &oneItem)); // [old-argument]
}

void oldDevice() {
  ol_device_handle_t old = gpu;
  stop();
  start();
  std::size_t size = 0;
  judged(olGetDeviceInfoSize(fixed ? gpu : old, OL_DEVICE_INFO_NAME, &size)); // [old-device]
}

void orphanEvent() {
  ol_event_handle_t event = newEvent();
  dropQueue();
  bool done = false;
  judged(fixed ? olSyncEvent(event) : olGetEventInfo(event, OL_EVENT_INFO_IS_COMPLETE, 1, &done)); // [orphan-event]
  ok(olDestroyEvent(event));
}

void freeTwice() {
  void *old = memory;
  dropMemory();
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 64, &memory));
  judged(olMemFree(fixed ? std::exchange(memory, nullptr) : old)); // [free-twice]
}

void reusedAddress() {
  ol_event_handle_t event = newEvent();
  ok(olDestroyEvent(event)); // [drop-event]
  ol_queue_handle_t heir = nullptr;
  ok(olCreateQueue(gpu, &heir)); // [heir]
  judged(fixed ? olSyncQueue(heir) : olSyncEvent(event)); // [reused-address]
  ok(olDestroyQueue(heir));
}

void lostEvent() {
  ol_event_handle_t event = newEvent();
  ok(fixed ? olDestroyEvent(event) : olSyncEvent(event));
  void *none = nullptr;
  require(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 0, &none) != OL_SUCCESS, "an empty allocation works");
}

void busyProgram() {
  ol_event_handle_t before = newEvent();
  launch();
  ol_event_handle_t after = newEvent();
  letWorkFinish();
  ok(olSyncEvent(fixed ? after : before));
  judged(olDestroyProgram(std::exchange(program, nullptr))); // [busy-program]
  ok(olDestroyEvent(before));
  ok(olDestroyEvent(after));
}

void busyMemory() {
  void *unused = nullptr;
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 64, &unused));
  launch();
  ok(olMemFree(unused));
  ol_event_handle_t event = newEvent();
  for (bool done = !fixed; !done;)
    ok(olGetEventInfo(event, OL_EVENT_INFO_IS_COMPLETE, 1, &done));
  judged(olMemFree(std::exchange(memory, nullptr))); // [busy-memory]
  ok(olDestroyEvent(event));
}

void lateCall() {
  stop();
  if (fixed)
    start();
  judged(olIterateDevices(take, nullptr)); // [late-call]
  if (!fixed)
    start();
}

void otherDevice() {
  judged(olLaunchKernel(nullptr, fixed ? gpu : host, kernel, &arguments, sizeof arguments, &oneItem)); // [other-device]
}

#ifdef TENURE_ON_TRUNK
void earlyContext() {
  ol_context_handle_t other = nullptr;
  ol_queue_handle_t inner = nullptr;
  ok(olCreateContext(1, &gpu, &other)); // [other]
  ok((olCreateQueue)(other, gpu, &inner)); // [inner]
  ok(fixed ? olDestroyQueue(inner) : olSyncQueue(inner));
  judged(olDestroyContext(other)); // [early-context]
  ok(fixed ? OL_SUCCESS : olDestroyQueue(inner));
}

void lostContext() {
  ol_context_handle_t other = nullptr;
  ok(olCreateContext(1, &gpu, &other)); // [lost-context]
  ok(fixed ? olDestroyContext(other) : OL_SUCCESS);
}

void otherContext() {
  ol_context_handle_t other = nullptr;
  ok(olCreateContext(1, &gpu, &other)); // [second]
  judged((olMemFree)(fixed ? context : other, std::exchange(memory, nullptr))); // [other-context]
  ok(olDestroyContext(other));
}

/// Any context can reach shared memory, but only its own can reach device memory.
void otherMemory() {
  ol_context_handle_t other = nullptr;
  void *theirs = nullptr;
  ok(olCreateContext(1, &gpu, &other));
  ok((olMemAlloc)(other, gpu, fixed ? OL_ALLOC_TYPE_MANAGED : OL_ALLOC_TYPE_DEVICE, 64, &theirs)); // [theirs]
  judged(olMemcpy(queue, memory, gpu, theirs, gpu, 64)); // [other-memory]
  ok(olSyncQueue(queue));
  ok((olMemFree)(other, theirs));
  ok(olDestroyContext(other));
}
#endif

/// Leaks its first allocation if the second fails. It does without `start`.
void errorPath() {
  if (olInit() != OL_SUCCESS)
    return;
  olIterateDevices([](ol_device_handle_t device, void *) { return (gpu = device) == nullptr; }, nullptr);
  void *first = nullptr;
  void *second = nullptr;
  if (gpu != nullptr && olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 8, &first) == OL_SUCCESS) { // [first]
    if (olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, 8, &second) == OL_SUCCESS) // [failing]
      olMemFree(second);
    if (second != nullptr || fixed)
      olMemFree(first);
  }
  olShutDown();
}
// clang-format on

/// Sound: data gets through, and queries answer with the program's own handles.
void queries() {
  const int pattern = 7;
  std::array<int, 2> values{};
  ok(olMemFill(queue, memory, sizeof pattern, &pattern, 64));
  launch();
  ol_event_handle_t event = newEvent();
  ol_queue_handle_t other = nullptr;
  ok(olCreateQueue(gpu, &other));
  ok(olWaitEvents(other, &event, 1));
  ok(olMemcpy(other, values.data(), host, memory, gpu, sizeof values));
  ok(olSyncQueue(other));
  std::printf("%d %d\n", values[0], values[1]);
  void *answer = nullptr;
  ok(olGetQueueInfo(other, OL_QUEUE_INFO_DEVICE, sizeof answer, static_cast<void *>(&answer)));
  require(answer == gpu, "a queue has another device");
  ok(olGetEventInfo(event, OL_EVENT_INFO_QUEUE, sizeof answer, static_cast<void *>(&answer)));
  require(answer == queue, "an event has another queue");
  ol_symbol_handle_t again = nullptr;
  ok(olGetSymbol(program, kernelName, OL_SYMBOL_KIND_KERNEL, &again));
  require(again == kernel, "a symbol has two handles");
#ifndef TENURE_ON_TRUNK
  void *old = memory;
  ok(olGetMemInfo(old, OL_MEM_INFO_DEVICE, sizeof answer, static_cast<void *>(&answer)));
  require(answer == gpu, "memory has another device");
  dropMemory();
  require(olGetMemInfo(old, OL_MEM_INFO_DEVICE, sizeof answer, static_cast<void *>(&answer)) !=
              OL_SUCCESS,
          "freed memory is known");
#endif
  ok(olDestroyEvent(event));
  ok(olDestroyQueue(other));
}

/// Sound: threads make and destroy at once, and a forked child leaves the parent's objects alone.
void crowd() {
  const auto churn = [] {
    for (int i = 0; i < 200; ++i) {
      launch();
      ol_event_handle_t event = newEvent();
      ok(olSyncEvent(event));
      ok(olDestroyEvent(event));
    }
  };
  {
    const std::jthread other(churn);
    churn();
  }
  if (fork() == 0)
    std::exit(0);
  wait(nullptr);
}

/// Sound: work without a queue, and without contexts a second device's memory.
void noQueue() {
  int value = 0;
  ok(olMemFill(queue, memory, sizeof value, &value, 64));
  ok(olSyncQueue(queue));
  ok(olMemcpy(nullptr, memory, gpu, &value, host, sizeof value));
  ok(olLaunchKernel(nullptr, gpu, kernel, &arguments, sizeof arguments, &oneItem));
  ok(olMemcpy(nullptr, &value, host, memory, gpu, sizeof value));
#ifndef TENURE_ON_TRUNK
  void *other = nullptr;
  ok(olMemAlloc(lastGpu, OL_ALLOC_TYPE_DEVICE, 64, &other));
  ok(olMemcpy(queue, memory, gpu, other, lastGpu, 64));
  ok(olSyncQueue(queue));
  ok(olMemFree(other));
#endif
}

/// Sound: one thread launches, and then another waits.
void relay() { std::thread(launch).join(); }

void dies() {
  oldQueue();
  std::raise(SIGKILL);
}

struct Case {
  std::string_view name;
  void (*run)();
};

constexpr Case cases[] = {
    {"old-queue", oldQueue},
    {"old-kernel", oldKernel},
    {"old-memory", oldMemory},
    {"old-fill", oldFill},
    {"old-argument", oldArgument},
    {"old-device", oldDevice},
    {"orphan-event", orphanEvent},
    {"free-twice", freeTwice},
    {"reused-address", reusedAddress},
    {"lost-event", lostEvent},
    {"busy-program", busyProgram},
    {"busy-memory", busyMemory},
    {"late-call", lateCall},
    {"other-device", otherDevice},
    {"queries", queries},
    {"no-queue", noQueue},
    {"crowd", crowd},
    {"relay", relay},
    {"dies", dies},
#ifdef TENURE_ON_TRUNK
    {"early-context", earlyContext},
    {"lost-context", lostContext},
    {"other-context", otherContext},
    {"other-memory", otherMemory},
#endif
};

} // namespace

void run(std::string_view name, bool corrected) {
  fixed = corrected;
  code = image();
  if (name == "error-path")
    return errorPath();
  for (const Case &each : cases)
    if (each.name == name) {
      start();
      each.run();
      return stop();
    }
  require(false, "no such case");
}

} // namespace tenure::client

int main(int argc, char **argv) {
  tenure::client::require(argc > 1, "usage: client CASE [fixed]");
  tenure::client::run(argv[1], argc > 2);
}
// NOLINTEND(readability-redundant-parentheses)
