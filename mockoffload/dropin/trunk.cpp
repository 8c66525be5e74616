// The entry points as only LLVM's trunk has them.
#include "dropin.h"

namespace tenure::dropin {
namespace {

Answer contextInfo(ol_context_handle_t context, std::uint32_t what) {
  const std::vector<ol_device_handle_t> devices = lookUp(records().contexts, context);
  if (what == trunk::OL_CONTEXT_INFO_NUM_DEVICES)
    return bytesOf(devices.size());
  if (what == trunk::OL_CONTEXT_INFO_PLATFORM)
    return bytesOf(devices.front()->platform);
  if (what != trunk::OL_CONTEXT_INFO_DEVICES)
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

/// A device reaches its own memory, and the shared and host memory that liboffload has allocated.
bool isAccessible(ol_context_handle_t context, ol_device_handle_t device, const char *start,
                  std::size_t size) {
  if (context != nullptr && std::ranges::count(lookUp(records().contexts, context), device) == 0)
    refuse(OL_ERRC_INVALID_DEVICE, "the device is not one of the context's");
  const std::optional<ObjectInfo::Memory> memory = findAllocationAt(context, start);
  if (!memory)
    return device->isHost();
  return size <=
             memory->size - static_cast<std::size_t>(start - static_cast<char *>(memory->start)) &&
         (memory->type != OL_ALLOC_TYPE_DEVICE || memory->device == device);
}

} // namespace

const Api api = Api::Trunk;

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

TENURE_ENTRY(olCreateProgram, (ol_context_handle_t context, ol_device_handle_t device, const void *image,
                               std::size_t size, ol_program_handle_t *program),
  pointer(program);
  *program = createProgram(context, device, image, size))

TENURE_ENTRY(olIterateSymbols, (), refuse(OL_ERRC_UNSUPPORTED, "the mock does not list symbols"))

TENURE_ENTRY(olIteratePlatforms, (trunk::ol_platform_iterate_cb_t callback, void *data),
  pointer(callback);
  for (ol_platform_impl_t &platform : records().platforms)
    if (platform.selected && !callback(&platform, data))
      break)

TENURE_ENTRY(olIterateCompatibleDevices, (const char *image, std::size_t size,
                                          ol_device_iterate_cb_t callback, void *data),
  pointer(image), pointer(callback);
  forEachDevice([&](ol_device_handle_t device) {
    return !isValidBinary(device, image, size) || callback(device, data);
  }))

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
  *memory = allocate(context, device, onDevice(type), size, alignment))

TENURE_ENTRY(olMemAllocAlignedHost, (ol_context_handle_t context, ol_device_handle_t device, std::size_t size,
                                     std::size_t alignment, void **memory),
  pointer(memory);
  *memory = allocate(context, device, OL_ALLOC_TYPE_HOST, size, alignment))

TENURE_ENTRY(olMemFree, (ol_context_handle_t context, void *memory), release(handle(context), memory))

TENURE_ENTRY(olMemIsAccessible, (ol_context_handle_t context, ol_device_handle_t device, const char *start,
                                 std::size_t size, bool *accessible),
  handle(device), pointer(start), pointer(accessible);
  *accessible = isAccessible(context, device, start, size))

TENURE_QUERY(olGetMemInfo, memoryInfo(handle(context), address, what),
             ol_context_handle_t context, const void *address)
// clang-format on

} // namespace tenure::dropin
