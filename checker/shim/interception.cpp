// One call on its way from the program to the driver, and back.
#include "access_checks.h"
#include "process_state.h"
#include "scheduling.h"
#include "tenure/validation/scheduled.h"

#include <algorithm>
#include <bit>

namespace tenure::checker {
namespace {

using validation::Fault;

constexpr ol_error_struct_t refused{OL_ERRC_INVALID_ARGUMENT,
                                    "tenure: the call breaks a lifetime rule"};
constexpr ol_error_struct_t notRunning{OL_ERRC_UNINITIALIZED, "tenure: liboffload is not running"};
constexpr ol_error_struct_t injected{OL_ERRC_OUT_OF_RESOURCES, "tenure: injected failure"};
constexpr ol_error_struct_t injectedUnknown{OL_ERRC_UNKNOWN, injected.Details};
constexpr ol_error_struct_t missing{OL_ERRC_UNIMPLEMENTED,
                                    "tenure: the library behind the checker has no such function"};

template <class T> T *pointerIn(Address word) { return std::bit_cast<T *>(word); }
template <class T> Address wordOf(T *pointer) { return std::bit_cast<Address>(pointer); }

template <class T> std::span<T> arrayIn(Address word, std::size_t count) {
  return {pointerIn<T>(word), word == 0 ? 0 : count};
}

/// The query's own name in the table, if it affects lifetimes.
const Function *specific(const Function *function, std::uint32_t property) {
  const std::string_view name = function->name;
  if (name == "olGetQueueInfo" && property == TENURE_OL_VALUE(api, OL_QUEUE_INFO_EMPTY))
    return findFunction(queuePoll);
  if (name == "olGetEventInfo" && property == OL_EVENT_INFO_IS_COMPLETE)
    return findFunction(eventPoll);
  if (name == "olGetSymbolInfo" && property == OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS)
    return findFunction(globalAddress);
  return function;
}

class Interception {
public:
  Interception(const Function &function, const Words &words, std::uint32_t stack)
      : function_(&function), given_(words), passed_(words) {
    if (const auto at = find(Role::Property)) {
      property_ = static_cast<std::uint32_t>(words[*at]);
      function_ = specific(&function, property_);
    }
    function_->describe(call_);
    call_.site.thread = threadId();
    call_.site.stack = stack;
  }

  ol_result_t run(Entry entry) {
    std::unique_lock lock(state_.mutex);
    read();
    if (state_.inherited) {
      for (CallRecord::Named &named : call_.handles)
        named.object = tracker().find(named.address);
      translate();
      lock.unlock();
      return invoke(entry);
    }
    ++state_.calls;
    const Fault fault = state_.faults->decide(function_->op);
    const bool fails = fault != Fault::None;
    if (fails)
      state_.log.injected(call_);
    state_.validator->begin(call_);
    state_.log.call(call_);
    if (const std::optional<model::Rule> broken = call_.refusal) {
      const ol_result_t result = broken == model::Rule::AfterShutdown ? &notRunning : &refused;
      state_.log.returned(call_, errorName(result->Code, api));
      return result;
    }
    translate();
    divert();
    watched_.emplace(call_, function_->op);
    const std::vector<Ref> due = retire();
    lock.unlock();

    state_.release(due);
    // A failed destroy or wait counts as done, so the driver has to do it.
    const bool counts = call_.effect == Effect::Destroy || call_.effect == Effect::Wait ||
                        call_.effect == Effect::Stop;
    ++callsUnderWay;
    ol_result_t result = withheld_ || (fails && !counts) ? nullptr : forward(entry);
    --callsUnderWay;
    if (fails)
      result = fault == Fault::Unknown ? &injectedUnknown : &injected;

    lock.lock();
    finish(result);
    watched_->end();
    return result;
  }

private:
  validation::HandleTracker &tracker() { return state_.validator->tracker(); }
  const std::vector<Role> &roles() const { return function_->roles(api); }

  std::optional<std::size_t> find(Role role) const {
    const auto found = std::ranges::find(roles(), role);
    return found == roles().end() ? std::nullopt : std::optional(found - roles().begin());
  }

