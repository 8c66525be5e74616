// The entry points as LLVM's trunk has them.
#include "dropin.h"

namespace tenure::dropin {
namespace {

Answer contextInfo(ol_context_handle_t context, std::uint32_t what) {
  const std::vector<ol_device_handle_t> devices = lookUp(records().contexts, context);
  if (what == trunk::contextDeviceCount)
    return bytesOf(devices.size());
  if (what == trunk::contextPlatform)
    return bytesOf(devices.front()->platform);
  if (what != trunk::contextDevices)
    unknownQuery();
  Answer all;
  for (ol_device_handle_t device : devices)
    all += bytesOf(device);
  return all;
}

ol_alloc_type_t onDevice(ol_alloc_type_t type) {
  if (type == OL_ALLOC_TYPE_HOST)
    refuse(OL_ERRC_INVALID_ENUMERATION, "host memory comes from olMemAllocHost");
  return type;
}

/// The call does not say how arguments are aligned, so each is aligned as its size allows.
std::vector<Argument> argumentsOf(std::size_t count, void **values, const std::size_t *sizes) {
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t bits = pointer(sizes)[i] | alignof(void *);
    arguments.push_back({pointer(values)[i], sizes[i], bits & -bits});
  }
  return arguments;
}

std::chrono::nanoseconds timeOf(ol_event_handle_t event) {
  const ObjectInfo::Event record = lookUp(records().events, event);
  if (!record.profiled)
    refuse(OL_ERRC_INVALID_ARGUMENT, "the event was made without profiling");
  require(mock().syncEvent({event}));
  return *record.reached;
}

} // namespace

const bool isTrunk = true;

TENURE_OL_EXPORT(olInit, (const void * /*platforms*/)) { return enter(start, false); }

// clang-format off
TENURE_ENTRY(olCreateContext, (std::size_t count, ol_device_handle_t *devices, ol_context_handle_t *context),
  pointer(context);
  *context = createContext({pointer(devices), count}))

TENURE_ENTRY(olDestroyContext, (ol_context_handle_t context),
  forget(records().contexts, context);
  require(mock().destroyContext({context})))

TENURE_QUERY(olGetContextInfo, contextInfo(context, what), ol_context_handle_t context)

TENURE_ENTRY(olCreateQueue, (ol_context_handle_t context, ol_device_handle_t device, ol_queue_handle_t *queue),
  pointer(queue);
  *queue = createQueue(context, device))

TENURE_ENTRY(olQueryQueue, (ol_queue_handle_t queue, bool *idle),
  *pointer(idle) = require(mock().queryQueue({handle(queue)})))

TENURE_ENTRY(olCreateProgram, (ol_context_handle_t context, ol_device_handle_t device, const void *image,
                               std::size_t size, ol_program_handle_t *program),
  pointer(program);
  *program = createProgram(context, device, image, size))

TENURE_ENTRY(olIterateSymbols, (), refuse(OL_ERRC_UNSUPPORTED, "the mock does not list symbols"))

TENURE_ENTRY(olGetKernelMaxCooperativeGroupCount, (),
  refuse(OL_ERRC_UNSUPPORTED, "the mock has no cooperative launches"))

TENURE_ENTRY(olPlatformRegisterRPCCallback, (), refuse(OL_ERRC_UNSUPPORTED, "the mock has no RPC server"))

TENURE_ENTRY(olCreateEvent, (ol_queue_handle_t queue, std::uint32_t flags, ol_event_handle_t *event),
  pointer(event);
  *event = createEvent(queue, flags == trunk::eventProfiling))

TENURE_ENTRY(olGetEventElapsedTime, (ol_event_handle_t first, ol_event_handle_t last, float *milliseconds),
  *pointer(milliseconds) = std::chrono::duration<float, std::milli>(timeOf(last) - timeOf(first)).count())

TENURE_ENTRY(olLaunchKernel, (ol_queue_handle_t queue, ol_device_handle_t device, ol_symbol_handle_t kernel,
                              const ol_kernel_launch_size_args_t *shape, const void * /*properties*/,
                              std::size_t count, void **values, const std::size_t *sizes),
  launch(queue, device, kernel, argumentsOf(count, values, sizes), shape))

TENURE_ENTRY(olMemAlloc, (ol_context_handle_t context, ol_device_handle_t device, ol_alloc_type_t type,
                          std::size_t size, void **memory),
  pointer(memory);
  *memory = allocate(context, device, onDevice(type), size))

TENURE_ENTRY(olMemAllocHost, (ol_context_handle_t context, ol_device_handle_t device, std::size_t size,
                              void **memory),
  pointer(memory);
  *memory = allocate(context, device, OL_ALLOC_TYPE_HOST, size))

TENURE_ENTRY(olMemAllocAligned, (ol_context_handle_t context, ol_device_handle_t device, ol_alloc_type_t type,
                                 std::size_t size, std::size_t alignment, void **memory),
  pointer(memory);
  *memory = allocate(context, device, onDevice(type), size, std::max<std::size_t>(alignment, 1)))

TENURE_ENTRY(olMemAllocAlignedHost, (ol_context_handle_t context, ol_device_handle_t device, std::size_t size,
                                     std::size_t alignment, void **memory),
  pointer(memory);
  *memory = allocate(context, device, OL_ALLOC_TYPE_HOST, size, std::max<std::size_t>(alignment, 1)))

TENURE_ENTRY(olMemFree, (ol_context_handle_t context, void *memory), release(handle(context), memory))

// A hint, and the mock's memory has nowhere to move to.
TENURE_ENTRY(olMemPrefetch, (ol_queue_handle_t queue), lookUp(records().queues, queue))

TENURE_QUERY(olGetMemInfo, memoryInfo(handle(context), address, what),
             ol_context_handle_t context, const void *address)
// clang-format on

} // namespace tenure::dropin
