// What the mock answers behind each version's C API, where it once differed from the real library.
// TENURE_MOCK_DEVICES is gfx90a,sm_90,gfx90a, and CLIENT_IMAGE has hw-ci's kernels for the first.
#include "client.h"

#include <cstring>
#include <source_location>
#include <string>
#include <vector>

// NOLINTBEGIN(readability-redundant-parentheses): they keep the macros of client.h away.
namespace tenure::client {
namespace {

std::vector<ol_device_handle_t> devices;
ol_device_handle_t amd, nvidia, host;
[[maybe_unused]] ol_context_handle_t context;
ol_queue_handle_t queue;

void gives(ol_errc_t code, ol_result_t result,
           std::source_location place = std::source_location::current()) {
  require((result == OL_SUCCESS ? OL_ERRC_SUCCESS : result->Code) == code,
          ("another result on line " + std::to_string(place.line())).c_str());
}

bool collect(ol_device_handle_t device, void *to) {
  static_cast<std::vector<ol_device_handle_t> *>(to)->push_back(device);
  return true;
}

std::uint32_t vendorOf(ol_device_handle_t device) {
  std::uint32_t vendor = 0;
  ok(olGetDeviceInfo(device, OL_DEVICE_INFO_VENDOR_ID, sizeof vendor, &vendor));
  return vendor;
}

void theChosenDevicesStandTogetherByPlatform() {
  ok(olIterateDevices(collect, &devices));
  require(devices.size() == 4, "there are not three GPUs and the host");
  amd = devices[0], nvidia = devices[2], host = devices[3];
  require(vendorOf(amd) == 0x1002 && vendorOf(devices[1]) == 0x1002 && vendorOf(nvidia) == 0x10DE,
          "the devices have other vendors");
}

void everyDeviceQueryHasAnAnswer() {
  std::size_t size = 0;
  for (int what = 0; what < OL_DEVICE_INFO_LAST; ++what)
    ok(olGetDeviceInfoSize(amd, static_cast<ol_device_info_t>(what), &size));
  gives(OL_ERRC_INVALID_ENUMERATION, olGetDeviceInfoSize(amd, OL_DEVICE_INFO_LAST, &size));
#if TENURE_LIBOFFLOAD_VERSION >= 23
  bool doubles = false;
  ok(olGetDeviceInfo(amd, OL_DEVICE_INFO_DOUBLE_FP_SUPPORT, sizeof doubles, &doubles));
  require(doubles, "the query for doubles has another number");
#endif
}

void gpuCodeHasItsOwnSymbols() {
  const std::string_view code = image();
  ol_program_handle_t program = nullptr;
  ol_symbol_handle_t symbol = nullptr;
  ok(olCreateProgram(amd, code.data(), code.size(), &program));
  ok(olGetSymbol(program, kernelName, OL_SYMBOL_KIND_KERNEL, &symbol));
  gives(OL_ERRC_NOT_FOUND, olGetSymbol(program, "missing", OL_SYMBOL_KIND_KERNEL, &symbol));
  gives(OL_ERRC_NOT_FOUND,
        olGetSymbol(program, "missing", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &symbol));
  gives(OL_ERRC_NOT_FOUND, olGetSymbol(program, "counter", OL_SYMBOL_KIND_KERNEL, &symbol));
  ok(olGetSymbol(program, "counter", OL_SYMBOL_KIND_GLOBAL_VARIABLE, &symbol));
  void *address = nullptr;
  unsigned value = 0;
  ok(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, sizeof address,
                     static_cast<void *>(&address)));
  ok(olMemcpy(nullptr, &value, host, address, amd, sizeof value));
  require(value == 100, "the global does not have its first value");
  gives(OL_ERRC_SYMBOL_KIND, olLaunchKernel(queue, amd, symbol, &value, sizeof value, &oneItem));
#if TENURE_LIBOFFLOAD_VERSION >= 23
  ol_kernel_launch_size_args_t greedy = oneItem;
  greedy.DynSharedMemory = 1 << 24;
  ok(olGetSymbol(program, kernelName, OL_SYMBOL_KIND_KERNEL, &symbol));
  gives(OL_ERRC_INVALID_ARGUMENT,
        olLaunchKernel(queue, amd, symbol, &value, sizeof value, &greedy));
#endif
  ok(olDestroyProgram(program));
  gives(OL_ERRC_INVALID_BINARY, olCreateProgram(amd, code.data(), code.size() / 2, &program));
}

ol_result_t unregister(void *memory) {
#if TENURE_LIBOFFLOAD_VERSION >= 23
  return olMemUnregister(amd, memory, 0);
#else
  return olMemUnregister(amd, memory);
#endif
}

void registeredMemoryIsCounted() {
  std::array<char, 32> bytes{};
  void *pinned = nullptr;
  gives(OL_ERRC_INVALID_SIZE, olMemRegister(amd, bytes.data(), 0, 0, &pinned));
  ok(olMemRegister(amd, &bytes[8], 16, 0, &pinned));
  ok(olMemRegister(amd, &bytes[12], 4, 0, &pinned));
  gives(OL_ERRC_INVALID_ARGUMENT, olMemRegister(amd, &bytes[12], 16, 0, &pinned));
  gives(OL_ERRC_INVALID_ARGUMENT, olMemRegister(amd, bytes.data(), 9, 0, &pinned));
  gives(OL_ERRC_INVALID_ARGUMENT, unregister(&bytes[24]));
  ok(unregister(&bytes[12]));
  ok(unregister(&bytes[8]));
  gives(OL_ERRC_INVALID_ARGUMENT, unregister(&bytes[8]));
}

void whatTheRealOneFailsOrCrashesOnIsAnError() {
  constexpr bool onTrunk = TENURE_LIBOFFLOAD_VERSION >= 24;
  void *memory = nullptr;
  int from = 1;
  int to = 0;
  ok(olMemAlloc(amd, OL_ALLOC_TYPE_DEVICE, sizeof from, &memory));
  gives(onTrunk ? OL_ERRC_SUCCESS : OL_ERRC_INVALID_NULL_HANDLE,
        olMemFill(nullptr, memory, sizeof from, &from, sizeof from));
  gives(onTrunk ? OL_ERRC_SUCCESS : OL_ERRC_INVALID_ARGUMENT,
        olMemcpy(queue, &to, host, &from, host, sizeof to));
  ok(olSyncQueue(queue));
  ok(olMemFree(memory));
#if TENURE_LIBOFFLOAD_VERSION == 22
  ol_queue_handle_t other = nullptr;
  gives(OL_ERRC_INVALID_DEVICE, olMemAlloc(host, OL_ALLOC_TYPE_DEVICE, sizeof from, &memory));
  gives(OL_ERRC_INVALID_DEVICE, olCreateQueue(host, &other));
#else
  ol_platform_handle_t platform = nullptr;
  ok(olGetDeviceInfo(amd, OL_DEVICE_INFO_PLATFORM, sizeof(void *), static_cast<void *>(&platform)));
  gives(OL_ERRC_INVALID_NULL_POINTER, olPlatformRegisterRPCCallback(platform, nullptr));
  ok(olPlatformRegisterRPCCallback(platform, [](void *, unsigned) { return 0U; }));
#endif
#if TENURE_LIBOFFLOAD_VERSION == 23
  gives(OL_ERRC_UNSUPPORTED, olMemAllocAligned(nvidia, OL_ALLOC_TYPE_DEVICE, 1, 4 << 20, &memory));
  gives(OL_ERRC_INVALID_ARGUMENT, olMemAllocAligned(amd, OL_ALLOC_TYPE_DEVICE, 1, 0, &memory));
#endif
}

#if TENURE_LIBOFFLOAD_VERSION >= 23
void theFirstStartChoosesThePlatforms() {
  const ol_platform_backend_t backend = OL_PLATFORM_BACKEND_CUDA;
  ol_init_args_t arguments{0, 1, &backend};
  gives(OL_ERRC_INVALID_SIZE, (olInit)(&arguments));
  arguments.Size = sizeof arguments;
  ok((olInit)(&arguments));
  std::vector<ol_device_handle_t> listed;
  ok(olIterateDevices(collect, &listed));
  require(listed.size() == 2 && vendorOf(listed[0]) == 0x10DE, "other platforms are listed");
  ok(olShutDown());
}
#endif

#ifdef TENURE_ON_TRUNK
void trunkListsAndAnswersMore() {
  int platforms = 0;
  ok(olIteratePlatforms(
      [](ol_platform_handle_t, void *count) { return ++*static_cast<int *>(count) != 0; },
      &platforms));
  std::vector<ol_device_handle_t> listed;
  ok(olIterateCompatibleDevices(image().data(), image().size(), collect, &listed));
  require(platforms == 3 && listed == std::vector{amd, devices[1]}, "other things are listed");
  void *memory = nullptr;
  const auto reaches = [](const void *start, std::size_t size) {
    bool accessible = false;
    ok(olMemIsAccessible(context, amd, start, size, &accessible));
    return accessible;
  };
  ok(olMemAlloc(amd, OL_ALLOC_TYPE_DEVICE, 8, &memory));
  require(reaches(memory, 8) && !reaches(memory, 9) && !reaches(&platforms, 1),
          "the device reaches other memory");
  ok(olMemFree(memory));
}
#endif

} // namespace
} // namespace tenure::client

int main() {
  using namespace tenure::client;
#if TENURE_LIBOFFLOAD_VERSION >= 23
  theFirstStartChoosesThePlatforms();
#endif
  ok(olInit());
  theChosenDevicesStandTogetherByPlatform();
#ifdef TENURE_ON_TRUNK
  ok(olCreateContext(1, &amd, &context));
  trunkListsAndAnswersMore();
#endif
  ok(olCreateQueue(amd, &queue));
  everyDeviceQueryHasAnAnswer();
  gpuCodeHasItsOwnSymbols();
  registeredMemoryIsCounted();
  whatTheRealOneFailsOrCrashesOnIsAnError();
  ok(olShutDown());
}
// NOLINTEND(readability-redundant-parentheses)
