#include "adapter/adapter_path.h"

#include "sides.h"
#include "tenure/executor/subject.h"
#include "tenure/mock/layer.h"

#include <fmt/core.h>

#include <dlfcn.h>
#include <map>
#include <set>

namespace tenure::executor {
namespace {

/// A call that the subject has made of the adapter, and that has not returned.
struct AdapterCall {
  const mock::Call &call;
  /// The layers' context for the one that it names, if liboffload has no contexts.
  ContextHandle context;
  /// What the layers answered, once it has arrived.
  std::optional<Status> answer = {};
  void *made = nullptr;
};

thread_local AdapterCall *adapterCall = nullptr;
/// That of the subject's latest copy, which a `Call` does not have.
thread_local Direction copyDirection;

bool isUnderWay(mock::Op op) { return adapterCall != nullptr && adapterCall->call.op == op; }

bool mayBePutOff(mock::Op op) {
  return op == mock::Op::DestroyProgram || op == mock::Op::DestroyContext;
}

/// What the drop-in calls.
class BelowLiboffload final : public mock::Layer {
public:
  BelowLiboffload(Offload &layers, Offload &mock, bool hasContexts, const AdapterPath::Found &found)
      : Layer(layers), mock_(mock), hasContexts_(hasContexts), found_(found) {}

  // The layers do not see what the drop-in does for itself: it lists the devices under a lock of
  // its own, gives each a context, and stamps an event with its time.
  Status init() override { return adapterCall != nullptr ? Layer::init() : unseen(&Offload::init); }
  Status shutDown() override {
    return adapterCall != nullptr ? Layer::shutDown() : unseen(&Offload::shutDown);
  }
  Result<std::vector<DeviceInfo>> devices() override {
    const bool starting = adapterCall == nullptr || isUnderWay(mock::Op::Init);
    return starting ? unseen(&Offload::devices).value : std::vector<DeviceInfo>();
  }
  Result<ContextHandle> createContext(std::span<const DeviceHandle> devices) override {
    return isUnderWay(mock::Op::CreateContext) ? Layer::createContext(devices)
                                               : ContextHandle{this};
  }
  Status launchHostFunction(QueueHandle queue, HostFunction function, void *data) override {
    return isUnderWay(mock::Op::CreateEvent)
               ? unseen(&Offload::launchHostFunction, queue, function, data)
               : Layer::launchHostFunction(queue, function, data);
  }
  /// The drop-in answers a question about an event by one about its queue, which may be gone.
  Result<bool> queryQueue(QueueHandle queue) override {
    return isUnderWay(mock::Op::QueryEvent) ? Layer::queryEvent({adapterCall->call.object})
                                            : Layer::queryQueue(queue);
  }

  Result<ProgramHandle> createProgram(ContextHandle context, DeviceHandle device,
                                      std::string_view image) override {
    return Layer::createProgram(meant(context), device, image);
  }
  Result<QueueHandle> createQueue(ContextHandle context, DeviceHandle device) override {
    return Layer::createQueue(meant(context), device);
  }
  Result<MemoryHandle> allocate(ContextHandle context, DeviceHandle device, MemoryKind kind,
                                std::size_t size) override {
    return Layer::allocate(meant(context), device, kind, size);
  }
  Status free(ContextHandle context, MemoryHandle memory) override {
    return Layer::free(meant(context), memory);
  }
  Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
              Direction direction) override {
    if (const On side(Side::Harness); direction != copyDirection)
      found_({model::Rule::WrongArguments, "the adapter changes the direction of a copy", {}});
    return Layer::copy(queue, to, from, size, direction);
  }

  /// The programs and contexts whose destroy calls have still to arrive.
  std::multiset<void *> owed;

private:
  template <class Returned, class... Parameters>
  Returned unseen(Returned (Offload::*method)(Parameters...), Parameters... arguments) {
    const On side(Side::Harness);
    return (mock_.*method)(arguments...);
  }

  ContextHandle meant(ContextHandle given) const {
    return hasContexts_ ? given : adapterCall->context;
  }

  /// The layers have had such a destroy from above, so they cannot see that it comes too late.
  bool owesProgramIn(const void *context) const {
    // A context that is owed twice has had its address reused, and this is the older one.
    return owed.count(const_cast<void *>(context)) == 1 &&
           std::ranges::any_of(programs_, [&](const auto &program) {
             return program.second == context && owed.contains(program.first);
           });
  }

