// The entry points as LLVM 22 has them. It has no contexts, so each device's own serves.
#include "dropin.h"

namespace tenure::dropin {

const bool isTrunk = false;

TENURE_OL_EXPORT(olInit, ()) { return enter(start, false); }

// clang-format off
TENURE_ENTRY(olCreateQueue, (ol_device_handle_t device, ol_queue_handle_t *queue),
  pointer(queue);
  *queue = createQueue(handle(device)->own, device))

TENURE_ENTRY(olCreateProgram, (ol_device_handle_t device, const void *image, std::size_t size,
                               ol_program_handle_t *program),
  pointer(program);
  *program = createProgram(handle(device)->own, device, image, size))

TENURE_ENTRY(olCreateEvent, (ol_queue_handle_t queue, ol_event_handle_t *event),
  pointer(event);
  *event = createEvent(queue, false))

TENURE_ENTRY(olLaunchKernel, (ol_queue_handle_t queue, ol_device_handle_t device, ol_symbol_handle_t kernel,
                              const void *bytes, std::size_t size, const ol_kernel_launch_size_args_t *shape),
  const Argument all{size == 0 ? bytes : pointer(bytes), size, 1};
  launch(queue, device, kernel, {&all, size == 0 ? 0U : 1U}, shape))

TENURE_ENTRY(olMemAlloc, (ol_device_handle_t device, ol_alloc_type_t type, std::size_t size, void **memory),
  pointer(memory);
  *memory = allocate(handle(device)->own, device, type, size))

TENURE_ENTRY(olMemFree, (void *memory), release(nullptr, memory))

TENURE_QUERY(olGetMemInfo, memoryInfo(nullptr, address, what), const void *address)
// clang-format on

} // namespace tenure::dropin
