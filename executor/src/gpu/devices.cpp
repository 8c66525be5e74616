#include "gpu/devices.h"

#include "gpu/work.h"
#include "sides.h"

#include <algorithm>
#include <map>

namespace tenure::executor {
namespace {

constexpr Status badDevice{Errc::InvalidDevice, "the device is not one of the context's"};

/// The ledger stands in front, so every handle that gets here is alive. When threads run free,
/// others come in during `callDriver`: an object leaves the tables before its destroy call.
class GpuDevices final : public CompleteOffload<mock::Mock> {
public:
  GpuDevices(ExecutorState &state, ScenarioChooser &choices, std::size_t capacity)
      : state_(state), gpu_(state.gpu()), driver_(gpu_.driver()), choices_(choices),
        mock_(Mock::create({&usual_, capacity})) {}

  ~GpuDevices() override {
    releaseAll();
    for (; inits_ != 0; --inits_)
      std::ignore = driver_.shutDown();
  }

  void finishWork() override { finish({}); }
  void stop() noexcept override { mock_->stop(); }

  Status init() override {
    const Status status = callDriver(&Offload::init);
    inits_ += status.ok() ? 1U : 0U;
    return status.ok() ? mock_->init() : status;
  }

  Status shutDown() override {
    if (--inits_ == 0)
      releaseAll();
    std::ignore = mock_->shutDown();
    return callDriver(&Offload::shutDown);
  }

  Result<std::vector<DeviceInfo>> devices() override { return mock_->devices(); }

  Result<ContextHandle> createContext(std::span<const DeviceHandle> devices) override {
    const Result<ContextHandle> inMock = mock_->createContext(devices);
    if (!inMock.status.ok())
      return inMock;
    const Result<ContextHandle> made =
        callDriver(&Offload::createContext, std::array{gpu_.device()});
    if (noteCreated(Op::CreateContext, made))
      contexts_[made.value.address] = {inMock.value, {devices.begin(), devices.end()}};
    return made;
  }

  Status destroyContext(ContextHandle context) override {
    finish(context);
    std::ignore =
        mock_->destroyContext(takeDestroyed(Op::CreateContext, contexts_, context).inMock);
    releaseLeftovers(context);
    return callDriver(&Offload::destroyContext, context);
  }

  Result<bool> isValidBinary(DeviceHandle device, std::string_view image) override {
    return mock_->isValidBinary(device, image);
  }

  Result<ProgramHandle> createProgram(ContextHandle context, DeviceHandle device,
                                      std::string_view light) override {
    const Result<ProgramHandle> inMock =
        mock_->createProgram(contexts_.at(context.address).inMock, device, light);
    if (!inMock.status.ok())
      return inMock;
    ProbeImage image = translate(light);
    const Result<ProgramHandle> made =
        callDriver(&Offload::createProgram, context, gpu_.device(), image.code);
    if (noteCreated(Op::CreateProgram, made))
      programs_[made.value.address] = {context, inMock.value, std::move(image.symbols), {}};
    else
      std::ignore = mock_->destroyProgram(inMock.value);
    return made;
  }

  Status destroyProgram(ProgramHandle handle) override {
    const Program program = takeDestroyed(Op::CreateProgram, programs_, handle);
    for (const auto &[name, symbol] : program.found)
      takeDestroyed(Op::GetSymbol, symbols_, SymbolHandle{symbol});
    finish(program.context); // After an injected failure of a wait, its work may still be running.
    std::ignore = mock_->destroyProgram(program.inMock);
    return callDriver(&Offload::destroyProgram, handle);
  }