  std::span<const Address> handlesAt(std::size_t at) const {
    return arrayIn<const Address>(given_[at],
                                  given_[roles()[at] == Role::Events ? at + 1 : at - 1]);
  }

  /// liboffload itself refuses a null handle, or has a meaning for it.
  void name(HandleKind kind, Address address) {
    if (address != 0)
      call_.handles.push_back({kind, address, {}});
  }

  /// An instrumented kernel reports a freed or foreign pointer itself, with the line, if it follows
  /// it.
  bool isLeftToTheKernel(Address pointer) {
    const Object *owner = tracker().ownerOf(pointer);
    const Ref queue = tracker().find(addressOf(HandleKind::Queue));
    return owner != nullptr &&
           (owner->isDestroyed() || (queue && owner->context != queue->context));
  }

  /// Freed memory keeps its address for as long as it is in quarantine.
  void touch(Address pointer) {
    if (kernel_ != nullptr && kernel_->instrumented && isLeftToTheKernel(pointer))
      return;
    tracker().addPointer(call_, pointer, [](const Object &freed) {
      return freed.kind == HandleKind::Memory && freed.driverHandle != 0;
    });
  }

  void touchWords(Address bytes, std::size_t size) {
    validation::forEachWord(pointerIn<void>(bytes), bytes == 0 ? 0 : size,
                            [&](Address word) { touch(word); });
  }

  /// `offset` is where the bytes stand among all of the launch's arguments.
  void touchArgument(Address bytes, std::size_t size, std::size_t offset) {
    if (kernel_ == nullptr || kernel_->pointers == nullptr)
      return touchWords(bytes, size);
    for (const std::size_t at : std::span(kernel_->pointers, kernel_->pointerCount))
      if (bytes != 0 && at >= offset && at - offset + sizeof(Address) <= size)
        touchWords(bytes + at - offset, sizeof(Address));
  }

  Address addressOf(HandleKind kind) const {
    const auto named = std::ranges::find(call_.handles, kind, &CallRecord::Named::kind);
    return named != call_.handles.end() ? named->address : 0;
  }

  void read() {
    for (std::size_t at = 0; at < roles().size(); ++at) {
      const Role role = roles()[at];
      const Address word = given_[at];
      if (role == Role::Device)
        call_.device = word;
      if (role == Role::Symbol)
        kernel_ = descriptionOf(tracker().find(word).get());
      if (const std::optional<HandleKind> kind = handleKindOf(role))
        name(*kind, word);
      else if (role == Role::Devices || role == Role::Events)
        for (const Address handle : handlesAt(at))
          name(role == Role::Devices ? HandleKind::Device : HandleKind::Event, handle);
      else if (role == Role::Type)
        call_.deviceOnly = static_cast<std::uint32_t>(word) == OL_ALLOC_TYPE_DEVICE;
      else if (role == Role::Size)
        call_.size = word;
      else if (role == Role::Pointer)
        touch(word);
      else if (role == Role::Pointers)
        touchWords(word, given_[at - 1] * sizeof(Address));
      else if (role == Role::Bytes)
        touchArgument(word, given_[at + 1], 0);
      else if (role == Role::Values && word != 0)
        for (std::size_t index = 0, offset = 0;
             const std::size_t size : arrayIn<std::size_t>(given_[at + 1], given_[at - 1]))
          touchArgument(pointerIn<Address>(word)[index++], size,
                        std::exchange(offset, offset + size));
    }
  }

  /// Puts the driver's handles in place of the program's, in the order in which `read` named them.
  void translate() {
    auto named = call_.handles.begin();
    const auto toDriver = [&](Address address) {
      const Object *object = address == 0 ? nullptr : (named++)->object.get();
      return object == nullptr || object->kind == HandleKind::Memory ? address
                                                                     : object->driverHandle;
    };
    for (std::size_t at = 0; at < roles().size(); ++at) {
      const Role role = roles()[at];
      if (handleKindOf(role)) {
        passed_[at] = toDriver(given_[at]);
      } else if ((role == Role::Devices || role == Role::Events) && !handlesAt(at).empty()) {
        std::ranges::transform(handlesAt(at), std::back_inserter(array_), toDriver);
        passed_[at] = wordOf(array_.data());
      }
    }
  }

