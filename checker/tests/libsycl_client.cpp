// What upstream's libsycl asks of trunk's liboffload, from discovery to a launch of SPIR-V.
#include "client.h"

#include <bit>
#include <cstring>

namespace tenure::client {

namespace {

ol_device_handle_t gpu, host;

template <class Value> Value infoOf(ol_device_handle_t device, ol_device_info_t what) {
  Value value{};
  std::size_t size = 0;
  ok(olGetDeviceInfoSize(device, what, &size));
  require(size == sizeof(std::array<Value, 1>), "a query has another size");
  ok(olGetDeviceInfo(device, what, size, static_cast<void *>(&value)));
  return value;
}

bool discover(ol_device_handle_t device, void * /*data*/) {
  ol_platform_backend_t backend{};
  ok(olGetPlatformInfo(infoOf<ol_platform_handle_t>(device, OL_DEVICE_INFO_PLATFORM),
                       OL_PLATFORM_INFO_BACKEND, sizeof backend, &backend));
  infoOf<std::uint32_t>(device, OL_DEVICE_INFO_DRIVER_ID);
  std::array<char, 64> name{};
  std::size_t size = 0;
  ok(olGetDeviceInfoSize(device, OL_DEVICE_INFO_NAME, &size));
  ok(olGetDeviceInfo(device, OL_DEVICE_INFO_NAME, name.size(), name.data()));
  require(size == std::strlen(name.data()) + 1, "a string's size does not count its NUL");
  if (backend == OL_PLATFORM_BACKEND_HOST)
    host = device;
  if (backend == OL_PLATFORM_BACKEND_LEVEL_ZERO &&
      infoOf<ol_device_type_t>(device, OL_DEVICE_INFO_TYPE) == OL_DEVICE_TYPE_GPU)
    gpu = device;
  return true;
}

void fails(ol_result_t result, ol_errc_t code) {
  require(result != nullptr && result->Code == code && result->Details != nullptr, "another error");
}

void useMemory(ol_context_handle_t context, ol_queue_handle_t queue) {
  constexpr std::size_t size = 64;
  constexpr std::size_t alignment = 8192;
  std::array<void *, 4> blocks{};
  auto &[device, pinned, shared, aligned] = blocks;
  fails(olMemAlloc(gpu, OL_ALLOC_TYPE_HOST, size, &device), OL_ERRC_INVALID_ENUMERATION);
  ok(olMemAlloc(gpu, OL_ALLOC_TYPE_DEVICE, size, &device));
  ok(olMemAllocHost(context, gpu, size, &pinned));
  ok(olMemAllocAligned(context, gpu, OL_ALLOC_TYPE_MANAGED, size, alignment, &shared));
  ok(olMemAllocAlignedHost(context, gpu, size, alignment, &aligned));
  require((std::bit_cast<std::uintptr_t>(shared) | std::bit_cast<std::uintptr_t>(aligned)) %
                  alignment ==
              0,
          "memory is not aligned");

  void *owner = nullptr;
  const auto ask = [&](const void *address) {
    return olGetMemInfo(context, address, OL_MEM_INFO_DEVICE, sizeof owner,
                        static_cast<void *>(&owner));
  };
  ok(ask(static_cast<char *>(device) + 1));
  require(owner == gpu, "memory has another device");
  fails(ask(pinned), OL_ERRC_INVALID_ARGUMENT);
  fails(ask(&size), OL_ERRC_NOT_FOUND);

  ok(olMemFill(queue, device, 1, "x", size));
  ok(olMemPrefetch(queue, 1, const_cast<const void **>(&shared), &size, 0));
  ok(olMemcpy(queue, pinned, host, device, gpu, size));
  for (bool idle = false; !idle;)
    ok(olQueryQueue(queue, &idle));
  require(static_cast<char *>(pinned)[size - 1] == 'x', "the copy did not arrive");
  for (void *block : blocks)
    ok(olMemFree(block));
}

void launch(ol_context_handle_t context, ol_queue_handle_t queue) {
  std::array<std::uint32_t, 5> module{0x07230203, 0x00010000};
  bool valid = false;
  ok(olIsValidBinary(gpu, module.data(), sizeof module, &valid));
  require(valid, "SPIR-V is not valid");
  ol_program_handle_t program = nullptr;
  ol_symbol_handle_t kernel = nullptr;
  ol_event_handle_t event = nullptr;
  ok(olCreateProgram(gpu, module.data(), sizeof module, &program));
  ok(olGetSymbol(program, "K", OL_SYMBOL_KIND_KERNEL, &kernel));
  ok(olLaunchKernel(queue, gpu, kernel, &valid, sizeof valid, &oneItem));
  ok(olCreateEvent(queue, &event));
  ok(olSyncEvent(event));
  ok(olDestroyEvent(event));
  ok(olDestroyProgram(program));
}

} // namespace
} // namespace tenure::client

int main() {
  using namespace tenure::client;
  ok(olInit());
  ok(olIterateDevices(discover, nullptr));
  require(gpu != nullptr && host != nullptr, "there is no Level Zero GPU, or no host");
  ol_context_handle_t context = nullptr;
  ol_queue_handle_t queue = nullptr;
  ok(olCreateContext(1, &gpu, &context));
  ok(olCreateQueue(gpu, &queue));
  void *answer = nullptr;
  ok(olGetContextInfo(context, OL_CONTEXT_INFO_DEVICES, sizeof answer,
                      static_cast<void *>(&answer)));
  require(answer == gpu, "the context has another device");
  ok(olGetQueueInfo(queue, OL_QUEUE_INFO_CONTEXT, sizeof answer, static_cast<void *>(&answer)));
  require(answer == context, "the queue has another context");
  useMemory(context, queue);
  launch(context, queue);
  ok(olDestroyQueue(queue));
  ok(olDestroyContext(context));
  ok(olShutDown());
}
