// One call on its way from the program to the driver, and back.
#include "watch.h"

#include <bit>

namespace tenure::checker {
namespace {

using mock::Object;
using mock::Ref;

constexpr ol_error_struct_t refused{OL_ERRC_INVALID_ARGUMENT,
                                    "tenure: the call breaks a lifetime rule"};
constexpr ol_error_struct_t notRunning{OL_ERRC_UNINITIALIZED, "tenure: liboffload is not running"};
constexpr ol_error_struct_t injected{OL_ERRC_OUT_OF_RESOURCES, "tenure: injected failure"};
constexpr ol_error_struct_t missing{OL_ERRC_UNIMPLEMENTED,
                                    "tenure: the library behind the checker has no such function"};

template <class T> T *pointerIn(Address word) { return std::bit_cast<T *>(word); }
template <class T> Address wordOf(T *pointer) { return std::bit_cast<Address>(pointer); }

template <class T> std::span<T> arrayIn(Address word, std::size_t count) {
  return {pointerIn<T>(word), word == 0 ? 0 : count};
}

/// The query's own name in the table, if it bears on lifetimes.
const Function *specific(const Function *function, std::uint32_t property) {
  const std::string_view name = function->name;
  if (name == "olGetQueueInfo" && property == OL_QUEUE_INFO_EMPTY + (onTrunk ? 1U : 0U))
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
    function_->describe(deed_);
    deed_.site.thread = threadId();
    deed_.site.stack = stack;
  }

  ol_result_t run(Entry entry) {
    std::unique_lock lock(watch_.mutex);
    read();
    if (watch_.inherited) {
      for (Deed::Named &named : deed_.handles)
        named.object = books().find(named.address);
      translate();
      lock.unlock();
      return call(entry);
    }
    const bool fails = ++watch_.calls == watch_.failing;
    if (fails)
      watch_.journal.injected(deed_);
    const Judge::Ruling ruling = watch_.judge->begin(deed_);
    watch_.journal.call(deed_, ruling.waived);
    if (const std::optional<model::Rule> broken = ruling.refusal) {
      const ol_result_t result = broken == model::Rule::AfterShutdown ? &notRunning : &refused;
      watch_.journal.returned(deed_, errorName(result->Code, onTrunk));
      return result;
    }
    translate();
    divert();
    const std::vector<Ref> due = retire();
    lock.unlock();

    watch_.release(due);
    // A failed destroy or wait counts as done, so the driver has to do it.
    const bool counts =
        deed_.act == Act::Destroy || deed_.act == Act::Wait || deed_.act == Act::Stop;
    ol_result_t result = withheld_ || (fails && !counts) ? nullptr : forward(entry);
    if (fails)
      result = &injected;

    lock.lock();
    finish(result);
    return result;
  }

private:
  mock::Books &books() { return watch_.judge->books(); }
  const std::vector<Role> &roles() const { return function_->roles(onTrunk); }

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
      deed_.handles.push_back({kind, address, {}});
  }

  /// Once the driver has the memory back, its address may be the host's.
  void touch(Address pointer) {
    const Object *owner = books().ownerOf(pointer);
    if (owner != nullptr &&
        (!owner->isDestroyed() || (owner->kind == HandleKind::Memory && owner->behind != 0)))
      deed_.pointers.push_back(pointer);
  }

  void touchWords(Address bytes, std::size_t size) {
    mock::forEachWord(pointerIn<void>(bytes), bytes == 0 ? 0 : size,
                      [&](Address word) { touch(word); });
  }