  /// Redirects the driver's results to the checker, and hides quarantined memory from its queries.
  void divert() {
    if (const auto at = find(Role::Made); at && given_[*at] != 0)
      passed_[*at] = wordOf(&made_);
    if (const auto at = find(Role::Callback); at && given_[*at] != 0) {
      passed_[*at] = wordOf(+[](Address handle, void *self) {
        return static_cast<Interception *>(self)->list(handle);
      });
      passed_[*at + 1] = wordOf(this);
    }
    if (const auto at = find(Role::Asked))
      if (const Object *owner = tracker().ownerOf(given_[*at]);
          owner != nullptr && owner->isDestroyed() && owner->driverHandle != 0)
        passed_[*at] = wordOf(&refused);
  }

  /// Updates the quarantine and the free handles for a destroy or a last shutdown. Returns the
  /// memory that the driver must free first.
  std::vector<Ref> retire() {
    if (call_.effect == Effect::Stop && tracker().starts() == 0) {
      for (const Ref &leaked : call_.results)
        leaked->driverHandle = 0;
      return state_.quarantine.take();
    }
    const Ref &object = call_.destroyed();
    if (!object)
      return {};
    if (object->kind == HandleKind::Memory) {
      withheld_ = !state_.chooser->yes(validation::Topic::Reuse, Op::Free);
      if (withheld_)
        state_.quarantine.add(object);
      else
        object->driverHandle = 0;
      return state_.quarantine.takeExcess();
    }
    state_.handles.giveBack(object->kind, object->address);
    for (const Address part : object->parts)
      if (const Ref symbol = tracker().find(part); symbol && symbol->source == object)
        state_.handles.giveBack(HandleKind::Symbol, part);
    // A context stays in the driver while that still has objects in it.
    withheld_ = object->refusedChildren != 0;
    return object->kind == HandleKind::Context ? state_.quarantine.take(object)
                                               : std::vector<Ref>();
  }

  ol_result_t invoke(Entry entry) const {
    return entry == nullptr ? &missing : std::apply(entry, passed_);
  }

  ol_result_t forward(Entry entry) {
    ol_result_t result = invoke(entry);
    if (result != nullptr &&
        call_.effect == Effect::Create) { // Emptying the quarantine may make room.
      std::unique_lock lock(state_.mutex);
      const bool needsRoom = call_.kind == HandleKind::Memory || call_.kind == HandleKind::Program;
      const std::vector<Ref> held = needsRoom ? state_.quarantine.take() : std::vector<Ref>();
      lock.unlock();
      state_.release(held);
      if (!held.empty())
        result = invoke(entry);
    }
    if (result == nullptr && call_.effect == Effect::LocateGlobal)
      entry(passed_[0], OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, sizeof call_.size, wordOf(&call_.size),
            0, 0, 0, 0);
    return result;
  }

  /// The live device or symbol for which the driver has that handle, if any.
  Ref listed(Address driverHandle) const {
    const auto found = state_.listed.find(driverHandle);
    const Ref object = found == state_.listed.end() ? nullptr : found->second.lock();
    return object && !object->isDestroyed() ? object : nullptr;
  }

  /// Ends a call that made what the driver calls `driverHandle`, and returns the program's name for
  /// it.
  Address adopt(CallRecord &call, Address driverHandle) {
    const bool isListed = call.kind == HandleKind::Device || call.kind == HandleKind::Symbol;
    if (call.effect == Effect::LocateGlobal || call.kind == HandleKind::Memory)
      call.made = driverHandle;
    else if (const Ref known = isListed ? listed(driverHandle) : nullptr)
      call.made = known->address;
    else
      call.made = state_.handles.take(*call.kind, function_->op, *state_.chooser);
    setResult(call, success);
    state_.validator->end(call);
    for (const Ref &object : call.results) {
      object->driverHandle = driverHandle;
      if (watched_)
        watched_->made(object);
      if (isListed)
        state_.listed[driverHandle] = object;
    }
    return call.made;
  }

