#include "tenure/mock/mock.h"

#include "addresses.h"
#include "code.h"
#include "device_limits.h"
#include "streams.h"
#include "tenure/mock/watcher.h"
#include "tenure/models/devices.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <map>
#include <set>

namespace tenure::mock {
namespace {

constexpr std::array noRoom = std::to_array("the device has no room for another program");
constexpr Status notStarted{Errc::Uninitialized, "the offload layer is not running"};
constexpr Status badHandle{Errc::InvalidHandle, "no such object"};
constexpr Status badDevice{Errc::InvalidDevice, "the device is not one of the context's"};

struct Device {
  Target target;
  std::size_t programs = 0;

  std::string_view platform() const {
    if (target.family() == Family::Nvidia)
      return "NVIDIA";
    return target.family() == Family::Amd ? "AMD" : "Intel";
  }

  /// NVIDIA's plugin gives one code for a bad image, exhausted memory and a bad launch.
  Status classify(Status status) const {
    return {target.family() == Family::Nvidia ? Errc::Unknown : status.code, status.details};
  }
};

struct Context {
  std::vector<Device *> devices;
};

struct Program {
  void *context;
  Device *device;
  std::unique_ptr<Code> code;
  std::map<std::pair<std::string, SymbolKind>, void *> symbols;
};

struct Symbol {
  Code::Kernel kernel;
  std::span<std::byte> global;
};

struct Queue {
  Device *device;
  Streams::Ref stream;
};

using Event = Streams::Position;

class AlwaysReuse final : public Chooser {
  unsigned choose(const Question &question) override {
    return question.topic == Topic::Reuse ? 1 : 0;
  }
};

class Devices final : public CompleteOffload<Mock> {
public:
  explicit Devices(Options options)
      : chooser_(options.chooser != nullptr ? *options.chooser : alwaysReuse_),
        capacity_(options.capacity), targets_(std::move(options.devices)),
        streams_(options.chooser == nullptr) {
    if (targets_.empty())
      for (const model::Device &device : model::devices)
        targets_.push_back(Target::named(device.target));
  }

  void finishWork() override { streams_.finishAll(nullptr); }
  void stop() noexcept override { stopped_ = true; }
  bool reserves(const void *address) const override {
    const std::scoped_lock lock(mutex_);
    return blocks_.contains(address) || blocks_.keepsFreed(address);
  }

  Status init() override {
    if (stopped_)
      return notStarted;
    const std::scoped_lock lock(mutex_);
    if (inits_++ == 0)
      for (const Target &target : targets_)
        listed_.push_back({devices_.add({target}, chooser_)});
    return {};
  }

  Status shutDown() override {
    return locked<Status>([&](Lock &lock) {
      if (inits_ == 1)
        finish(lock, nullptr);
      if (--inits_ == 0) {
        symbols_.clear(), programs_.clear(), queues_.clear(), events_.clear();
        contexts_.clear(), devices_.clear(), blocks_.clear(), listed_.clear();
      }
      return Status{};
    });
  }

  Result<std::vector<DeviceInfo>> devices() override {
    return locked<Result<std::vector<DeviceInfo>>>([&](Lock &) {
      std::vector<DeviceInfo> infos;
      infos.reserve(listed_.size());
      for (const DeviceHandle handle : listed_) {
        const Device &device = *devices_.find(handle.address);
        const std::string platform = "mock " + std::string(device.platform());
        infos.push_back({handle, platform + " " + device.target.name(), platform, device.target,
                         Target::named(model::hostTarget), facts(device.target)});
      }
      return infos;
    });
  }

  Result<ContextHandle> createContext(std::span<const DeviceHandle> devices) override {
    return locked<Result<ContextHandle>>([&](Lock &) -> Result<ContextHandle> {
      if (devices.empty())
        return Status{Errc::InvalidSize, "a context needs a device"};
      Context context;
      for (const DeviceHandle handle : devices) {
        Device *device = context.devices.emplace_back(devices_.find(handle.address));
        if (device == nullptr || device->platform() != context.devices.front()->platform())
          return Status{Errc::InvalidDevice, "the devices are of different platforms"};
      }
      return ContextHandle{contexts_.add(std::move(context), chooser_)};
    });
  }

