#include "books.h"

#include "tenure/models/violate.h"

#include <bit>
#include <cstring>

namespace tenure::mock {
namespace {

using model::Rule;
using model::violate;
using Event = model::HandleLife::Event;
using Object = Books::Object;

std::string label(const Object &object) {
  return fmt::format("{}#{}", name(object.kind), object.number);
}

/// A symbol lives as long as its program.
bool isDestroyed(const Object &object) {
  return (object.program ? *object.program : object).life.is(model::HandleLife::State::Destroyed);
}

HandleKind kindOfObject(Op op) {
  switch (op) {
  case Op::DestroyProgram:
  case Op::GetSymbol:
    return HandleKind::Program;
  case Op::GlobalStorage:
  case Op::LaunchKernel:
    return HandleKind::Symbol;
  case Op::DestroyEvent:
  case Op::SyncEvent:
  case Op::WaitEvent:
    return HandleKind::Event;
  case Op::Free:
    return HandleKind::Memory;
  default:
    return HandleKind::Device;
  }
}

bool takesContext(Op op) {
  return op == Op::DestroyContext || op == Op::CreateProgram || op == Op::CreateQueue ||
         op == Op::Allocate || op == Op::Free;
}

bool takesQueue(Op op) {
  return (op >= Op::DestroyQueue && op <= Op::CreateEvent) || op == Op::WaitEvent || op >= Op::Copy;
}

/// An object in the wrong place is an old handle if what stood at its address before would have
/// been in the right one. `with` is a queue or a context.
[[noreturn]] void misplaced(const Call &call, const Object &object, const Object &with) {
  const auto &old = object.predecessor;
  if (with.context ? old.context == with.context && old.device == with.device
                   : old.context.get() == &with)
    violate(Rule::StaleHandle, "{} is given the address of {}, which now names {} of {}",
            name(call.op), old.label, label(object), label(*object.context));
  violate(Rule::CrossContext, "{} uses {} of {} with {}, of another context or device",
          name(call.op), label(object), label(*object.context), label(with));
}

} // namespace

Books::Ref Books::find(const void *address) const {
  const auto found = objects_.find(address);
  return found == objects_.end() ? nullptr : found->second;
}

Books::Ref Books::use(const Call &call, void *address, HandleKind kind, bool destroys) {
  Ref object = find(address);
  if (!object)
    violate(Rule::UseAfterDestroy, "{} is given a {} that was never made", name(call.op),
            name(kind));
  if (object->kind != kind)
    violate(Rule::StaleHandle, "{} wants a {}, but the address now names {}", name(call.op),
            name(kind), label(*object));
  Object &owner = object->program ? *object->program : *object;
  // Tried on a copy, because a later check may still refuse the call.
  model::Life<model::HandleLife> life = owner.life;
  const std::optional<Rule> broken = life.on(destroys ? Event::Destroyed : Event::Used);
  if (broken == Rule::DestroyOrder)
    violate(*broken, "{} is destroyed before its {}", label(owner), someLiveObject(&owner));
  if (broken == Rule::DestroyInFlight)
    violate(*broken, "{} is destroyed while work that uses it is in flight", label(owner));
  if (broken)
    violate(*broken, "{} is given {}{}, which was destroyed", name(call.op),
            object->program ? "a symbol of " : "", label(owner));
  return object;
}

Books::Named Books::before(const Call &call) {
  if (inits_ == 0 && call.op != Op::Init)
    violate(Rule::AfterShutdown, "{} is called while the offload layer is shut down",
            name(call.op));
  Named named;
  if (takesContext(call.op))
    named.context = use(call, call.context, HandleKind::Context, call.op == Op::DestroyContext);
  if (takesQueue(call.op))
    named.queue = use(call, call.queue, HandleKind::Queue, call.op == Op::DestroyQueue);
  if (const HandleKind kind = kindOfObject(call.op); kind != HandleKind::Device)
    named.object = use(call, call.object, kind, destroyedBy(call) != nullptr);
  if (call.op == Op::LaunchKernel && (named.object->context != named.queue->context ||
                                      named.object->device != named.queue->device))
    misplaced(call, *named.object, *named.queue);
  if (call.op == Op::Free && named.object->context != named.context)
    misplaced(call, *named.object, *named.context);

  if (named.queue)
    named.ticket = named.queue->stream->lastTicket;
  if (void *address = destroyedBy(call))
    destroy(*objects_.at(address));
  if (call.op == Op::Free)
    ranges_.erase(std::bit_cast<std::uintptr_t>(call.object));
  if (call.op == Op::ShutDown)
    shutDown();
  return named;
}

void Books::destroy(Object &object) {
  object.life.on(Event::Destroyed);
  if (!object.context)
    return;
  if (--object.context->holds == 0)
    object.context->life.on(Event::ChildrenGone);
  if (object.kind == HandleKind::Program || object.kind == HandleKind::Memory)
    ++object.context->frees;
  if (object.kind == HandleKind::Program)
    --livePrograms_;
}

/// The oldest live object of `context`; with null, of all, a context's contents before itself.
std::string Books::someLiveObject(const Object *context) const {
  const Object *oldest = nullptr;
  const auto rank = [](const Object &object) {
    return std::tuple(object.kind == HandleKind::Context, object.kind, object.number);
  };
  for (const auto &[address, object] : objects_) {
    model::Life<model::HandleLife> life = object->life;
    if (!object->program && life.on(Event::RunEnded) &&
        (context == nullptr || object->context.get() == context) &&
        (oldest == nullptr || rank(*object) < rank(*oldest)))
      oldest = object.get();
  }
  return oldest != nullptr ? label(*oldest) : "";
}

void Books::shutDown() {
  if (--inits_ != 0)
    return;
  const std::string leaked = someLiveObject(nullptr);
  objects_.clear();
  ranges_.clear();
  livePrograms_ = 0;
  if (!leaked.empty())
    violate(Rule::Leak, "{} is still alive at shutdown", leaked);
}

void Books::close() const {
  if (inits_ != 0)
    violate(Rule::Leak, "the offload layer was started, and never shut down");
}

Object &Books::make(const Call &call, HandleKind kind, const Ref &context, void *device) {
  Ref &slot = objects_[call.made];
  decltype(Object::predecessor) predecessor;
  if (slot)
    predecessor = {label(*slot), slot->context, slot->device};
  slot = std::make_shared<Object>(Object{.kind = kind,
                                         .number = ++made_[static_cast<std::size_t>(kind)],
                                         .context = context,
                                         .device = device,
                                         .predecessor = std::move(predecessor)});
  if (context && kind != HandleKind::Symbol) {
    ++context->holds;
    context->life.on(Event::ChildMade);
  }
  return *slot;
}

void Books::after(const Call &call, const Named &named, Status status) {
  const bool waited = call.op == Op::SyncQueue || (call.op == Op::QueryQueue && call.answer);
  if (waited)
    finish(*named.queue->stream, named.ticket);
  if (call.op == Op::SyncEvent)
    finish(*named.object->stream, named.object->ticket);
  if (status.code == Errc::DeviceLost) {
    const Ref &on = named.queue ? named.queue : named.object;
    loseDevice(on ? on->device : call.device);
  }
  if (!status.ok())
    return;
  const auto start = std::bit_cast<std::uintptr_t>(call.made);
  switch (call.op) {
  case Op::Init:
    ++inits_;
    break;
  case Op::CreateContext:
    make(call, HandleKind::Context, nullptr, nullptr);
    break;
  case Op::CreateProgram:
    make(call, HandleKind::Program, named.context, call.device);
    ++livePrograms_;
    break;
  case Op::GetSymbol:
    if (const Ref known = find(call.made); !known || known->program != named.object)
      make(call, HandleKind::Symbol, named.object->context, named.object->device).program =
          named.object;
    break;
  case Op::GlobalStorage:
    ranges_[start] = {start + call.size, named.object->program};
    break;
  case Op::CreateQueue:
    make(call, HandleKind::Queue, named.context, call.device).stream = std::make_shared<Stream>();
    break;
  case Op::CreateEvent: {
    Object &event = make(call, HandleKind::Event, named.queue->context, named.queue->device);
    event.stream = named.queue->stream;
    event.ticket = named.ticket;
    break;
  }
  case Op::Allocate:
    make(call, HandleKind::Memory, named.context, call.device);
    ranges_[start] = {start + call.size, find(call.made)};
    break;
  default:
    if (call.op == Op::WaitEvent || call.op >= Op::Copy)
      queueWork(call, named);
  }
}

void Books::queueWork(const Call &call, const Named &named) {
  Stream &stream = *named.queue->stream;
  ++stream.lastTicket;
  if (call.op == Op::WaitEvent && named.object->stream.get() != &stream)
    stream.inFlight.push_back({stream.lastTicket, named.object});
  holdMemory(stream, call.memory);
  holdMemory(stream, call.source);
  if (call.op != Op::LaunchKernel)
    return;
  hold(stream, named.object->program);
  // A launch uses the memory that its argument bytes point into.
  for (const Argument &argument : call.launch->arguments)
    for (std::size_t at = 0; at + sizeof(void *) <= argument.size; at += sizeof(void *)) {
      const void *pointer = nullptr;
      std::memcpy(static_cast<void *>(&pointer), static_cast<const char *>(argument.data) + at,
                  sizeof(void *));
      holdMemory(stream, pointer);
    }
}

void Books::hold(Stream &stream, Ref object) {
  ++object->holds;
  object->life.on(Event::WorkQueued);
  stream.inFlight.push_back({stream.lastTicket, std::move(object)});
}

void Books::holdMemory(Stream &stream, const void *address) {
  const auto at = std::bit_cast<std::uintptr_t>(address);
  const auto next = ranges_.upper_bound(at);
  if (next == ranges_.begin())
    return;
  if (const auto &[end, owner] = std::prev(next)->second; at < end && !isDestroyed(*owner))
    hold(stream, owner);
}

void Books::finish(Stream &stream, std::uint64_t ticket) {
  while (!stream.inFlight.empty() && stream.inFlight.front().ticket <= ticket) {
    const Ref object = std::move(stream.inFlight.front().object);
    stream.inFlight.pop_front();
    if (object->kind == HandleKind::Event)
      finish(*object->stream, object->ticket);
    else if (--object->holds == 0)
      object->life.on(Event::WorkFinished);
  }
}

void Books::loseDevice(void *device) {
  for (const auto &[address, object] : objects_)
    if (object->stream && object->device == device)
      finish(*object->stream, UINT64_MAX);
}

} // namespace tenure::mock