  Status around(mock::Call &call, const Next &next) override {
    using enum mock::Op;
    const On side(Side::Harness);
    const bool takesTurns =
        call.op == CreateProgram || call.op == DestroyProgram || call.op == GetSymbol;
    if (takesTurns && inProgramCalls_ != 0)
      found_({model::Rule::DataRace,
              fmt::format("{} overlaps another call that changes liboffload's programs",
                          name(call.op)),
              {}});
    void *const destroyed = mayBePutOff(call.op) ? destroyedBy(call) : nullptr;
    const bool isOwn = isUnderWay(call.op) && !(destroyed != nullptr && adapterCall->answer);
    if (call.op == DestroyContext && owesProgramIn(destroyed))
      found_({model::Rule::DestroyOrder, "the adapter destroys a context before its program", {}});
    if (programs_.contains(destroyed))
      programs_.erase(programs_.lower_bound(destroyed));
    if (owed.contains(destroyed)) {
      owed.erase(owed.find(destroyed));
      if (!isOwn) // It was put off, and the layers have had it from above.
        return {};
    }
    inProgramCalls_ += takesTurns ? 1 : 0;
    const Status status = next();
    inProgramCalls_ -= takesTurns ? 1 : 0;
    if (isOwn || (!status.ok() && adapterCall != nullptr))
      adapterCall->answer = status;
    if (isOwn)
      adapterCall->made = call.made;
    if (call.op == CreateProgram && status.ok())
      programs_.emplace(call.made, call.context);
    return status;
  }

  Offload &mock_;
  const bool hasContexts_;
  const AdapterPath::Found &found_;
  unsigned inProgramCalls_ = 0;
  /// The context of each program that the drop-in has, oldest first.
  std::multimap<void *, void *> programs_;
};

/// The adapter, which is not started, on a drop-in that is served by `below`.
class ServedAdapter {
protected:
  ServedAdapter(void *library, Offload &layers, Offload &mock, AdapterPath::Found report)
      : found(std::move(report)), hasContexts(dlsym(library, "olCreateContext") != nullptr),
        below(layers, mock, hasContexts, found) {
    void *serve = dlsym(library, "tenureServe");
    Dl_info dropIn{};
    dladdr(serve, &dropIn);
    reinterpret_cast<void (*)(Offload *)>(serve)(&below);
    const auto start =
        reinterpret_cast<decltype(&tenureStartAdapter)>(dlsym(library, "tenureStartAdapter"));
    inSubject([&] {
      start(dropIn.dli_fname, adapter);
      check(adapter->shutDown(), "give up the adapter's first start");
    });
  }
  ~ServedAdapter() {
    inSubject([&] { adapter.reset(); });
  }

  const AdapterPath::Found found;
  const bool hasContexts;
  BelowLiboffload below;
  std::shared_ptr<Offload> adapter;
};

/// What the subject calls.
class AboveAdapter final : ServedAdapter, public mock::Layer, public AdapterPath {
public:
  AboveAdapter(void *library, Offload &layers, Offload &mock, Found report)
      : ServedAdapter(library, layers, mock, std::move(report)), Layer(*adapter), layers_(layers) {}

  Offload &top() override { return *this; }
  void *behind(const void *handle) const override {
    const auto known = handles_.find(handle);
    return known != handles_.end() ? known->second : const_cast<void *>(handle);
  }

