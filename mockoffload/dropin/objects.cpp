// Making, using and destroying objects, and the entry points for that which every version has.
#include "dropin.h"
#include "tenure/mock/watcher.h"

#include <bit>
#include <cstdio>
#include <cstring>

namespace tenure::dropin {
namespace {

ol_platform_backend_t backendOf(const Target &target) {
  if (target.family() == Family::Nvidia)
    return OL_PLATFORM_BACKEND_CUDA;
  return target.family() == Family::Amd ? OL_PLATFORM_BACKEND_AMDGPU
                                        : OL_PLATFORM_BACKEND_LEVEL_ZERO;
}

/// As in liboffload, the host comes last, on a platform of its own.
void listDevices(ObjectInfo &all) {
  std::vector<DeviceInfo> infos = require(mock().devices());
  infos.push_back({.handle = infos.front().handle,
                   .name = "mock host",
                   .platform = "Host",
                   .target = Target::named("x86_64"),
                   .facts = infos.front().facts});
  for (std::size_t i = 0; i < infos.size(); ++i) {
    const DeviceInfo &info = infos[i];
    if (i == all.devices.size()) {
      if (i == 0 || all.platforms.back().name != info.platform)
        all.platforms.push_back({info.platform, i + 1 == infos.size() ? OL_PLATFORM_BACKEND_HOST
                                                                      : backendOf(info.target)});
      all.devices.push_back({info, &all.platforms.back()});
    }
    all.devices[i].info.handle = info.handle;
    all.devices[i].own = static_cast<ol_context_handle_t>(
        require(mock().createContext(std::array{info.handle})).address);
  }
}

void stop() {
  ObjectInfo &all = records();
  {
    const std::scoped_lock lock(all.mutex);
    if (--all.inits == 0)
      all.clear();
  }
  require(mock().shutDown());
}

template <class Handle, class Record>
Handle keep(std::map<const void *, Record> &table, void *made, Record record) {
  const std::scoped_lock lock(records().mutex);
  table.insert_or_assign(made, std::move(record));
  return static_cast<Handle>(made);
}

/// The caller holds the mutex.
const ObjectInfo::Memory *findAllocation(const void *address) {
  const auto next = records().memory.upper_bound(address);
  const ObjectInfo::Memory *memory =
      next == records().memory.begin() ? nullptr : &std::prev(next)->second;
  return memory != nullptr && address < static_cast<char *>(memory->start) + memory->size ? memory
                                                                                          : nullptr;
}

/// Where device memory was allocated; for any other address, the host's own context.
ObjectInfo::Place placeOf(const void *address) {
  ObjectInfo &all = records();
  const std::scoped_lock lock(all.mutex);
  const ObjectInfo::Memory *memory = findAllocation(address);
  return memory != nullptr && memory->type == OL_ALLOC_TYPE_DEVICE
             ? ObjectInfo::Place{memory->context, memory->device}
             : ObjectInfo::Place{all.devices.back().own, &all.devices.back()};
}

/// Without a queue, the work is done before the call returns, on a brief queue at `place()`.
template <class Work> void submit(ol_queue_handle_t queue, const auto &place, const Work &work) {
  if (queue != nullptr)
    return require(work(QueueHandle{queue}));
  const auto [context, device] = place();
  const QueueHandle brief = require(mock().createQueue({context}, device->info.handle));
  Status status = work(brief);
  if (status.ok())
    status = mock().syncQueue(brief);
  require(mock().destroyQueue(brief));
  require(status);
}

ol_symbol_handle_t getSymbol(ol_program_handle_t program, const char *name, ol_symbol_kind_t kind) {
  if (kind >= OL_SYMBOL_KIND_LAST)
    refuse(OL_ERRC_INVALID_ENUMERATION, "no such kind of symbol");
  const SymbolHandle symbol = require(
      mock().getSymbol({handle(program)}, pointer(name),
                       kind == OL_SYMBOL_KIND_KERNEL ? SymbolKind::Kernel : SymbolKind::Global));
  return keep<ol_symbol_handle_t>(
      records().symbols, symbol.address,
      ObjectInfo::Symbol{name, kind, lookUp(records().programs, program)});
}

void copy(ol_queue_handle_t queue, void *to, ol_device_handle_t target, const void *from,
          ol_device_handle_t source, std::size_t size) {
  const auto onHost = [](ol_device_handle_t device) {
    return (api == Api::Trunk && device == nullptr) || handle(device)->isHost();
  };
  if (queue != nullptr && api != Api::Trunk && onHost(target) && onHost(source))
    refuse(OL_ERRC_INVALID_ARGUMENT, "a queue cannot copy from the host to the host");
  Direction direction = onHost(source) ? Direction::ToDevice : Direction::OnDevice;
  if (onHost(target))
    direction = Direction::ToHost;
  const auto place = [&] { return placeOf(direction == Direction::ToHost ? from : to); };
  submit(queue, place, [&](QueueHandle on) {
    return mock().copy(on, pointer(to), pointer(from), size, direction);
  });
}

} // namespace

ObjectInfo &records() {
  static auto *const all = new ObjectInfo;
  return *all;
}

Offload &mock() { return records().served != nullptr ? *records().served : mock::processMock(); }

/// For the search, which gives each case its own devices. Forgets all that has gone before.
extern "C" TENURE_API void tenureServe(Offload *offload) {
  records().served = offload;
  records().inits = 0;
  records().clear();
}

extern "C" TENURE_API void tenureWatchDevices(validation::DeviceWatcher *watcher) {
  mock::watcher = watcher;
}

void refuse(ol_errc_t code, std::string_view details) {
  // A caller may keep an error for as long as it likes.
  static auto *const errors = new std::map<std::pair<ol_errc_t, std::string>, ol_error_struct_t>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  auto &[key, error] = *errors->try_emplace({code, std::string(details)}).first;
  if (error.Details == nullptr)
    error = {static_cast<ol_errc_t>(
                 code == OL_ERRC_SYMBOL_KIND ? TENURE_OL_VALUE(api, OL_ERRC_SYMBOL_KIND) : code),
             key.second.c_str()};
  throw std::cref(error); // NOLINT(bugprone-std-exception-baseclass): `enter` catches it.
}

void require(Status status) {
  if (status.ok())
    return;
  using Pair = std::pair<ol_errc_t, Errc>;
  const auto *known = std::ranges::find(liboffload::errorCodes, status.code, &Pair::second);
  refuse(known == liboffload::errorCodes.end() ? OL_ERRC_UNKNOWN : known->first, status.details);
}

void start(std::span<const ol_platform_backend_t> backends) {
  require(mock().init());
  ObjectInfo &all = records();
  const std::scoped_lock lock(all.mutex);
  if (all.inits == 0) {
    listDevices(all);
    for (ol_platform_impl_t &platform : all.platforms)
      platform.selected = backends.empty() || platform.backend == OL_PLATFORM_BACKEND_HOST ||
                          std::ranges::count(backends, platform.backend) != 0;
  }
  ++all.inits;
}

void forEachDevice(const std::function<bool(ol_device_handle_t)> &visit) {
  for (ol_device_impl_t &device : records().devices)
    if (device.platform->selected && !visit(&device))
      return;
}

ol_context_handle_t ownContext(ol_device_handle_t device) {
  if (handle(device)->isHost() && api == Api::Llvm22) // The real one crashes.
    refuse(OL_ERRC_INVALID_DEVICE, "LLVM 22's host device only names a side of a copy");
  return device->own;
}

ObjectInfo::Symbol kernelOf(ol_symbol_handle_t kernel) {
  ObjectInfo::Symbol symbol = lookUp(records().symbols, kernel);
  if (symbol.kind != OL_SYMBOL_KIND_KERNEL)
    refuse(OL_ERRC_SYMBOL_KIND, "the symbol is not a kernel");
  return symbol;
}

bool isValidBinary(ol_device_handle_t device, const char *image, std::size_t size) {
  return !handle(device)->isHost() &&
         require(mock().isValidBinary(device->info.handle, {pointer(image), size}));
}

ol_context_handle_t createContext(std::span<const ol_device_handle_t> devices) {
  std::vector<DeviceHandle> handles;
  for (ol_device_handle_t device : devices) {
    if (handle(device)->platform != devices.front()->platform)
      refuse(OL_ERRC_INVALID_DEVICE, "the devices are of different platforms");
    handles.push_back(device->info.handle);
  }
  return keep<ol_context_handle_t>(records().contexts,
                                   require(mock().createContext(handles)).address,
                                   std::vector(devices.begin(), devices.end()));
}

ol_queue_handle_t createQueue(ol_context_handle_t context, ol_device_handle_t device) {
  const QueueHandle queue =
      require(mock().createQueue({handle(context)}, handle(device)->info.handle));
  return keep<ol_queue_handle_t>(records().queues, queue.address,
                                 ObjectInfo::Place{context, device});
}

ol_program_handle_t createProgram(ol_context_handle_t context, ol_device_handle_t device,
                                  const void *image, std::size_t size) {
  if (handle(device)->isHost())
    refuse(OL_ERRC_UNSUPPORTED, "the host device runs no code");
  const std::string_view code(static_cast<const char *>(pointer(image)), size);
  const ProgramHandle program =
      require(mock().createProgram({handle(context)}, device->info.handle, code));
  return keep<ol_program_handle_t>(records().programs, program.address,
                                   ObjectInfo::Place{context, device});
}

ol_event_handle_t createEvent(ol_queue_handle_t queue, bool profiled) {
  using Time = decltype(ObjectInfo::Event::reached);
  const Time reached = std::make_shared<Time::element_type>();
  auto held = std::make_unique<Time>(reached);
  const auto stamp = [](void *time) {
    **std::unique_ptr<Time>(static_cast<Time *>(time)) =
        std::chrono::steady_clock::now().time_since_epoch();
  };
  require(mock().launchHostFunction({handle(queue)}, stamp, held.get()));
  std::ignore = held.release();
  const ObjectInfo::Event event{queue, lookUp(records().queues, queue).device, profiled, reached};
  return keep<ol_event_handle_t>(records().events, require(mock().createEvent({queue})).address,
                                 event);
}

void *allocate(ol_context_handle_t context, ol_device_handle_t device, ol_alloc_type_t type,
               std::size_t size, std::size_t alignment) {
  static constexpr std::array kinds{MemoryKind::Host, MemoryKind::Device, MemoryKind::Shared};
  if (type >= OL_ALLOC_TYPE_LAST)
    refuse(OL_ERRC_INVALID_ENUMERATION, "no such type of allocation");
  if (size == 0)
    refuse(OL_ERRC_INVALID_SIZE, "an allocation needs a size");
  if (!std::has_single_bit(alignment))
    refuse(OL_ERRC_INVALID_ARGUMENT, "the alignment is not a power of two");
  if (constexpr std::size_t cudaPage = std::size_t{2} << 20;
      alignment > cudaPage && handle(device)->platform->backend == OL_PLATFORM_BACKEND_CUDA)
    refuse(OL_ERRC_UNSUPPORTED, "the alignment is larger than a page of the device's");
  std::size_t room = std::max(size, size + alignment - 1);
  // Without contexts, a ledger must not confine memory to the one that stands in.
  const bool unconfined =
      api != Api::Trunk && records().served != nullptr && type == OL_ALLOC_TYPE_DEVICE;
  const MemoryHandle block =
      require(mock().allocate({handle(context)}, handle(device)->info.handle,
                              unconfined ? MemoryKind::Shared : kinds[type], room));
  void *start = block.address;
  std::align(alignment, size, start, room);
  return keep<void *>(records().memory, start,
                      ObjectInfo::Memory{context, device, type, start, size, block});
}

std::optional<ObjectInfo::Memory> findAllocationAt(ol_context_handle_t context,
                                                   const void *address) {
  const std::scoped_lock lock(records().mutex);
  if (const ObjectInfo::Memory *memory = findAllocation(pointer(address));
      memory != nullptr && (context == nullptr || context == memory->context))
    return *memory;
  return std::nullopt;
}

void release(ol_context_handle_t context, void *address) {
  const ObjectInfo::Memory memory = lookUp(records().memory, pointer(address));
  if (context != nullptr && context != memory.context && records().served == nullptr)
    refuse(OL_ERRC_INVALID_ARGUMENT, "the allocation is another context's"); // Or the ledger does.
  // A search keeps the record, for a second free. Emptied, it answers no query.
  keep<void *>(
      records().memory, address,
      ObjectInfo::Memory{memory.context, memory.device, memory.type, address, 0, memory.block});
  forget(records().memory, address);
  require(mock().free({context != nullptr ? context : memory.context}, memory.block));
}

void launch(ol_queue_handle_t queue, ol_device_handle_t device, ol_symbol_handle_t kernel,
            std::span<const Argument> arguments, const ol_kernel_launch_size_args_t *size) {
  if (queue != nullptr && lookUp(records().queues, queue).device != handle(device))
    refuse(OL_ERRC_INVALID_DEVICE, "the device is not the queue's");
  const ObjectInfo::Symbol symbol = kernelOf(kernel);
  using Axes = decltype(Launch::groups);
  const Launch launch{arguments, std::bit_cast<Axes>(pointer(size)->NumGroups),
                      std::bit_cast<Axes>(size->GroupSize), size->DynSharedMemory};
  if (api != Api::Llvm22 && launch.localMemory > handle(device)->info.facts.localMemory)
    refuse(OL_ERRC_INVALID_ARGUMENT, "the launch wants more local memory than the device has");
  const auto place = [&] {
    return symbol.place.device == device ? symbol.place
                                         : ObjectInfo::Place{handle(device)->own, device};
  };
  submit(queue, place, [&](QueueHandle on) {
    const Status status = mock().launchKernel(on, {kernel}, launch);
    if (!mock::Mock::cannotRun(status))
      return status;
    // A program that has only GPU code can still go through all its calls.
    static std::atomic_flag warned;
    if (!warned.test_and_set())
      std::fprintf(stderr, "tenure: the mock skips %s and every other kernel of GPU code (%s)\n",
                   symbol.name.c_str(), status.details);
    return Status{};
  });
}

// clang-format off
TENURE_ENTRY(olShutDown, (), stop())

TENURE_ENTRY(olIterateDevices, (ol_device_iterate_cb_t callback, void *data),
  pointer(callback);
  forEachDevice([&](ol_device_handle_t device) { return callback(device, data); }))

TENURE_ENTRY(olIsValidBinary, (ol_device_handle_t device, const char *image, std::size_t size, bool *valid),
  *pointer(valid) = isValidBinary(device, image, size))

TENURE_ENTRY(olDestroyProgram, (ol_program_handle_t program),
  forget(records().programs, program);
  require(mock().destroyProgram({program})))

TENURE_ENTRY(olGetSymbol, (ol_program_handle_t program, const char *name, ol_symbol_kind_t kind,
                           ol_symbol_handle_t *symbol),
  *pointer(symbol) = getSymbol(program, name, kind))

TENURE_ENTRY(olCalculateOptimalOccupancy, (ol_device_handle_t device, ol_symbol_handle_t kernel,
                                           std::size_t /*localMemory*/, std::size_t *groupSize),
  handle(device), kernelOf(kernel);
  *pointer(groupSize) = handle(device)->info.facts.groupSize)

TENURE_ENTRY(olDestroyQueue, (ol_queue_handle_t queue),
  forget(records().queues, queue);
  require(mock().destroyQueue({queue})))

TENURE_ENTRY(olSyncQueue, (ol_queue_handle_t queue), require(mock().syncQueue({handle(queue)})))

TENURE_ENTRY(olWaitEvents, (ol_queue_handle_t queue, ol_event_handle_t *events, std::size_t count),
  for (ol_event_handle_t event : std::span(pointer(events), count))
    require(mock().waitEvent({handle(queue)}, {handle(event)})))

TENURE_ENTRY(olDestroyEvent, (ol_event_handle_t event),
  forget(records().events, event);
  require(mock().destroyEvent({event})))

TENURE_ENTRY(olSyncEvent, (ol_event_handle_t event), require(mock().syncEvent({handle(event)})))

TENURE_ENTRY(olMemcpy, (ol_queue_handle_t queue, void *to, ol_device_handle_t target, const void *from,
                        ol_device_handle_t source, std::size_t size),
  copy(queue, to, target, from, source, size))

TENURE_ENTRY(olMemFill, (ol_queue_handle_t queue, void *to, std::size_t patternSize,
                         const std::byte *pattern, std::size_t size),
  if (api != Api::Trunk) // Without a queue, the real ones crash.
    handle(queue);
  submit(queue, [&] { return placeOf(to); }, [&](QueueHandle on) {
    return mock().fill(on, pointer(to), {pointer(pattern), patternSize}, size);
  }))

TENURE_ENTRY(olLaunchHostFunction, (ol_queue_handle_t queue, HostFunction function, void *data),
  require(mock().launchHostFunction({handle(queue)}, pointer(function), data)))
// clang-format on

} // namespace tenure::dropin