  Result<SymbolHandle> getSymbol(ProgramHandle handle, const char *name, SymbolKind kind) override {
    Program &program = programs_.at(handle.address);
    const auto symbol = std::ranges::find(program.symbols, name, &ProbeImage::Symbol::light);
    if (symbol == program.symbols.end() || symbol->kind != kind)
      return callDriver(&Offload::getSymbol, handle, "absent", kind);
    const Result<SymbolHandle> made =
        callDriver(&Offload::getSymbol, handle, symbol->real.c_str(), kind);
    if (noteCreated(Op::GetSymbol, made)) {
      program.found[name] = made.value.address;
      symbols_[made.value.address] = symbol->traits;
    }
    return made;
  }

  Result<std::span<std::byte>> globalStorage(SymbolHandle global) override {
    return callDriver(&Offload::globalStorage, global);
  }

  Result<QueueHandle> createQueue(ContextHandle context, DeviceHandle device) override {
    if (!has(context, device))
      return badDevice;
    const Result<QueueHandle> made = callDriver(&Offload::createQueue, context, gpu_.device());
    if (noteCreated(Op::CreateQueue, made))
      queues_[made.value.address] =
          work_.emplace_back(std::make_shared<GpuQueueWork>(driver_, made.value, context));
    return made;
  }

  Status destroyQueue(QueueHandle queue) override {
    takeDestroyed(Op::CreateQueue, queues_, queue)->outliveQueue();
    return callDriver(&Offload::destroyQueue, queue);
  }

  Status syncQueue(QueueHandle queue) override {
    const Event now = markOf(queue);
    return completes(now, callDriver(&Offload::syncQueue, queue));
  }

  /// A search takes the driver's word. A replay goes by its `with` lines, as on the mock: it is
  /// never wrong to call work unfinished, or to wait for it.
  Result<bool> queryQueue(QueueHandle queue) override {
    const Event now = markOf(queue);
    const Result<bool> empty = callDriver(&Offload::queryQueue, queue);
    if (!empty.status.ok() || now.work->idle())
      return empty;
    if (!(choices_.followsGpu()
              ? choices_.saw(Topic::Completion, Op::QueryQueue, empty.value ? 1 : 0)
              : choices_.yes(Topic::Completion, Op::QueryQueue)))
      return false;
    if (empty.value)
      now.work->complete(now.mark);
    else
      now.work->finish();
    return true;
  }

  Result<EventHandle> createEvent(QueueHandle queue) override {
    const Event now = markOf(ready(queue));
    const Result<EventHandle> made = callDriver(&Offload::createEvent, queue);
    if (noteCreated(Op::CreateEvent, made))
      events_[made.value.address] = now;
    return made;
  }

  Status destroyEvent(EventHandle event) override {
    takeDestroyed(Op::CreateEvent, events_, event);
    return callDriver(&Offload::destroyEvent, event);
  }

  Status syncEvent(EventHandle event) override {
    const Event awaited = events_.at(event.address);
    return completes(awaited, callDriver(&Offload::syncEvent, event));
  }

  /// As `queryQueue`.
  Result<bool> queryEvent(EventHandle event) override {
    const Event asked = events_.at(event.address);
    auto *events = sideInterfaceOf<OffloadEvents>(driver_);
    if (events == nullptr)
      return Status{Errc::Unsupported};
    const Result<bool> over = (On(Side::Driver), events->queryEvent(event));
    if (!over.status.ok() || asked.work->reached(asked.mark))
      return over;
    if (!(choices_.followsGpu()
              ? choices_.saw(Topic::Completion, Op::QueryEvent, over.value ? 1 : 0)
              : choices_.yes(Topic::Completion, Op::QueryEvent)))
      return false;
    const Status status = syncEvent(event);
    return status.ok() ? Result(true) : status;
  }

  Status waitEvent(QueueHandle queue, EventHandle event) override {
    const Event awaited = events_.at(event.address);
    return queued(Op::WaitEvent, queue, callDriver(&Offload::waitEvent, ready(queue), event),
                  [awaited] { awaited.work->complete(awaited.mark); });
  }

