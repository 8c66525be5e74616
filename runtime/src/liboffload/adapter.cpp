// `Offload` on liboffload: LLVM 22's, 23's or trunk's.
#include "base/packing.h"
#include "base/text.h"
#include "liboffload/cuda_driver.h"
#include "liboffload/device_queries.h"
#include "liboffload/fill_kernel.h"
#include "liboffload/library.h"
#include "liboffload/program_lock.h"
#include "tenure/offload.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>
#include <set>

namespace tenure {
namespace {

using liboffload::DeviceQueries;
using liboffload::FillKernel;
using liboffload::translate;

/// The value that `call` writes through its last argument.
template <class Value, class Raw, class Call> Result<Value> fetch(const Call &call) {
  Raw raw{};
  const Status status = translate(call(&raw));
  return status.ok() ? Result<Value>(Value{raw}) : status;
}

constexpr Status foreignDevice{Errc::InvalidDevice, "the device is not in the context"};

/// Only trunk has contexts, so the adapter's stand for sets of devices.
struct DeviceSet {
  std::vector<DeviceHandle> devices;
  /// On trunk.
  ol_context_handle_t context = nullptr;
  /// For those of the devices that run PTX.
  std::list<FillKernel> fillKernels{};
};

/// Launches and copies name the queue's device, and asking liboffload for it is another call.
struct QueueOnDevice {
  ol_queue_handle_t queue;
  ol_device_handle_t device;
  FillKernel *fillKernel = nullptr;
};

auto raw(DeviceHandle device) { return static_cast<ol_device_handle_t>(device.address); }
auto raw(ProgramHandle program) { return static_cast<ol_program_handle_t>(program.address); }
auto raw(SymbolHandle symbol) { return static_cast<ol_symbol_handle_t>(symbol.address); }
auto raw(EventHandle event) { return static_cast<ol_event_handle_t>(event.address); }
auto *raw(ContextHandle context) { return static_cast<DeviceSet *>(context.address); }
auto *raw(QueueHandle queue) { return static_cast<QueueOnDevice *>(queue.address); }

bool contains(ContextHandle context, DeviceHandle device) {
  return std::ranges::count(raw(context)->devices, device) != 0;
}

class Adapter final : public CompleteOffload<Offload>, public OffloadQueries {
public:
  explicit Adapter(const std::string &path) : ol_(path) {}

  Status init() override {
    return translate(ol_.since23 ? ol_.since23->olInit(nullptr) : ol_.olInit());
  }
  Status shutDown() override { return translate(ol_.olShutDown()); }

  Result<std::vector<DeviceInfo>> devices() override try {
    std::vector<DeviceInfo> found;
    int cudaDevices = 0;
    for (ol_device_handle_t device : allDevices()) {
      const DeviceQueries queries(ol_, device);
      const ol_platform_backend_t backend = queries.backend();
      if (backend ==
          OL_PLATFORM_BACKEND_HOST) // It cannot run code, but names host memory in a copy.
        host_ = device;
      else if (backend == OL_PLATFORM_BACKEND_CUDA)
        found.push_back(adoptCudaDevice(queries, cudaDevices++));
      else if (backend == OL_PLATFORM_BACKEND_AMDGPU || backend == OL_PLATFORM_BACKEND_LEVEL_ZERO)
        found.push_back(queries.describe(backend, 0));
    }
    return found;
  } catch (const Error &error) {
    return statusOf(error);
  }

  Result<bool> hasDoubles(DeviceHandle device) override try {
    return DeviceQueries(ol_, raw(device)).hasDoubles();
  } catch (const Error &error) {
    return statusOf(error);
  }

  // liboffload has no query for the limit itself. The size of best occupancy is within it.
  Result<std::size_t> largestGroup(DeviceHandle device, SymbolHandle kernel) override {
    return fetch<std::size_t, std::size_t>([&](std::size_t *size) {
      return ol_.olCalculateOptimalOccupancy(raw(device), raw(kernel), 0, size);
    });
  }

