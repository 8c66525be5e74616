// The entry points to which trunk adds a context. Without one, each device's own serves.
#include "dropin.h"

namespace tenure::dropin {

// clang-format off
TENURE_ENTRY(olCreateQueue, (ol_device_handle_t device, ol_queue_handle_t *queue),
  pointer(queue);
  *queue = createQueue(ownContext(device), device))

TENURE_ENTRY(olCreateProgram, (ol_device_handle_t device, const void *image, std::size_t size,
                               ol_program_handle_t *program),
  pointer(program);
  *program = createProgram(ownContext(device), device, image, size))

TENURE_ENTRY(olMemAlloc, (ol_device_handle_t device, ol_alloc_type_t type, std::size_t size, void **memory),
  pointer(memory);
  *memory = allocate(ownContext(device), device, type, size))

TENURE_ENTRY(olMemFree, (void *memory), release(nullptr, memory))

TENURE_QUERY(olGetMemInfo, memoryInfo(nullptr, address, what), const void *address)
// clang-format on

} // namespace tenure::dropin