  Result<MemoryHandle> allocate(ContextHandle context, DeviceHandle device, MemoryKind kind,
                                std::size_t size) override {
    if (!has(context, device))
      return badDevice;
    const Result<MemoryHandle> made =
        callDriver(&Offload::allocate, context, gpu_.device(), kind, size);
    if (noteCreated(Op::Allocate, made))
      memory_[made.value.address] = {context, size};
    return made;
  }

  Status free(ContextHandle context, MemoryHandle memory) override {
    finish(takeDestroyed(Op::Allocate, memory_, memory).context);
    return callDriver(&Offload::free, context, memory);
  }

  Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
              Direction direction) override {
    return queued(Op::Copy, queue,
                  callDriver(&Offload::copy, ready(queue), to, from, size, direction));
  }

  Status fill(QueueHandle queue, void *to, std::span<const std::byte> pattern,
              std::size_t size) override {
    return queued(Op::Fill, queue, callDriver(&Offload::fill, ready(queue), to, pattern, size));
  }

  Status launchKernel(QueueHandle queue, SymbolHandle kernel, const Launch &launch) override {
    std::optional<mock::ProbeArguments> given =
        mock::unpack(launch.arguments, symbols_.at(kernel.address));
    if (!given)
      return {Errc::InvalidArgument, "the kernel takes other arguments than these"};
    GpuQueueWork::Completion completion;
    if (!gpuCanReach(given->result)) {
      model::ProbeResult *wanted = std::exchange(given->result, gpu_.borrowResult());
      completion = [this, wanted, written = given->result] {
        *wanted = *written;
        gpu_.giveBack(written);
      };
    }
    const std::array arguments{Argument::of(*given)};
    const Launch real{arguments, launch.groups, launch.groupSize, launch.localMemory};
    return queued(Op::LaunchKernel, queue,
                  callDriver(&Offload::launchKernel, ready(queue), kernel, real),
                  std::move(completion));
  }

  Status launchHostFunction(QueueHandle queue, HostFunction function, void *data) override {
    queues_.at(queue.address)->addHostFunction([function, data] { function(data); });
    return queued(Op::LaunchHostFunction, queue, {});
  }

private:
  struct Context {
    ContextHandle inMock;
    std::vector<DeviceHandle> devices;
  };
  struct Program {
    ContextHandle context;
    ProgramHandle inMock;
    std::vector<ProbeImage::Symbol> symbols;
    std::map<std::string, void *> found;
  };
  struct Event {
    std::shared_ptr<GpuQueueWork> work;
    std::uint64_t mark;
  };
  struct Memory {
    ContextHandle context;
    std::size_t size;
  };
  template <class Object> using Table = std::map<void *, Object>;

  /// Makes the call that the subject asked for.
  template <class Returned, class... Parameters>
  Returned callDriver(Returned (Offload::*call)(Parameters...),
                      std::type_identity_t<Parameters>... arguments) {
    const On side(Side::Driver);
    return (driver_.*call)(arguments...);
  }

  /// Records it if the driver has reused an address. Returns whether the call succeeded.
  template <class Handle> bool noteCreated(Op maker, const Result<Handle> &made) {
    std::vector<void *> &freed = freed_[maker];
    const auto reused = std::ranges::find(freed, made.value.address);
    if (made.status.ok() && reused != freed.end()) {
      // The mock gives memory only the block that was freed last.
      choices_.saw(Topic::Reuse, maker,
                   maker == Op::Allocate ? 1 : static_cast<unsigned>(freed.end() - reused));
      freed.erase(reused);
    }
    return made.status.ok();
  }

  template <class Object, class Handle>
  Object takeDestroyed(Op maker, Table<Object> &table, Handle handle) {
    freed_[maker].push_back(handle.address);
    Object object = std::move(table.at(handle.address));
    table.erase(handle.address);
    return object;
  }

  ProbeImage translate(std::string_view light) try {
    return gpu_.translate(mock::readUnits(mock::posedBody(light).value()));
  } catch (const Error &error) {
    state_.giveUp(error.what());
  }

