// The entry points that came or changed with LLVM 23, and that trunk has kept.
#include "dropin.h"

namespace tenure::dropin {
namespace {

namespace llvm23 = liboffload::llvm23;

std::span<const ol_platform_backend_t> backendsIn(const llvm23::ol_init_args_t *arguments) {
  if (arguments == nullptr || records().inits != 0) // Only the first start reads them.
    return {};
  if (arguments->Size < sizeof *arguments)
    refuse(OL_ERRC_INVALID_SIZE, "the size of the arguments is too small");
  if (arguments->NumPlatforms == 0)
    return {};
  return {pointer(arguments->Platforms), arguments->NumPlatforms};
}

/// The call does not say how arguments are aligned, so each is aligned as its size allows.
std::vector<Argument> argumentsOf(std::size_t count, void **values, const std::size_t *sizes) {
  if ((values == nullptr) != (sizes == nullptr) || (count != 0 && values == nullptr))
    refuse(OL_ERRC_INVALID_ARGUMENT, "the arguments need both their addresses and their sizes");
  std::vector<Argument> arguments;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t bits = sizes[i] | alignof(void *);
    arguments.push_back({values[i], sizes[i], bits & -bits});
  }
  return arguments;
}

[[noreturn]] void refuseCooperation() {
  refuse(OL_ERRC_UNSUPPORTED, "the mock has no cooperative launches");
}

void checkProperties(const llvm23::ol_kernel_launch_prop_t *property) {
  for (; property != nullptr && property->type != llvm23::OL_KERNEL_LAUNCH_PROP_TYPE_NONE;
       ++property)
    if (property->type != llvm23::OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE)
      refuse(OL_ERRC_INVALID_ENUMERATION, "no such property of a launch");
    else if (*static_cast<const bool *>(pointer(property->data)))
      refuseCooperation();
}

float millisecondsBetween(ol_event_handle_t start, ol_event_handle_t end) {
  const ObjectInfo::Event first = lookUp(records().events, start);
  const ObjectInfo::Event last = lookUp(records().events, end);
  if (!first.profiled || !last.profiled)
    refuse(OL_ERRC_INVALID_ARGUMENT, "an event was made without profiling");
  if (first.device != last.device)
    refuse(OL_ERRC_INVALID_DEVICE, "the events are of different devices");
  require(mock().syncEvent({start}));
  require(mock().syncEvent({end}));
  return std::chrono::duration<float, std::milli>(last.reached->load() - first.reached->load())
      .count();
}

} // namespace

TENURE_OL_EXPORT(olInit, (const llvm23::ol_init_args_t *arguments)) {
  return enter([&] { start(backendsIn(arguments)); }, false);
}

// clang-format off
TENURE_ENTRY(olQueryQueue, (ol_queue_handle_t queue, bool *idle),
  const bool answer = require(mock().queryQueue({handle(queue)}));
  if (idle != nullptr)
    *idle = answer)

TENURE_ENTRY(olCreateEvent, (ol_queue_handle_t queue, std::uint32_t flags, ol_event_handle_t *event),
  pointer(event);
  *event = createEvent(queue, flags == llvm23::OL_EVENT_FLAGS_ENABLE_PROFILING))

TENURE_ENTRY(olGetEventElapsedTime, (ol_event_handle_t start, ol_event_handle_t end, float *milliseconds),
  handle(start), handle(end), pointer(milliseconds);
  *milliseconds = millisecondsBetween(start, end))

TENURE_ENTRY(olLaunchKernel, (ol_queue_handle_t queue, ol_device_handle_t device, ol_symbol_handle_t kernel,
                              const ol_kernel_launch_size_args_t *shape,
                              const llvm23::ol_kernel_launch_prop_t *properties,
                              std::size_t count, void **values, const std::size_t *sizes),
  checkProperties(properties);
  launch(queue, device, kernel, argumentsOf(count, values, sizes), shape))

TENURE_ENTRY(olGetKernelMaxCooperativeGroupCount, (ol_device_handle_t device, ol_symbol_handle_t kernel,
                                                   const ol_kernel_launch_size_args_t *shape,
                                                   std::uint32_t *count),
  handle(device), handle(kernel), pointer(shape), pointer(count);
  kernelOf(kernel);
  refuseCooperation())

// A hint, and the mock's memory has nowhere to move to.
TENURE_ENTRY(olMemPrefetch, (ol_queue_handle_t queue, std::size_t count, const void **blocks,
                             const std::size_t *sizes, std::uint32_t flags),
  if (count != 0)
    pointer(blocks), pointer(sizes);
  if (flags >= llvm23::OL_MEM_MIGRATION_FLAG_LAST)
    refuse(OL_ERRC_INVALID_ENUMERATION, "no such direction");
  lookUp(records().queues, queue))

// No code that runs on the mock makes such calls, so the callback is never needed.
TENURE_ENTRY(olPlatformRegisterRPCCallback, (ol_platform_handle_t platform, llvm23::ol_platform_rpc_cb_t callback),
  handle(platform), pointer(callback))
// clang-format on

} // namespace tenure::dropin
