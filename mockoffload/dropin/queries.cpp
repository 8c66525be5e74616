// What the mock says of its platforms, devices and objects.
#include "dropin.h"

namespace tenure::dropin {
namespace {

Answer text(const std::string &value) { return value + '\0'; }

Answer platformInfo(ol_platform_handle_t platform, std::uint32_t what) {
  if (api == Api::Trunk && what == trunk::OL_PLATFORM_INFO_ACTIVE)
    return bytesOf(true);
  switch (what) {
  case OL_PLATFORM_INFO_NAME:
    return text(platform->name);
  case OL_PLATFORM_INFO_VENDOR_NAME:
    return text("tenure");
  case OL_PLATFORM_INFO_VERSION:
    return text("v0.0.1");
  case OL_PLATFORM_INFO_BACKEND:
    return bytesOf(platform->backend);
  default:
    unknownQuery();
  }
}

/// The queries from `NUM_LANES` on, by trunk's numbers.
Answer arithmeticInfo(const DeviceInfo &info, std::uint32_t what) {
  constexpr std::uint32_t allButSoftFloat = OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT - 1;
  const DeviceFacts &facts = info.facts;
  switch (what) {
  case trunk::OL_DEVICE_INFO_NUM_LANES:
  case trunk::OL_DEVICE_INFO_LAUNCH_DEFAULT_WORK_GROUP_SIZE:
    return bytesOf(facts.subGroupSize);
  case trunk::OL_DEVICE_INFO_SINGLE_FP_CONFIG:
  case trunk::OL_DEVICE_INFO_DOUBLE_FP_CONFIG:
    return bytesOf(allButSoftFloat);
  case trunk::OL_DEVICE_INFO_HALF_FP_CONFIG:
  case trunk::OL_DEVICE_INFO_NATIVE_VECTOR_WIDTH_HALF:
  case trunk::OL_DEVICE_INFO_DRIVER_ID:
    return bytesOf(0U);
  case trunk::OL_DEVICE_INFO_SINGLE_FP_SUPPORT:
  case trunk::OL_DEVICE_INFO_DOUBLE_FP_SUPPORT:
    return bytesOf(true);
  case trunk::OL_DEVICE_INFO_HALF_FP_SUPPORT:
  case trunk::OL_DEVICE_INFO_COOPERATIVE_LAUNCH_SUPPORT:
    return bytesOf(false);
  case trunk::OL_DEVICE_INFO_COMPUTE_UNIT_KIND:
    return text(info.target.name());
  case trunk::OL_DEVICE_INFO_TIMESTAMP_FREQUENCY:
    return bytesOf(std::uint64_t{facts.megahertz} * 1'000'000);
  case trunk::OL_DEVICE_INFO_HARDWARE_PARALLELISM:
    return bytesOf(std::uint64_t{facts.groupSize / facts.subGroupSize});
  default:
    return bytesOf(1U); // The other vector widths, and the default number of groups.
  }
}

Answer deviceInfo(ol_device_handle_t device, std::uint32_t what) {
  const DeviceFacts &facts = device->info.facts;
  switch (what) {
  case OL_DEVICE_INFO_TYPE:
    return bytesOf(device->isHost() ? OL_DEVICE_TYPE_HOST : OL_DEVICE_TYPE_GPU);
  case OL_DEVICE_INFO_PLATFORM:
    return bytesOf(device->platform);
  case OL_DEVICE_INFO_NAME:
  case OL_DEVICE_INFO_PRODUCT_NAME:
  case OL_DEVICE_INFO_UID:
    return text(device->info.name);
  case OL_DEVICE_INFO_VENDOR:
    return text(facts.vendor);
  case OL_DEVICE_INFO_DRIVER_VERSION:
    return text(facts.driverVersion);
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE:
    return bytesOf(facts.groupSize);
  case OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE_PER_DIMENSION:
    return bytesOf(facts.groupSizes);
  case OL_DEVICE_INFO_MAX_WORK_SIZE:
    return bytesOf(UINT32_MAX);
  case OL_DEVICE_INFO_MAX_WORK_SIZE_PER_DIMENSION:
    return bytesOf(ol_dimensions_t{UINT32_MAX, UINT32_MAX, UINT32_MAX});
  case OL_DEVICE_INFO_VENDOR_ID:
    return bytesOf(facts.vendorId);
  case OL_DEVICE_INFO_NUM_COMPUTE_UNITS:
    return bytesOf(facts.computeUnits);
  case OL_DEVICE_INFO_MAX_CLOCK_FREQUENCY:
  case OL_DEVICE_INFO_MEMORY_CLOCK_RATE:
    return bytesOf(facts.megahertz);
  case OL_DEVICE_INFO_ADDRESS_BITS:
    return bytesOf(64U);
  case OL_DEVICE_INFO_MAX_MEM_ALLOC_SIZE:
    return bytesOf(facts.largestAllocation);
  case OL_DEVICE_INFO_GLOBAL_MEM_SIZE:
    return bytesOf(facts.memory);
  case OL_DEVICE_INFO_WORK_GROUP_LOCAL_MEM_SIZE:
    return bytesOf(facts.localMemory);
  default:
    if (what >= TENURE_OL_VALUE(api, OL_DEVICE_INFO_LAST))
      unknownQuery();
    return arithmeticInfo(device->info, onTrunk(api, what, trunk::OL_DEVICE_INFO_NUM_LANES));
  }
}

Answer queueInfo(ol_queue_handle_t queue, std::uint32_t what) {
  const ObjectInfo::Place record = lookUp(records().queues, queue);
  if (what == OL_QUEUE_INFO_DEVICE)
    return bytesOf(record.device);
  if (api == Api::Trunk && what == trunk::OL_QUEUE_INFO_CONTEXT)
    return bytesOf(record.context);
  if (what != TENURE_OL_VALUE(api, OL_QUEUE_INFO_EMPTY))
    unknownQuery();
  return bytesOf(require(mock().queryQueue({queue})));
}

/// A search's chooser and ledger know only the calls of `Offload`. So they see this as a question
/// about the queue; or, if the queue has later work, as a wait that is already over.
bool isComplete(ol_event_handle_t event, const ObjectInfo::Event &record) {
  const bool searched = records().served != nullptr;
  if (searched && require(mock().queryQueue({record.queue})))
    return true;
  const bool reached = record.reached->load().count() != 0;
  if (searched && reached)
    require(mock().syncEvent({event}));
  return reached;
}

Answer eventInfo(ol_event_handle_t event, std::uint32_t what) {
  const ObjectInfo::Event record = lookUp(records().events, event);
  if (what == OL_EVENT_INFO_QUEUE)
    return bytesOf(record.queue);
  if (what != OL_EVENT_INFO_IS_COMPLETE)
    unknownQuery();
  return bytesOf(isComplete(event, record));
}

Answer symbolInfo(ol_symbol_handle_t symbol, std::uint32_t what) {
  const ObjectInfo::Symbol record = lookUp(records().symbols, symbol);
  if (what == OL_SYMBOL_INFO_KIND)
    return bytesOf(record.kind);
  if (api == Api::Trunk && what == trunk::OL_SYMBOL_INFO_NAME)
    return text(record.name);
  if (what >= OL_SYMBOL_INFO_LAST)
    unknownQuery();
  if (record.kind != OL_SYMBOL_KIND_GLOBAL_VARIABLE)
    refuse(OL_ERRC_SYMBOL_KIND, "the symbol is not a global");
  const std::span<std::byte> storage = require(mock().globalStorage({symbol}));
  return what == OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE ? bytesOf(storage.size())
                                                     : bytesOf(storage.data());
}

} // namespace

Answer memoryInfo(ol_context_handle_t context, const void *address, std::uint32_t what) {
  const std::optional<ObjectInfo::Memory> found = findAllocationAt(context, address);
  if (!found)
    refuse(OL_ERRC_NOT_FOUND, "the address is in no allocation");
  const ObjectInfo::Memory &memory = *found;
  switch (what) {
  case OL_MEM_INFO_DEVICE:
    if (api == Api::Trunk && memory.type == OL_ALLOC_TYPE_HOST)
      refuse(OL_ERRC_INVALID_ARGUMENT, "host memory has no device");
    return bytesOf(memory.device);
  case OL_MEM_INFO_BASE:
    return bytesOf(memory.start);
  case OL_MEM_INFO_SIZE:
    return bytesOf(memory.size);
  case OL_MEM_INFO_TYPE:
    return bytesOf(memory.type);
  default:
    unknownQuery();
  }
}

void deliver(const Answer &answer, std::size_t size, void *value) {
  if (size < answer.size())
    refuse(OL_ERRC_INVALID_SIZE, "the answer does not fit");
  answer.copy(static_cast<char *>(pointer(value)), answer.size());
}

TENURE_QUERY(olGetPlatformInfo, platformInfo(handle(platform), what), ol_platform_handle_t platform)
TENURE_QUERY(olGetDeviceInfo, deviceInfo(handle(device), what), ol_device_handle_t device)
TENURE_QUERY(olGetQueueInfo, queueInfo(queue, what), ol_queue_handle_t queue)
TENURE_QUERY(olGetEventInfo, eventInfo(event, what), ol_event_handle_t event)
TENURE_QUERY(olGetSymbolInfo, symbolInfo(symbol, what), ol_symbol_handle_t symbol)

} // namespace tenure::dropin