  Result<ContextHandle> createContext(std::span<const DeviceHandle> devices) override {
    if (devices.empty())
      return Status{Errc::InvalidSize, "a context needs a device"};
    try {
      const ol_platform_backend_t backend = DeviceQueries(ol_, raw(devices.front())).backend();
      for (const DeviceHandle device : devices.subspan(1))
        if (DeviceQueries(ol_, raw(device)).backend() != backend)
          return Status{Errc::InvalidDevice, "the devices are of different platforms"};
    } catch (const Error &error) {
      return statusOf(error);
    }
    auto made = std::make_unique<DeviceSet>(std::vector(devices.begin(), devices.end()));
    for (const DeviceHandle device : devices)
      if (runsPtx(device))
        made->fillKernels.emplace_back(*this, ContextHandle{made.get()}, device);
    if (ol_.trunk) {
      std::vector<ol_device_handle_t> all(devices.size());
      std::ranges::transform(devices, all.begin(), [](DeviceHandle device) { return raw(device); });
      if (ol_result_t failure = programLock_.createContext(
              [&] { return ol_.trunk->olCreateContext(all.size(), all.data(), &made->context); }))
        return translate(failure);
    }
    return ContextHandle{made.release()};
  }

  Status destroyContext(ContextHandle context) override {
    const std::unique_ptr<DeviceSet> owned(raw(context));
    std::ranges::for_each(owned->fillKernels, &FillKernel::release);
    return ol_.trunk ? translate(programLock_.destroy(ol_.trunk->olDestroyContext, owned->context))
                     : Status{};
  }

  Result<bool> isValidBinary(DeviceHandle device, std::string_view image) override {
    return fetch<bool, bool>([&](bool *valid) {
      return ol_.olIsValidBinary(raw(device), image.data(), image.size(), valid);
    });
  }

  Result<ProgramHandle> createProgram(ContextHandle context, DeviceHandle device,
                                      std::string_view image) override {
    if (!contains(context, device))
      return foreignDevice;
    return fetch<ProgramHandle, ol_program_handle_t>([&](auto *program) {
      return programLock_.createProgram([&] {
        return ol_.trunk ? ol_.trunk->olCreateProgram(raw(context)->context, raw(device),
                                                      image.data(), image.size(), program)
                         : ol_.olCreateProgram(raw(device), image.data(), image.size(), program);
      });
    });
  }

  Status destroyProgram(ProgramHandle program) override {
    return translate(programLock_.destroy(ol_.olDestroyProgram, raw(program)));
  }

  Result<SymbolHandle> getSymbol(ProgramHandle program, const char *name,
                                 SymbolKind kind) override {
    const auto rawKind =
        kind == SymbolKind::Kernel ? OL_SYMBOL_KIND_KERNEL : OL_SYMBOL_KIND_GLOBAL_VARIABLE;
    return fetch<SymbolHandle, ol_symbol_handle_t>([&](auto *symbol) {
      return programLock_.run([&] { return ol_.olGetSymbol(raw(program), name, rawKind, symbol); });
    });
  }

  Result<std::span<std::byte>> globalStorage(SymbolHandle global) override {
    std::byte *address = nullptr;
    std::size_t size = 0;
    ol_result_t result = ol_.olGetSymbolInfo(raw(global), OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS,
                                             sizeof(void *), static_cast<void *>(&address));
    if (result == OL_SUCCESS)
      result =
          ol_.olGetSymbolInfo(raw(global), OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, sizeof size, &size);
    if (result != OL_SUCCESS)
      return translate(result);
    return std::span(address, size);
  }

