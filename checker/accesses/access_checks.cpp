#include "access_checks.h"

#include "environment.h"
#include "kernel_crash.h"
#include "process_state.h"
#include "scheduling.h"

#include <fmt/core.h>

#include <link.h>
#include <thread>

namespace tenure::checker {

/// The attachment of an allocation or a program.
struct AccessChecks::Contents {
  /// By where the allocation or a global begins.
  std::map<Address, std::shared_ptr<Shadow>> shadows;
  /// How many kernels had run unseen when it was made; none if it is older than the checks, or if
  /// it does not matter any more what has been written.
  std::optional<std::uint64_t> unseenKernels;
  /// The latest of each stream.
  std::vector<std::shared_ptr<Command>> users;
};

namespace {

thread_local WatchedCall *innermostCall = nullptr;

class WatchedWork final : public validation::WorkWatcher {
public:
  /// If the checks are off, `command` is in no order.
  WatchedWork(std::shared_ptr<Command> command, bool isChecked)
      : command_(std::move(command)), isChecked_(isChecked) {}
  WatchedWork(const WatchedWork &) = delete;
  WatchedWork &operator=(const WatchedWork &) = delete;
  ~WatchedWork() override {
    if (!isChecked_)
      return;
    const std::scoped_lock lock(processState().mutex);
    checks_.order.end(*command_);
  }

  void transfer(void *to, const void *from, std::size_t size) override {
    const std::scoped_lock lock(checks_);
    Actor actor(checks_.uses, command_);
    const auto touch = [&](const void *pointer, AccessKind kind) {
      const auto address = std::bit_cast<Address>(pointer);
      Region region = checks_.regionAt(address);
      if (!region.shadow)
        return region;
      checks_.addUser(region, command_);
      const std::uint32_t use = checks_.uses.add({command_, 0, kind, Scope::System});
      if (region.contains(address, size)) {
        actor.access(region, address - region.begin, size, use);
        return region;
      }
      actor.report(model::Rule::OutOfBounds, use, size, region.owner,
                   [&] { return describeOutside(region, address, size); });
      return Region();
    };
    const Region source = touch(from, AccessKind::Read), target = touch(to, AccessKind::Write);
    if (source.shadow && target.shadow && target.owner->deviceOnly)
      target.shadow->copyWritten(std::bit_cast<Address>(to) - target.begin, *source.shadow,
                                 std::bit_cast<Address>(from) - source.begin, size);
  }

  void call(const std::function<void()> &hostFunction) override {
    const auto *outer = std::exchange(runningHostFunction, &command_);
    hostFunction();
    runningHostFunction = outer;
  }

