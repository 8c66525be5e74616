// The entry points as only LLVM 22 has them.
#include "dropin.h"

namespace tenure::dropin {

const Api api = Api::Llvm22;

TENURE_OL_EXPORT(olInit, ()) {
  return enter([] { start({}); }, false);
}

// clang-format off
TENURE_ENTRY(olCreateEvent, (ol_queue_handle_t queue, ol_event_handle_t *event),
  pointer(event);
  *event = createEvent(queue, false))

TENURE_ENTRY(olLaunchKernel, (ol_queue_handle_t queue, ol_device_handle_t device, ol_symbol_handle_t kernel,
                              const void *bytes, std::size_t size, const ol_kernel_launch_size_args_t *shape),
  if (size != 0 && bytes == nullptr)
    refuse(OL_ERRC_INVALID_ARGUMENT, "the arguments have a size, but no bytes");
  const Argument all{bytes, size, 1};
  launch(queue, device, kernel, {&all, size == 0 ? 0U : 1U}, shape))
// clang-format on

} // namespace tenure::dropin
