// A subject of version 2, with every part and one lock. It takes its images from the fat binary, as
// libsycl does. The variable FLAW says what is wrong with it, and DEVICES which devices it takes.
#define tenureSubject2 declaredConstant
#include <tenure/subject.h>
#undef tenureSubject2

#include <offload/OffloadAPI.h>

#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

namespace {

struct Context {
  std::vector<std::size_t> devices;
  std::vector<ol_program_handle_t> programs;
  std::list<void *> memory;
  /// Those that were dropped stay, because the context must wait for their work.
  struct Queue {
    Context *context;
    ol_device_handle_t device;
    ol_queue_handle_t handle;
  };
  std::list<Queue> queues;
  std::list<ol_event_handle_t> events;
};
using Queue = Context::Queue;

struct State {
  std::vector<ol_device_handle_t> devices;
  std::map<std::uint64_t, const char *> binaries;
  std::list<Context> contexts;
  bool exited = false;
} state;
std::mutex mutex;

bool has(std::string_view flaw) {
  return std::getenv("FLAW") != nullptr && flaw == std::getenv("FLAW");
}
std::uint32_t chosenDevices() {
  const char *mask = std::getenv("DEVICES");
  return mask != nullptr ? static_cast<std::uint32_t>(std::strtoul(mask, nullptr, 0)) : 0;
}
const char *failureOf(ol_result_t result) { return result != nullptr ? result->Details : nullptr; }
Queue &queueAt(void *queue) { return *static_cast<Queue *>(queue); }

template <class T> T read(const char *bytes, std::uint64_t at) {
  T value;
  std::memcpy(&value, bytes + at, sizeof value);
  return value;
}

/// The code that has the kernel, or nothing.
std::string_view imageWith(const char *binary, std::string_view kernel) {
  const auto word = [&](std::uint64_t at) { return read<std::uint64_t>(binary, at); };
  for (std::uint64_t index = 0; index < word(24); ++index) {
    const std::uint64_t entry = word(16) + (40 * index);
    if (read<std::uint32_t>(binary, 4) != 2 || read<std::uint16_t>(binary, entry) != 6)
      std::abort();
    for (std::uint64_t key = word(entry + 8); key < word(entry + 8) + (24 * word(entry + 16));
         key += 24) {
      const char *table = binary + word(key + 8);
      const bool isTable = std::string_view(binary + word(key)) == "symbols";
      for (std::uint64_t name = 0; isTable && name < read<std::uint32_t>(table, 0); ++name)
        if (kernel == table + read<std::uint32_t>(table, 4 + (8 * name)))
          return {binary + word(entry + 24), word(entry + 32)};
    }
  }
  return {};
}

void release(Context &context) {
  for (const Queue &queue : context.queues)
    olSyncQueue(queue.handle);
  for (ol_event_handle_t event : context.events)
    olDestroyEvent(event);
  for (const Queue &queue : context.queues)
    olDestroyQueue(queue.handle);
  for (void *memory : context.memory)
    olMemFree(memory);
  for (ol_program_handle_t program : context.programs)
    olDestroyProgram(program);
}

const char *makeContextOn(const std::size_t *devices, std::size_t count, void **made) {
  const std::scoped_lock lock(mutex);
  if (chosenDevices() != 0 && (chosenDevices() >> devices[0] & 1) == 0)
    std::abort();
  if (count > 1 && devices[0] + devices[1] > 1)
    return "the devices are of different platforms";
  if (state.devices.empty()) {
    if (const char *failure = failureOf(olInit()))
      return failure;
    olIterateDevices(
        [](ol_device_handle_t each, void *) { return state.devices.push_back(each), true; },
        nullptr);
  }
  *made = &state.contexts.emplace_back(Context{{devices, devices + count}, {}, {}, {}, {}});
  return nullptr;
}

void dropContext(void *context) {
  const std::scoped_lock lock(mutex);
  if (!state.exited || has("drops-after-exit"))
    release(*static_cast<Context *>(context));
  state.contexts.remove_if([&](const Context &each) { return &each == context; });
}

const char *makeQueue(void *in, std::size_t device, void **made) {
  const std::scoped_lock lock(mutex);
  Queue queue{static_cast<Context *>(in), state.devices[device], nullptr};
  if (const char *failure = failureOf(olCreateQueue(queue.device, &queue.handle)))
    return failure;
  *made = &queue.context->queues.emplace_back(queue);
  return nullptr;
}

const char *launch(void *on, const TenureLaunch *what) {
  const std::scoped_lock lock(mutex);
  const Queue &queue = queueAt(on);
  for (const auto &[id, binary] : state.binaries) {
    const std::string_view image = imageWith(binary, what->kernel);
    if (image.empty())
      continue;
    ol_program_handle_t program = nullptr;
    ol_symbol_handle_t kernel = nullptr;
    const ol_kernel_launch_size_args_t one{1, {1, 1, 1}, {1, 1, 1}, 0};
    if (const char *failure =
            failureOf(olCreateProgram(queue.device, image.data(), image.size(), &program)))
      return failure;
    queue.context->programs.push_back(program);
    if (const char *failure =
            failureOf(olGetSymbol(program, what->kernel, OL_SYMBOL_KIND_KERNEL, &kernel)))
      return failure;
    return failureOf(olLaunchKernel(queue.handle, queue.device, kernel, what->arguments,
                                    what->argumentsSize, &one));
  }
  return "no such kernel";
}

const char *makeEvent(void *of, void **made) {
  const std::scoped_lock lock(mutex);
  ol_event_handle_t event = nullptr;
  if (const char *failure = failureOf(olCreateEvent(queueAt(of).handle, &event)))
    return failure;
  *made = queueAt(of).context->events.emplace_back(event);
  return nullptr;
}

const char *allocate(void *in, std::size_t device, std::uint32_t kind, std::size_t size,
                     void **made) {
  const std::scoped_lock lock(mutex);
  const char *failure =
      failureOf(olMemAlloc(state.devices[device], static_cast<ol_alloc_type_t>(kind), size, made));
  if (failure == nullptr)
    static_cast<Context *>(in)->memory.push_back(*made);
  return failure;
}

void freeMemory(void *in, void *memory) {
  const std::scoped_lock lock(mutex);
  if (has("frees-with-context"))
    return;
  static_cast<Context *>(in)->memory.remove(memory);
  olMemFree(memory);
}

void end() {
  for (Context &context : state.contexts)
    release(context);
  if (!state.devices.empty())
    olShutDown();
  state.exited = true;
}

} // namespace

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): nothing in it throws.
extern "C" [[gnu::visibility("default")]] const TenureSubject2 tenureSubject2{
    .base = {.version = 2,
             .claims = TENURE_FREES_AT_ONCE,
             .load = [](const TenureLibrary *library) -> const char * {
               const std::scoped_lock lock(mutex);
               state.binaries[library->id] = static_cast<const char *>(library->binary);
               return nullptr;
             },
             .unload =
                 [](const TenureLibrary *library) {
                   const std::scoped_lock lock(mutex);
                   state.binaries.erase(library->id);
                 },
             .dropContext = dropContext,
             .launch = launch,
             .wait = [](void *queue) { return failureOf(olSyncQueue(queueAt(queue).handle)); },
             .reset = [] { state = {}; }},
    .devices = chosenDevices(),
    .makeContextOn = makeContextOn,
    .makeQueue = makeQueue,
    .dropQueue = [](void *) {},
    .makeEvent = makeEvent,
    .dropEvent = has("half-of-events") ? nullptr : +[](void *) {},
    .waitForEvent =
        [](void *event) {
          return has("skips-event-waits")
                     ? nullptr
                     : failureOf(olSyncEvent(static_cast<ol_event_handle_t>(event)));
        },
    .awaitEvent =
        [](void *queue, void *event) {
          auto *handle = static_cast<ol_event_handle_t>(event);
          return failureOf(olWaitEvents(queueAt(queue).handle, &handle, 1));
        },
    .allocate = allocate,
    .freeMemory = freeMemory,
    .fill =
        [](void *queue, void *to, const void *pattern, std::size_t patternSize, std::size_t size) {
          return failureOf(olMemFill(queueAt(queue).handle, to, patternSize, pattern,
                                     has("fills-half") ? size / 2 : size));
        },
    .copy =
        [](void *on, void *to, const void *from, std::size_t size) {
          const Queue &queue = queueAt(on);
          return failureOf(olMemcpy(queue.handle, to, queue.device, from, queue.device, size));
        },
    .exit = end};