  std::unique_ptr<validation::KernelWatcher>
  launch(const on_device::KernelDescription *kernel) override {
    if (kernel == nullptr || !kernel->instrumented || kernel->imports)
      checks_.runUnseenKernel();
    if (isChecked_ && kernel != nullptr && kernel->instrumented)
      return checkKernel(command_, *kernel);
    return std::make_unique<CrashWatcher>(command_);
  }

private:
  AccessChecks &checks_ = AccessChecks::get();
  std::shared_ptr<Command> command_;
  bool isChecked_;
};

} // namespace

const on_device::KernelDescription *descriptionOf(const Object *symbol) {
  return symbol != nullptr && symbol->kind == HandleKind::Symbol && symbol->attachment &&
                 !symbol->isDestroyed()
             ? *static_cast<const on_device::KernelDescription **>(symbol->attachment.get())
             : nullptr;
}

std::string describeOutside(const Region &region, Address address, std::size_t size) {
  const bool isBefore = address < region.begin;
  const std::size_t distance =
      isBefore ? region.begin - address : address + size - (region.begin + region.size);
  return fmt::format("{} {} byte{} {} {}", isBefore ? "begins" : "ends", distance,
                     distance == 1 ? "" : "s", isBefore ? "before" : "past the end of",
                     region.name());
}

WatchedCall::WatchedCall(const CallRecord &call, Op op)
    : call_(call), op_(op), outer_(std::exchange(innermostCall, this)) {
  AccessChecks &checks = AccessChecks::get();
  if (!checks.isOn())
    return;
  awaited_ = CommandOrder::awaitedBy(call);
  if (const Ref &object = call.destroyed();
      object && (object->kind == HandleKind::Memory || object->kind == HandleKind::Program))
    checks.checkFree(*object, call);
}

WatchedCall::~WatchedCall() { innermostCall = outer_; }

void WatchedCall::made(const Ref &object) {
  AccessChecks &checks = AccessChecks::get();
  if (const auto *kernel = std::exchange(kernel_, nullptr);
      kernel != nullptr && object->kind == HandleKind::Symbol)
    attached<const on_device::KernelDescription *>(*object) = kernel;
  for (const std::span<std::byte> global : std::exchange(globals_, {}))
    processState().validator->tracker().addGlobal(object, std::bit_cast<Address>(global.data()),
                                                  global.size());
  if (checks.isOn() && object->deviceOnly)
    attached<AccessChecks::Contents>(*object).unseenKernels = checks.unseenKernels_;
  if (object->kind == HandleKind::Memory || object->kind == HandleKind::Program)
    ++checks.generation;
}

void WatchedCall::end() {
  if (AccessChecks &checks = AccessChecks::get(); checks.isOn())
    checks.order.after(call_, awaited_);
}

AccessChecks::AccessChecks()
    : imagePrefix_(
          fmt::format("{}/kernels-{}-", setting(environment::translations), versionOf(api).name)) {}

AccessChecks &AccessChecks::get() {
  static auto *const checks = new AccessChecks;
  return *checks;
}

void AccessChecks::lookForInstrumentedCode() {
  const auto isCallbacks = [](dl_phdr_info *info, std::size_t, void *) {
    return std::string_view(info->dlpi_name).ends_with("/libtenure-instrument.so") ? 1 : 0;
  };
  if (isOn_ || dl_iterate_phdr(isCallbacks, nullptr) == 0)
    return;
  // Under the scheduler, its own callbacks come first.
  for (void *library : {RTLD_DEFAULT, dlopen("libtenure-instrument.so", RTLD_NOW | RTLD_NOLOAD)})
    if (void *watch = dlsym(library, scheduler::watchAccessesSymbol))
      reinterpret_cast<void (*)(scheduler::AccessWatcher)>(watch)(checkHostAccess);
  dlerror(); // Clears the error, so that the program does not see it.
  isOn_ = true;
}

void AccessChecks::lock() {
  ++waiting_;
  mutex_.lock();
  --waiting_;
  std::unique_lock inProcess(processState().mutex);
  const std::uint64_t horizon = order.horizon();
  inProcess.unlock();
  uses.dropBefore(horizon);
}

bool AccessChecks::giveWay() {
  if (waiting_ == 0)
    return false;
  unlock();
  for (unsigned tries = 0; tries < 1000 && waiting_ != 0; ++tries)
    std::this_thread::yield();
  lock();
  return true;
}

Region AccessChecks::regionAt(Address address, bool orBeside) {
  const std::scoped_lock lock(processState().mutex);
  const validation::HandleTracker &tracker = processState().validator->tracker();
  validation::HandleTracker::Extent extent = tracker.extentAt(address);
  if (!extent.owner && orBeside) {
    // An allocation that has gone back to the driver has no red zones.
    const auto below = tracker.extentAt(extent.begin - 1), above = tracker.extentAt(extent.end);
    const auto zoneOf = [](const Ref &owner) {
      return owner && owner->kind == HandleKind::Memory && owner->driverHandle != 0 ? redZone : 0;
    };
    extent.begin += zoneOf(below.owner);
    extent.end -= zoneOf(above.owner);
    if (address < extent.begin || address >= extent.end)
      extent = address < extent.begin ? below : above;
  }
  Region region{extent.begin, extent.end - extent.begin, extent.owner, nullptr};
  if (!region.owner || region.owner->isDestroyed())
    return region;
  auto &contents = attached<Contents>(*region.owner);
  std::shared_ptr<Shadow> &shadow = contents.shadows[region.begin];
  if (!shadow)
    shadow = std::make_shared<Shadow>(region.size, !contents.unseenKernels);
  region.shadow = shadow;
  return region;
}

void AccessChecks::addUser(const Region &region, const std::shared_ptr<Command> &command) {
  const std::scoped_lock lock(processState().mutex);
  auto &contents = attached<Contents>(*region.owner);
  if (contents.unseenKernels && *contents.unseenKernels != unseenKernels_) {
    contents.unseenKernels.reset();
    for (ShadowPage &page : region.shadow->pages)
      page.unwritten = 0;
  }
  auto &users = contents.users;
  std::erase_if(users, [&](const auto &user) {
    return user->stream == command->stream || !user->isUnseen();
  });
  users.push_back(command);
}

/// The tracker knows only of the pointers that a launch captures.
void AccessChecks::checkFree(Object &memory, const CallRecord &call) {
  ++generation;
  const auto contents =
      std::static_pointer_cast<Contents>(std::exchange(memory.attachment, nullptr));
  if (!contents || call.waived)
    return;
  for (const std::shared_ptr<Command> &user : contents->users)
    if (user->isUnseen())
      processState().log.foundInAccess(
          {{model::Rule::DestroyInFlight,
            fmt::format("{} is destroyed before a wait for {}, which uses it", memory.label(),
                        user->name),
            {}},
           {{memory.label() + " was made", memory.made},
            {"the work was queued", user->queued},
            {memory.label() + " was destroyed", call.site}}},
          1);
}

std::shared_ptr<Command> AccessChecks::takeRacingCopy(const Command &user, Address address,
                                                      std::size_t size, Region &gap) {
  const std::scoped_lock lock(processState().mutex);
  std::erase_if(pendingCopies_, [](const PendingCopy &copy) { return !copy.command->isUnseen(); });
  Address begin = gap.begin, end = gap.begin + gap.size;
  for (auto next = pendingCopies_.begin(); next != pendingCopies_.end(); ++next) {
    const PendingCopy &copy = *next;
    if (copy.begin < address + size && address < copy.end) {
      gap = {};
      if (copy.command->precedes(user))
        return nullptr;
      std::shared_ptr<Command> racing = copy.command;
      pendingCopies_.erase(next);
      return racing;
    }
    begin = copy.end <= address ? std::max(begin, copy.end) : begin;
    end = copy.begin > address ? std::min(end, copy.begin) : end;
  }
  gap = {begin, end - begin};
  return nullptr;
}

void AccessChecks::addGlobal(std::span<std::byte> global) {
  if (innermostCall != nullptr)
    innermostCall->globals_.push_back(global);
}

void AccessChecks::describe(const on_device::KernelDescription &kernel) {
  if (innermostCall != nullptr)
    innermostCall->kernel_ = &kernel;
}

std::shared_ptr<validation::WorkWatcher> AccessChecks::enqueue(std::span<const std::byte> written) {
  constexpr std::size_t mostPendingCopies = 64;
  WatchedCall *const current = innermostCall;
  const bool isChecked = isOn_;
  if (current == nullptr || current->call_.effect != Effect::Enqueue ||
      (!isChecked && current->op_ != Op::LaunchKernel))
    return nullptr;
  const CallRecord &call = current->call_;
  const std::scoped_lock lock(processState().mutex);
  const auto command = isChecked ? order.enqueue(call) : std::make_shared<Command>();
  command->queued = call.site;
  if (const on_device::KernelDescription *kernel =
          descriptionOf(call.object(HandleKind::Symbol).get()))
    command->name = kernel->name;
  else if (current->op_ == Op::LaunchKernel || current->op_ == Op::LaunchHostFunction)
    command->name = current->op_ == Op::LaunchKernel ? "a kernel" : "a host function";
  else
    command->name = current->op_ == Op::Fill ? "a fill" : "a copy";
  if (!call.object(HandleKind::Queue))
    current->awaited_ = command->follows;
  if (const auto to = std::bit_cast<Address>(written.data());
      !written.empty() && processState().validator->tracker().ownerOf(to) == nullptr) {
    pendingCopies_.push_back({to, to + written.size(), command});
    if (pendingCopies_.size() > mostPendingCopies)
      pendingCopies_.pop_front();
  }
  ++generation;
  return std::make_shared<WatchedWork>(command, isChecked);
}

} // namespace tenure::checker