  Status destroyContext(ContextHandle context) override {
    return locked<Status>([&](Lock &lock) {
      finish(lock, context.address);
      return contexts_.remove(context.address) ? Status{} : badHandle;
    });
  }

  Result<bool> isValidBinary(DeviceHandle handle, std::string_view image) override {
    return with<Result<bool>>(devices_, handle, [&](Lock &, const Device &device) {
      return isValid(device.target, image);
    });
  }

  Result<ProgramHandle> createProgram(ContextHandle context, DeviceHandle handle,
                                      std::string_view image) override {
    return on<ProgramHandle>(
        context, handle, [&](Lock &lock, Device &device) -> Result<ProgramHandle> {
          if (image.empty())
            return device.classify({Errc::InvalidBinary, "the image is empty"});
          if (device.programs >= capacity_)
            return device.classify({Errc::OutOfResources, noRoom.data()});
          lock.unlock(); // The loader's lock comes first: a library's destructor may call in here.
          try {
            std::unique_ptr<Code> code = load(device.target, image);
            lock.lock();
            ++device.programs;
            return ProgramHandle{
                programs_.add({context.address, &device, std::move(code), {}}, chooser_)};
          } catch (const Error &error) {
            lock.lock();
            return device.classify({error.code(), details_.insert(error.what()).first->c_str()});
          }
        });
  }

  Status destroyProgram(ProgramHandle handle) override {
    std::unique_ptr<Program> program; // Unloaded after the lock is released.
    return with<Status>(programs_, handle, [&](Lock &lock, Program &found) {
      for (const auto &[name, symbol] : found.symbols)
        symbols_.remove(symbol);
      --found.device->programs;
      program = programs_.remove(handle.address);
      finish(lock, program->context);
      return Status{};
    });
  }

  Result<SymbolHandle> getSymbol(ProgramHandle handle, const char *name, SymbolKind kind) override {
    return with<Result<SymbolHandle>>(
        programs_, handle, [&](Lock &lock, Program &program) -> Result<SymbolHandle> {
          lock.unlock();
          Symbol symbol = kind == SymbolKind::Kernel ? Symbol{program.code->kernel(name), {}}
                                                     : Symbol{{}, program.code->global(name)};
          const bool misnamed = !symbol.kernel && program.code->kernel(name);
          lock.lock();
          if (misnamed)
            return program.device->classify({Errc::InvalidArgument, "the symbol is a kernel"});
          if (!symbol.kernel && symbol.global.empty())
            return Status{Errc::NotFound, "the program has no such symbol"};
          void *&known = program.symbols[{name, kind}];
          if (known == nullptr)
            known = symbols_.add(std::move(symbol), chooser_);
          return SymbolHandle{known};
        });
  }

  Result<std::span<std::byte>> globalStorage(SymbolHandle global) override {
    using Storage = Result<std::span<std::byte>>;
    return with<Storage>(symbols_, global, [](Lock &, const Symbol &symbol) {
      return symbol.kernel ? Storage({Errc::InvalidArgument, "the symbol is a kernel"})
                           : symbol.global;
    });
  }

  Result<QueueHandle> createQueue(ContextHandle context, DeviceHandle handle) override {
    return on<QueueHandle>(context, handle, [&](Lock &, Device &device) {
      auto stream = std::make_shared<Streams::Stream>(Streams::Stream{.owner = context.address});
      return QueueHandle{queues_.add({&device, std::move(stream)}, chooser_)};
    });
  }

  Status destroyQueue(QueueHandle queue) override {
    return locked<Status>(
        [&](Lock &) { return queues_.remove(queue.address) ? Status{} : badHandle; });
  }

  Status syncQueue(QueueHandle handle) override {
    return with<Status>(queues_, handle, [&](Lock &lock, const Queue &queue) {
      return finish(lock, {queue.stream, streams_.mark(*queue.stream)});
    });
  }