  bool has(ContextHandle context, DeviceHandle device) const {
    return std::ranges::count(contexts_.at(context.address).devices, device) != 0;
  }

  bool gpuCanReach(void *address) const {
    const auto next = memory_.upper_bound(address);
    return next != memory_.begin() &&
           address < static_cast<char *>(std::prev(next)->first) + std::prev(next)->second.size;
  }

  QueueHandle ready(QueueHandle queue) {
    queues_.at(queue.address)->runHostFunctions();
    return queue;
  }

  Event markOf(QueueHandle queue) const {
    const std::shared_ptr<GpuQueueWork> &work = queues_.at(queue.address);
    return {work, work->mark()};
  }

  static Status completes(const Event &event, Status waited) {
    if (waited.ok())
      event.work->complete(event.mark);
    return waited;
  }

  Status queued(Op op, QueueHandle queue, Status status, GpuQueueWork::Completion completion = {}) {
    if (!status.ok())
      return status;
    const std::shared_ptr<GpuQueueWork> work = queues_.at(queue.address);
    work->add(std::move(completion));
    if (!choices_.followsGpu() && choices_.yes(Topic::Completion, op))
      work->finish();
    return status;
  }

  /// Waits for the work of `context`, or of all if that is null, where the mock would.
  void finish(ContextHandle context) {
    // Only its queue and its events can give an idle one more to do.
    std::erase_if(work_, [](const auto &work) { return work.use_count() == 1 && work->idle(); });
    for (const std::shared_ptr<GpuQueueWork> &work : std::vector(work_))
      if (!context || work->context() == context)
        work->finish();
  }

  /// Destroys what injected failures of destroy calls have left in a context. Trunk's liboffload
  /// needs that done before the context goes.
  void releaseLeftovers(ContextHandle context) {
    const auto release = [&](auto &table, const auto &contextOf, const auto &destroy) {
      std::erase_if(table, [&](const auto &each) {
        return contextOf(each.second) == context && (std::ignore = destroy(each.first), true);
      });
    };
    const On side(Side::Driver);
    release(
        events_, [](const Event &event) { return event.work->context(); },
        [&](void *event) { return driver_.destroyEvent({event}); });
    release(
        queues_, [](const auto &work) { return work->context(); },
        [&](void *queue) { return driver_.destroyQueue({queue}); });
    release(memory_, std::mem_fn(&Memory::context),
            [&](void *memory) { return driver_.free(context, {memory}); });
    release(programs_, std::mem_fn(&Program::context),
            [&](void *program) { return driver_.destroyProgram({program}); });
  }

  void releaseAll() {
    freed_.clear();
    finishWork();
    for (const auto &[address, context] : contexts_)
      releaseLeftovers({address});
    for (const auto &[address, context] : std::exchange(contexts_, {}))
      std::ignore = driver_.destroyContext({address});
  }

  ExecutorState &state_;
  Gpu &gpu_;
  Offload &driver_;
  ScenarioChooser &choices_;
  mock::Chooser usual_;
  /// Says what each of the four devices takes. It runs nothing.
  std::unique_ptr<Mock> mock_;
  std::size_t inits_ = 0;

  Table<Context> contexts_;
  Table<Program> programs_;
  Table<model::ProbeSignature> symbols_;
  Table<std::shared_ptr<GpuQueueWork>> queues_;
  Table<Event> events_;
  Table<Memory> memory_;
  std::vector<std::shared_ptr<GpuQueueWork>> work_;
  /// Addresses that the driver may use again, by the call that makes their kind. They are in the
  /// order in which the mock would have them.
  std::map<Op, std::vector<void *>> freed_;
};

} // namespace

std::unique_ptr<mock::Mock> devicesOnGpu(ExecutorState &state, ScenarioChooser &choices,
                                         std::size_t capacity) {
  return std::make_unique<GpuDevices>(state, choices, capacity);
}

} // namespace tenure::executor