  Result<QueueHandle> createQueue(ContextHandle context, DeviceHandle device) override {
    if (!contains(context, device))
      return foreignDevice;
    auto made = std::make_unique<QueueOnDevice>(nullptr, raw(device));
    for (FillKernel &kernel : raw(context)->fillKernels)
      if (kernel.device == device)
        made->fillKernel = &kernel;
    if (ol_result_t failure =
            ol_.trunk ? ol_.trunk->olCreateQueue(raw(context)->context, raw(device), &made->queue)
                      : ol_.olCreateQueue(raw(device), &made->queue))
      return translate(failure);
    return QueueHandle{made.release()};
  }

  Status destroyQueue(QueueHandle queue) override {
    const std::unique_ptr<QueueOnDevice> owned(raw(queue));
    return translate(ol_.olDestroyQueue(owned->queue));
  }

  Status syncQueue(QueueHandle queue) override {
    return translate(ol_.olSyncQueue(raw(queue)->queue));
  }

  Result<bool> queryQueue(QueueHandle queue) override {
    return fetch<bool, bool>([&](bool *empty) {
      return ol_.since23
                 ? ol_.since23->olQueryQueue(raw(queue)->queue, empty)
                 : ol_.olGetQueueInfo(raw(queue)->queue, OL_QUEUE_INFO_EMPTY, sizeof(bool), empty);
    });
  }

  Result<EventHandle> createEvent(QueueHandle queue) override {
    return fetch<EventHandle, ol_event_handle_t>([&](auto *event) {
      return ol_.since23 ? ol_.since23->olCreateEvent(
                               raw(queue)->queue, liboffload::llvm23::OL_EVENT_FLAGS_NONE, event)
                         : ol_.olCreateEvent(raw(queue)->queue, event);
    });
  }

  Status destroyEvent(EventHandle event) override {
    return translate(ol_.olDestroyEvent(raw(event)));
  }

  Status syncEvent(EventHandle event) override { return translate(ol_.olSyncEvent(raw(event))); }

  Result<bool> queryEvent(EventHandle event) override {
    return fetch<bool, bool>([&](bool *complete) {
      return ol_.olGetEventInfo(raw(event), OL_EVENT_INFO_IS_COMPLETE, sizeof(bool), complete);
    });
  }

  Status waitEvent(QueueHandle queue, EventHandle event) override {
    ol_event_handle_t only = raw(event);
    return translate(ol_.olWaitEvents(raw(queue)->queue, &only, 1));
  }

  Result<MemoryHandle> allocate(ContextHandle context, DeviceHandle device, MemoryKind kind,
                                std::size_t size) override {
    static constexpr std::array types{OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE,
                                      OL_ALLOC_TYPE_MANAGED};
    if (!contains(context, device))
      return foreignDevice;
    return fetch<MemoryHandle, void *>([&](void **memory) {
      const ol_alloc_type_t type = types[static_cast<std::size_t>(kind)];
      if (!ol_.trunk)
        return ol_.olMemAlloc(raw(device), type, size, memory);
      return kind == MemoryKind::Host
                 ? ol_.trunk->olMemAllocHost(raw(context)->context, raw(device), size, memory)
                 : ol_.trunk->olMemAlloc(raw(context)->context, raw(device), type, size, memory);
    });
  }

  Status free(ContextHandle context, MemoryHandle memory) override {
    return translate(ol_.trunk ? ol_.trunk->olMemFree(raw(context)->context, memory.address)
                               : ol_.olMemFree(memory.address));
  }

  Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
              Direction direction) override {
    const auto side = [&](Direction onHost) {
      return direction == onHost ? host_.load() : raw(queue)->device;
    };
    return translate(ol_.olMemcpy(raw(queue)->queue, to, side(Direction::ToHost), from,
                                  side(Direction::ToDevice), size));
  }

  Status fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
              std::size_t size) override {
    if (FillKernel *kernel = raw(queue)->fillKernel;
        kernel != nullptr && FillKernel::suits(pattern.size(), size) && kernel->ready())
      return kernel->fill(queue, to, pattern, size);
    return translate(ol_.olMemFill(raw(queue)->queue, to, pattern.size(), pattern.data(), size));
  }