  void read() {
    for (std::size_t at = 0; at < roles().size(); ++at) {
      const Role role = roles()[at];
      const Address word = given_[at];
      if (role == Role::Device)
        deed_.device = word;
      if (isHandle(role) || role == Role::Side)
        name(role == Role::Side ? HandleKind::Device : kindOf(role), word);
      else if (role == Role::Devices || role == Role::Events)
        for (const Address handle : handlesAt(at))
          name(role == Role::Devices ? HandleKind::Device : HandleKind::Event, handle);
      else if (role == Role::Type)
        deed_.deviceOnly = static_cast<std::uint32_t>(word) == OL_ALLOC_TYPE_DEVICE;
      else if (role == Role::Size)
        deed_.size = word;
      else if (role == Role::Pointer)
        touch(word);
      else if (role == Role::Pointers)
        touchWords(word, given_[at - 1] * sizeof(Address));
      else if (role == Role::Bytes)
        touchWords(word, given_[at + 1]);
      else if (role == Role::Values && word != 0)
        for (const Address *value = pointerIn<Address>(word);
             const std::size_t size : arrayIn<std::size_t>(given_[at + 1], given_[at - 1]))
          touchWords(*value++, size);
    }
  }

  /// Puts the driver's handles in place of the program's, in the order in which `read` named them.
  void translate() {
    auto named = deed_.handles.begin();
    const auto behind = [&](Address address) {
      const Object *object = address == 0 ? nullptr : (named++)->object.get();
      return object == nullptr || object->kind == HandleKind::Memory ? address : object->behind;
    };
    for (std::size_t at = 0; at < roles().size(); ++at) {
      const Role role = roles()[at];
      if (isHandle(role) || role == Role::Side) {
        passed_[at] = behind(given_[at]);
      } else if ((role == Role::Devices || role == Role::Events) && !handlesAt(at).empty()) {
        std::ranges::transform(handlesAt(at), std::back_inserter(array_), behind);
        passed_[at] = wordOf(array_.data());
      }
    }
  }