  Result<bool> queryQueue(QueueHandle handle) override {
    return with<Result<bool>>(queues_, handle, [&](Lock &lock, const Queue &queue) {
      return streams_.idle(*queue.stream) || mayComplete(lock, queue, Op::QueryQueue);
    });
  }

  Result<EventHandle> createEvent(QueueHandle handle) override {
    return with<Result<EventHandle>>(queues_, handle, [&](Lock &, const Queue &queue) {
      return EventHandle{events_.add({queue.stream, streams_.mark(*queue.stream)}, chooser_)};
    });
  }

  Status destroyEvent(EventHandle event) override {
    return locked<Status>(
        [&](Lock &) { return events_.remove(event.address) ? Status{} : badHandle; });
  }

  Status syncEvent(EventHandle handle) override {
    return with<Status>(events_, handle,
                        [&](Lock &lock, const Event &event) { return finish(lock, event); });
  }

  Result<bool> queryEvent(EventHandle handle) override {
    return with<Result<bool>>(events_, handle, [&](Lock &lock, const Event &event) {
      return streams_.reached(event) ||
             (chooser_.yes(Topic::Completion, Op::QueryEvent) && finish(lock, event).ok());
    });
  }

  Status waitEvent(QueueHandle handle, EventHandle awaited) override {
    return with<Status>(queues_, handle, [&](Lock &lock, const Queue &queue) {
      const Event *event = events_.find(awaited.address);
      if (event == nullptr)
        return badHandle;
      streams_.add(queue.stream, {{}, *event});
      mayComplete(lock, queue, Op::WaitEvent);
      return Status{};
    });
  }

  Result<MemoryHandle> allocate(ContextHandle context, DeviceHandle handle, MemoryKind /*kind*/,
                                std::size_t size) override {
    return on<MemoryHandle>(context, handle, [&](Lock &, Device &device) -> Result<MemoryHandle> {
      if (size == 0)
        return Status{Errc::InvalidSize, "an allocation needs a size"};
      if (void *memory = blocks_.allocate(size, chooser_))
        return MemoryHandle{memory};
      return device.classify({Errc::OutOfResources, "the device is out of memory"});
    });
  }

  Status free(ContextHandle context, MemoryHandle memory) override {
    return locked<Status>([&](Lock &lock) {
      finish(lock, context.address);
      // A search has its own rule for freed memory, which must come first.
      return blocks_.free(memory.address, /*poisons=*/&chooser_ == &alwaysReuse_)
                 ? Status{}
                 : Status{Errc::InvalidArgument, "no such allocation"};
    });
  }

  Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
              Direction direction) override {
    return enqueue(queue, Op::Copy, [&](const Queue &) {
      if (direction == Direction::ToDevice && !blocks_.contains(from)) { // As CUDA reads it: now.
        const auto *bytes = static_cast<const std::byte *>(from);
        return transfer(to, nullptr, size, [to, kept = std::vector(bytes, bytes + size)] {
          std::ranges::copy(kept, static_cast<std::byte *>(to));
        });
      }
      return transfer(to, from, size, [to, from, size] { std::memmove(to, from, size); });
    });
  }

  Status fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
              std::size_t size) override {
    return enqueue(queue, Op::Fill, [&](const Queue &on) -> Result<Work> {
      if (pattern.empty() || size % pattern.size() != 0)
        return Status{Errc::InvalidSize, "the size is not a multiple of the pattern's"};
      if (const Status status = checkFill(on.device->target, to, pattern.size(), size);
          !status.ok())
        return status;
      return transfer(to, nullptr, size,
                      [to, size, kept = std::vector(pattern.begin(), pattern.end())] {
                        repeat(kept, to, size);
                      });
    });
  }

  Status launchKernel(QueueHandle handle, SymbolHandle kernel, const Launch &launch) override {
    return enqueue(handle, Op::LaunchKernel, [&](const Queue &queue) -> Result<Work> {
      const Symbol *symbol = symbols_.find(kernel.address);
      if (symbol == nullptr)
        return badHandle;
      if (!symbol->kernel)
        return Status{Errc::InvalidArgument, "the symbol is not a kernel"};
      Launch shape = launch;
      Result<Work> work = checkShape(queue.device->target, shape);
      if (work.status.ok())
        work = symbol->kernel(shape);
      if (work.status.ok())
        return work;
      // The program's own text would die with it.
      return queue.device->classify(
          {work.status.code, details_.insert(work.status.details).first->c_str()});
    });
  }