  Status launchKernel(QueueHandle queue, SymbolHandle kernel, const Launch &launch) override {
    auto arguments = packAs<llvm::SmallVector<std::byte, 256>>(launch.arguments);
    const auto &[x, y, z] = launch.groups;
    const auto &[width, height, depth] = launch.groupSize;
    const ol_kernel_launch_size_args_t size{
        3, {x, y, z}, {width, height, depth}, launch.localMemory};
    if (ol_.since23) { // A kernel takes them as one struct.
      void *bytes = arguments.data();
      const std::size_t count = arguments.size();
      return translate(ol_.since23->olLaunchKernel(raw(queue)->queue, raw(queue)->device,
                                                   raw(kernel), &size, nullptr, count == 0 ? 0 : 1,
                                                   &bytes, &count));
    }
    return translate(ol_.olLaunchKernel(raw(queue)->queue, raw(queue)->device, raw(kernel),
                                        arguments.data(), arguments.size(), &size));
  }

  Status launchHostFunction(QueueHandle queue, HostFunction function, void *data) override {
    return translate(ol_.olLaunchHostFunction(raw(queue)->queue, function, data));
  }

private:
  DeviceInfo adoptCudaDevice(const DeviceQueries &queries, int ordinal) {
    DeviceInfo info = queries.describe(OL_PLATFORM_BACKEND_CUDA, ordinal);
    if (info.compileTarget.family() != Family::Nvidia) // The mock poses as one.
      return info;
    if (!sharesCuda_)
      liboffload::restoreCudaWaits(ordinal);
    const std::scoped_lock lock(mutex_);
    ptxDevices_.insert(info.handle.address);
    return info;
  }

  bool runsPtx(DeviceHandle device) {
    const std::scoped_lock lock(mutex_);
    return ptxDevices_.contains(device.address);
  }

  std::vector<ol_device_handle_t> allDevices() const {
    struct Listing {
      std::vector<ol_device_handle_t> devices;
      bool whole = true;
    } listing;
    // No exception may pass through liboffload, which is compiled without them.
    const auto collect = [](ol_device_handle_t device, void *to) noexcept {
      Listing &sofar = *static_cast<Listing *>(to);
      try {
        sofar.devices.push_back(device);
      } catch (const std::bad_alloc &) {
        sofar.whole = false;
      }
      return sofar.whole;
    };
    if (const Status status = translate(ol_.olIterateDevices(collect, &listing)); !status.ok())
      fail(status.code, "olIterateDevices failed: ", status.details);
    if (!listing.whole)
      throw std::bad_alloc();
    return std::move(listing.devices);
  }

  /// A `Status` does not own its text, so the adapter keeps that.
  Status statusOf(const Error &error) {
    const std::scoped_lock lock(mutex_);
    return {error.code(), messages_.emplace(error.what()).first->c_str()};
  }

  /// A program that uses CUDA itself keeps the way of waiting that it has.
  const bool sharesCuda_ = liboffload::cudaIsLoaded();
  liboffload::Library ol_;
  liboffload::ProgramLock &programLock_ = liboffload::ProgramLock::ofProcess();
  std::mutex mutex_;
  std::set<std::string> messages_;
  std::set<void *> ptxDevices_;
  std::atomic<ol_device_handle_t> host_ = nullptr;
};

} // namespace

std::shared_ptr<Offload> startLiboffload(const std::string &path) {
  auto offload = std::make_shared<Adapter>(path);
  check(offload->init(), "start liboffload");
  const Result<std::vector<DeviceInfo>> devices = offload->devices();
  if (!devices.value.empty())
    return offload;
  const std::string details = devices.status.details;
  std::ignore = offload->shutDown();
  if (!devices.status.ok()) // Not `Unavailable`, or the runtime would quietly use the mock.
    fail(devices.status.code, "cannot list the devices: ", details);
  fail(Errc::Unavailable, "liboffload is installed, but finds no GPU");
}

} // namespace tenure