  /// Hands a device or a symbol to the program's callback.
  bool list(Address driverHandle) {
    CallRecord each{.site = call_.site};
    findFunction(find(Role::Program) ? listedSymbol : listedDevice)->describe(each);
    each.handles = call_.handles;
    std::unique_lock lock(state_.mutex);
    const bool valid = state_.validator->begin(each);
    state_.log.call(each);
    const Address handle = valid ? adopt(each, driverHandle) : 0;
    state_.log.returned(each, errorName(valid ? OL_ERRC_SUCCESS : refused.Code, api));
    lock.unlock();
    const std::size_t at = *find(Role::Callback);
    return valid && pointerIn<bool(Address, Address)>(given_[at])(handle, given_[at + 1]);
  }

  /// Puts the program's handles in place of the driver's, in the answer to a query.
  void translateBack(std::span<Address> value) {
    const Ref &event = call_.object(HandleKind::Event);
    const Ref &queue = call_.object(HandleKind::Queue);
    if (value.empty() || call_.object(HandleKind::Symbol))
      return;
    if (event && property_ == OL_EVENT_INFO_QUEUE) {
      value[0] = event->source->address;
    } else if (queue && api == Api::Trunk &&
               property_ == liboffload::trunk::OL_QUEUE_INFO_CONTEXT) {
      value[0] = queue->context->address;
    } else if (queue || find(Role::Asked)
                   ? property_ == 0 // Its device.
                   : property_ == liboffload::trunk::OL_CONTEXT_INFO_DEVICES) {
      for (Address &handle : value)
        if (const Ref device = listed(handle))
          handle = device->address;
    }
  }

  void finish(ol_result_t result) {
    const std::string_view outcome = result == nullptr ? success : errorName(result->Code, api);
    setResult(call_, outcome);
    if (const auto at = find(Role::Answer); at && result == nullptr)
      call_.answer = *pointerIn<bool>(given_[*at]);
    if (const auto at = find(Role::Value); at && result == nullptr)
      translateBack(arrayIn<Address>(given_[*at], given_[*at - 1] / sizeof(Address)));
    if (const auto at = find(Role::Made); at && result == nullptr)
      *pointerIn<Address>(given_[*at]) = adopt(call_, made_);
    else
      state_.validator->end(call_);
    state_.log.returned(call_, outcome);
  }

  ProcessState &state_ = processState();
  const Function *function_;
  const Words &given_;
  Words passed_;
  CallRecord call_;
  std::uint32_t property_ = 0;
  std::vector<Address> array_;
  Address made_ = 0;
  /// The call succeeds without the driver.
  bool withheld_ = false;
  const on_device::KernelDescription *kernel_ = nullptr;
  std::optional<WatchedCall> watched_;
};

} // namespace

ol_result_t intercept(const Function &function, Entry entry, const Words &words, Caller caller) {
  if (scheduler::Service *service = schedulerService())
    service->point(validation::pointOf(function.op));
  const SideScope uninterrupted(scheduler::Side::Service);
  if ((function.op == Op::Init || function.op == Op::CreateProgram) &&
      processState().behind != nullptr && !processState().inherited)
    AccessChecks::get().lookForInstrumentedCode();
  const std::uint32_t stack = processState().inherited ? 0 : currentStack(caller, numberStack);
  return Interception(function, words, stack).run(entry);
}

ol_result_t passOn(const char *name, Entry entry, Words words) {
  const SideScope uninterrupted(scheduler::Side::Service);
  ProcessState &state = processState();
  std::unique_lock lock(state.mutex);
  if (state.unknown.insert(name).second)
    state.log.remark(std::string(name) + " is newer than tenure, so its calls pass unchecked");
  // No other value looks like one of the checker's handles.
  for (Address &word : words)
    if (const Ref object = state.validator->tracker().find(word);
        object && object->kind != HandleKind::Memory)
      word = object->driverHandle;
  lock.unlock();
  return std::apply(entry, words);
}

} // namespace tenure::checker