  Status launchHostFunction(QueueHandle queue, HostFunction function, void *data) override {
    return enqueue(queue, Op::LaunchHostFunction, [&](const Queue &) {
      const Work call = [function, data] { function(data); };
      const auto watched = watchWork();
      return Result<Work>(watched ? [watched, call] { watched->call(call); } : call);
    });
  }

private:
  using Lock = std::unique_lock<std::mutex>;
  using Work = std::function<void()>;

  static Result<Work> transfer(void *to, const void *from, std::size_t size, Work work) {
    const auto watched = watchWork(to, size);
    if (!watched)
      return work;
    return Work([watched, to, from, size, work = std::move(work)] {
      watched->transfer(to, from, size);
      work();
    });
  }

  template <class Returned, class Body> Returned locked(const Body &body) {
    if (stopped_)
      return notStarted;
    Lock lock(mutex_);
    return inits_ == 0 ? Returned(notStarted) : Returned(body(lock));
  }

  template <class Returned, class Object, class Handle, class Body>
  Returned with(const Handles<Object> &table, Handle handle, const Body &body) {
    return locked<Returned>([&](Lock &lock) {
      Object *object = table.find(handle.address);
      return object == nullptr ? Returned(badHandle) : Returned(body(lock, *object));
    });
  }

  /// Makes something on a device of a context.
  template <class Made, class Body>
  Result<Made> on(ContextHandle context, DeviceHandle handle, const Body &body) {
    return with<Result<Made>>(contexts_, context, [&](Lock &lock, const Context &found) {
      Device *device = devices_.find(handle.address);
      return std::ranges::count(found.devices, device) == 0 ? Result<Made>(badDevice)
                                                            : Result<Made>(body(lock, *device));
    });
  }

  template <class Prepare> Status enqueue(QueueHandle handle, Op op, const Prepare &prepare) {
    return with<Status>(queues_, handle, [&](Lock &lock, const Queue &queue) {
      Result<Work> work = prepare(queue);
      if (work.status.ok()) {
        streams_.add(queue.stream, {std::move(work.value), {}});
        mayComplete(lock, queue, op);
      }
      return work.status;
    });
  }

  bool mayComplete(Lock &lock, const Queue &queue, Op op) {
    return chooser_.yes(Topic::Completion, op) &&
           finish(lock, {queue.stream, streams_.mark(*queue.stream)}).ok();
  }

  /// `event` is a copy, because the caller's is guarded by the lock.
  Status finish(Lock &lock, Event event) {
    lock.unlock();
    streams_.finish(std::move(event));
    return {};
  }

  /// As in a driver, unloading code or freeing memory first waits for the context's work.
  void finish(Lock &lock, const void *context) {
    lock.unlock();
    streams_.finishAll(context);
    lock.lock();
  }

  AlwaysReuse alwaysReuse_;
  Chooser &chooser_;
  const std::size_t capacity_;
  std::vector<Target> targets_;
  std::atomic<bool> stopped_ = false;

  mutable std::mutex mutex_;
  std::size_t inits_ = 0;
  std::vector<DeviceHandle> listed_;
  Handles<Device> devices_{Op::Init};
  Handles<Context> contexts_{Op::CreateContext};
  Handles<Program> programs_{Op::CreateProgram};
  Handles<Symbol> symbols_{Op::GetSymbol};
  Handles<Queue> queues_{Op::CreateQueue};
  Handles<Event> events_{Op::CreateEvent};
  DeviceMemory blocks_;
  std::set<std::string> details_;
  /// Last, so that its thread ends before what its work uses.
  Streams streams_;
};

} // namespace

std::unique_ptr<Mock> Mock::create(Options options) {
  return std::make_unique<Devices>(std::move(options));
}

bool Mock::foundNoRoom(Status status) { return status.details == noRoom.data(); }

} // namespace tenure::mock