  /// Has the driver give its own handles to the checker, and know nothing of freed memory.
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
      if (const Object *owner = books().ownerOf(given_[*at]);
          owner != nullptr && owner->isDestroyed() && owner->behind != 0)
        passed_[*at] = wordOf(&refused);
  }

  /// Follows a destroy or a last shutdown, and returns the memory that the driver must free first.
  std::vector<Ref> retire() {
    if (deed_.act == Act::Stop && books().starts() == 0) {
      for (const Ref &leaked : deed_.results)
        leaked->behind = 0;
      return watch_.quarantine.take();
    }
    const Ref &object = deed_.object(deed_.kind);
    if (deed_.act != Act::Destroy || !object)
      return {};
    if (object->kind == HandleKind::Memory) {
      withheld_ = !watch_.addresses.reuses();
      if (withheld_)
        watch_.quarantine.add(object);
      else
        object->behind = 0;
      return watch_.quarantine.takeExcess();
    }
    watch_.addresses.giveBack(object->kind, object->address);
    for (const Address part : object->parts)
      if (const Ref symbol = books().find(part); symbol && symbol->source == object)
        watch_.addresses.giveBack(HandleKind::Symbol, part);
    // The driver still has what was refused in it.
    withheld_ = object->keepsSpared;
    return object->kind == HandleKind::Context ? watch_.quarantine.take(object)
                                               : std::vector<Ref>();
  }

  ol_result_t call(Entry entry) const {
    return entry == nullptr ? &missing : std::apply(entry, passed_);
  }

  ol_result_t forward(Entry entry) {
    ol_result_t result = call(entry);
    if (result != nullptr && deed_.act == Act::Make) { // The quarantine may have the room.
      std::unique_lock lock(watch_.mutex);
      const bool needsRoom = deed_.kind == HandleKind::Memory || deed_.kind == HandleKind::Program;
      const std::vector<Ref> held = needsRoom ? watch_.quarantine.take() : std::vector<Ref>();
      lock.unlock();
      watch_.release(held);
      if (!held.empty())
        result = call(entry);
    }
    if (result == nullptr && deed_.act == Act::Expose)
      entry(passed_[0], OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, sizeof deed_.size, wordOf(&deed_.size),
            0, 0, 0, 0);
    return result;
  }

  /// The live device or symbol for which the driver has that handle, if any.
  Ref listed(Address behind) const {
    const auto found = watch_.listed.find(behind);
    const Ref object = found == watch_.listed.end() ? nullptr : found->second.lock();
    return object && !object->isDestroyed() ? object : nullptr;
  }

  /// Ends a call that made what the driver calls `behind`, and returns the program's name for it.
  Address adopt(Deed &deed, Address behind) {
    const bool isListed = deed.kind == HandleKind::Device || deed.kind == HandleKind::Symbol;
    if (deed.act == Act::Expose || deed.kind == HandleKind::Memory)
      deed.made = behind;
    else if (const Ref known = isListed ? listed(behind) : nullptr)
      deed.made = known->address;
    else
      deed.made = watch_.addresses.take(deed.kind);
    watch_.judge->end(deed, success);
    for (const Ref &object : deed.results) {
      object->behind = behind;
      if (isListed)
        watch_.listed[behind] = object;
    }
    return deed.made;
  }

  /// Hands a device or a symbol to the program's callback.
  bool list(Address behind) {
    Deed each{.site = deed_.site};
    findFunction(deed_.kind == HandleKind::Device ? listedDevice : listedSymbol)->describe(each);
    each.handles = deed_.handles;
    std::unique_lock lock(watch_.mutex);
    const bool sound = !watch_.judge->begin(each).refusal;
    watch_.journal.call(each, false);
    const Address handle = sound ? adopt(each, behind) : 0;
    watch_.journal.returned(each, errorName(sound ? OL_ERRC_SUCCESS : refused.Code, onTrunk));
    lock.unlock();
    const std::size_t at = *find(Role::Callback);
    return sound && pointerIn<bool(Address, Address)>(given_[at])(handle, given_[at + 1]);
  }

  /// Puts the program's handles in place of the driver's, in the answer to a query.
  void translateBack(std::span<Address> value) {
    const Ref &event = deed_.object(HandleKind::Event);
    const Ref &queue = deed_.object(HandleKind::Queue);
    if (value.empty() || deed_.object(HandleKind::Symbol))
      return;
    if (event && property_ == OL_EVENT_INFO_QUEUE) {
      value[0] = event->source->address;
    } else if (queue && onTrunk && property_ == liboffload::trunk::queueContext) {
      value[0] = queue->context->address;
    } else if (queue || find(Role::Asked) ? property_ == 0 // Its device.
                                          : property_ == liboffload::trunk::contextDevices) {
      for (Address &handle : value)
        if (const Ref device = listed(handle))
          handle = device->address;
    }
  }

  void finish(ol_result_t result) {
    const std::string_view outcome = result == nullptr ? success : errorName(result->Code, onTrunk);
    if (const auto at = find(Role::Answer); at && result == nullptr)
      deed_.answer = *pointerIn<bool>(given_[*at]);
    if (const auto at = find(Role::Value); at && result == nullptr)
      translateBack(arrayIn<Address>(given_[*at], given_[*at - 1] / sizeof(Address)));
    if (const auto at = find(Role::Made); at && result == nullptr)
      *pointerIn<Address>(given_[*at]) = adopt(deed_, made_);
    else
      watch_.judge->end(deed_, outcome);
    watch_.journal.returned(deed_, outcome);
  }

  Watch &watch_ = watch();
  const Function *function_;
  const Words &given_;
  Words passed_;
  Deed deed_;
  std::uint32_t property_ = 0;
  std::vector<Address> array_;
  Address made_ = 0;
  /// The call succeeds without the driver.
  bool withheld_ = false;
};

std::uint32_t nameStack(std::span<const Address> frames, std::uint64_t unloads) {
  const std::scoped_lock lock(watch().mutex);
  return watch().journal.stack(frames, unloads);
}

} // namespace

ol_result_t intercept(const Function &function, Entry entry, const Words &words, Caller caller) {
  const std::uint32_t stack = watch().inherited ? 0 : currentStack(caller, nameStack);
  return Interception(function, words, stack).run(entry);
}

} // namespace tenure::checker