  Status copy(QueueHandle queue, void *to, const void *from, std::size_t size,
              Direction direction) override {
    copyDirection = direction;
    return Layer::copy(queue, to, from, size, direction);
  }

private:
  Status around(mock::Call &call, const Next &next) override {
    using enum mock::Op;
    const On side(Side::Harness);
    AdapterCall made{call, {behind(call.context)}};
    handles_.erase(destroyedBy(call));
    if (call.op == DestroyProgram)
      below.owed.insert(call.object);
    if (call.op == DestroyContext && hasContexts)
      below.owed.insert(made.context.address);
    const Status status = throughAdapter(made, next);
    if (call.made != nullptr && made.made != nullptr && call.made != made.made)
      handles_[call.made] = made.made;
    if (made.answer)
      return checked(call, *made.answer, status);
    // By itself it may only refuse a device, or run out of memory.
    if (!status.ok() && status.code != Errc::InvalidDevice && status.code != Errc::OutOfResources)
      report(model::Rule::SpuriousError, "the adapter says that {} failed, but never made it",
             call);
    if (!status.ok())
      return status;
    if (call.op == Devices)
      return checkDevices(call.listed);
    if (!hasContexts && call.op == CreateContext)
      return createLayersContext(call);
    // These two may be put off, yet count as done.
    if (call.op == DestroyContext)
      return layers_.destroyContext(made.context);
    if (call.op == DestroyProgram)
      return layers_.destroyProgram({call.object});
    report(model::Rule::MissedError, "the adapter says that {} worked, but never made it", call);
    return status;
  }

  Status throughAdapter(AdapterCall &call, const Next &next) {
    struct Passing {
      AboveAdapter &path;
      AdapterCall *outer;

      ~Passing() {
        adapterCall = outer;
        if (--path.callers_ == 0 && !path.below.owed.empty())
          path.found({model::Rule::Leak, "the adapter has lost a destroy call", {}});
      }
    } const passing{*this, std::exchange(adapterCall, &call)};
    ++callers_;
    return inSubject(next);
  }

  /// The subject gets the layers' own answer, since liboffload has no code for a lost device, and
  /// copies the text by which the model knows an injected failure.
  Status checked(const mock::Call &call, Status answer, Status returned) const {
    if (answer.ok())
      return returned;
    if (returned.code != (answer.code == Errc::DeviceLost ? Errc::Unknown : answer.code) ||
        std::string_view(returned.details) != answer.details)
      report(model::Rule::MissedError, "the adapter does not pass on the error of {}", call);
    return answer;
  }

  Status createLayersContext(const mock::Call &call) {
    std::vector<DeviceHandle> devices;
    for (const DeviceHandle device : call.devices)
      devices.push_back({behind(device.address)});
    const Result<ContextHandle> context = layers_.createContext(devices);
    if (context.status.ok())
      handles_[call.made] = context.value.address;
    else
      std::ignore = inSubject([&] { return adapter->destroyContext({call.made}); });
    return context.status;
  }

  Status checkDevices(std::span<const DeviceInfo> listed) {
    const auto described = [](const DeviceInfo &device, std::span<const DeviceInfo> all) {
      const DeviceFacts &facts = device.facts;
      const auto platform = std::ranges::find(all, device.platform, &DeviceInfo::platform);
      return std::tuple(device.name, platform - all.begin(), device.target, device.compileTarget,
                        facts.vendor, facts.driverVersion, facts.vendorId, facts.computeUnits,
                        facts.megahertz, facts.groupSize, facts.groupSizes, facts.subGroupSize,
                        facts.memory, facts.largestAllocation, facts.localMemory);
    };
    const Result<std::vector<DeviceInfo>> answer = layers_.devices();
    if (!answer.status.ok())
      return answer.status;
    const std::vector<DeviceInfo> &real = answer.value;
    bool same = listed.size() == real.size();
    for (std::size_t i = 0; same && i < real.size(); ++i) {
      same = described(listed[i], listed) == described(real[i], real);
      handles_[listed[i].handle.address] = real[i].handle.address;
    }
    if (!same)
      found(
          {model::Rule::WrongArguments, "the adapter lists other devices than liboffload has", {}});
    return {};
  }

  void report(model::Rule rule, fmt::format_string<std::string_view> text,
              const mock::Call &call) const {
    found({rule, fmt::format(text, name(call.op)), {}});
  }

  Offload &layers_;
  /// From the adapter's handles to the layers'.
  std::map<const void *, void *> handles_;
  /// The threads that are in the adapter.
  unsigned callers_ = 0;
};

} // namespace

std::unique_ptr<AdapterPath> AdapterPath::in(void *library, Offload &layers, Offload &mock,
                                             Found found) {
  if (dlsym(library, "tenureStartAdapter") == nullptr)
    return nullptr;
  return std::make_unique<AboveAdapter>(library, layers, mock, std::move(found));
}

} // namespace tenure::executor
