#include "tenure/validation/handle_tracker.h"

#include "diagnostics.h"

#include <algorithm>
#include <ranges>

namespace tenure::validation {

/// The unfinished work of one queue. Events keep it past the queue's end.
struct Stream {
  struct Work {
    std::uint64_t ticket;
    /// A program or memory, at its latest use; or an event, at the first wait for it.
    Ref object;
  };

  Address device = 0;
  std::list<Work> inFlight;
  std::unordered_map<const Object *, std::list<Work>::iterator> places;
  std::uint64_t lastTicket = 0;
  /// The latest work that a failed wait was for. It stays in flight, but what it uses may be
  /// destroyed, because a program may have no other way to learn of its end.
  std::uint64_t failedTicket = 0;
};

namespace {

using model::Rule;
using Change = model::HandleLife::Event;
using enum HandleKind;

// NOLINTBEGIN(bugprone-std-exception-baseclass): a diagnostic is a result, and not an error.

/// Tries the change on a copy, because a later check may still refuse the call.
void checkLife(const CallRecord &call, const Object &object, Change change) {
  model::Life<model::HandleLife> life = object.owner().life;
  if (const std::optional<Rule> broken = life.on(change))
    throw diagnose::ofLife(*broken, call, object);
}

/// The objects of one call must be of one context and device.
void checkPlaces(const CallRecord &call) {
  const Ref &queue = call.object(Queue);
  const Ref &context = call.object(Context);
  if (const Ref &memory = call.object(Memory);
      memory && context && !diagnose::fits(*memory, *context))
    throw diagnose::misplaced(call, *memory, *context);
  const Ref &kernel = call.object(Symbol);
  if (!kernel)
    return;
  if (queue && !diagnose::fits(*kernel, *queue))
    throw diagnose::misplaced(call, *kernel, *queue);
  if (call.device != 0 && kernel->device != 0 && call.device != kernel->device)
    throw diagnose::wrongDevice(call, *kernel);
}

void noteFailedWait(Stream &stream, std::uint64_t ticket) {
  for (std::vector todo{std::pair(&stream, ticket)}; !todo.empty();) {
    const auto [next, upTo] = todo.back();
    todo.pop_back();
    const std::uint64_t known = next->failedTicket;
    next->failedTicket = std::max(known, upTo);
    for (const Stream::Work &work : next->inFlight | std::views::reverse) {
      if (work.ticket <= known)
        break;
      if (work.ticket <= upTo && work.object->kind == Event)
        todo.emplace_back(work.object->stream.get(), work.object->ticket);
    }
  }
}

void leaveContext(Object &object) {
  if (!object.context || object.destroyRefused)
    return;
  object.context->children.erase(object.inContext);
  if (object.context->children.empty())
    object.context->life.on(Change::ChildrenGone);
}

} // namespace

Ref HandleTracker::find(Address address) const {
  const auto found = objects_.find(address);
  return found == objects_.end() ? nullptr : found->second;
}

const HandleTracker::Range *HandleTracker::rangeAt(Address address) const {
  const auto next = ranges_.upper_bound(address);
  return next == ranges_.begin() || address >= std::prev(next)->second.end
             ? nullptr
             : &std::prev(next)->second;
}

const Object *HandleTracker::ownerOf(Address address) const {
  const Range *range = rangeAt(address);
  return range == nullptr ? nullptr : range->owner.get();
}

HandleTracker::Extent HandleTracker::extentAt(Address address) const {
  const auto next = ranges_.upper_bound(address);
  const Address end = next != ranges_.end() ? next->first : UINTPTR_MAX;
  if (next == ranges_.begin())
    return {0, end, nullptr};
  const auto &[begin, range] = *std::prev(next);
  return address < range.end ? Extent{begin, range.end, range.owner}
                             : Extent{range.end, end, nullptr};
}

void HandleTracker::addGlobal(const Ref &program, Address start, std::size_t size) {
  // What a driver calls the global may also have a header before the value.
  if (const Object *known = ownerOf(start + size - 1); known == program.get())
    return;
  program->parts.push_back(start);
  cover(start, size, program);
}

bool HandleTracker::onlyFailedWaitsHold(const Object &object) const {
  return std::ranges::all_of(busy_, [&](const std::shared_ptr<Stream> &stream) {
    const auto place = stream->places.find(&object);
    return place == stream->places.end() || place->second->ticket <= stream->failedTicket;
  });
}

void HandleTracker::use(const CallRecord &call, CallRecord::Named &named) {
  const bool destroys = call.effect == Effect::Destroy && named.kind == call.kind;
  Ref object = find(named.address);
  if (!object && midway_) {
    object = make(named.kind, named.address, {}, nullptr);
    ++adopted_;
  }
  if (!object)
    throw diagnose::unknown(call, named.kind, destroys,
                            histories_[named.kind == Symbol ? Program : named.kind].truncated);
  if (object->kind != named.kind)
    throw diagnose::wrongKind(call, named.kind, *object);
  named.object = std::move(object);
  if (destroys && named.object->life.is(model::HandleLife::State::InFlight) &&
      onlyFailedWaitsHold(*named.object)) {
    named.object->destroyedOnFailedWait = true;
    return;
  }
  checkLife(call, *named.object, destroys ? Change::Destroyed : Change::Used);
  // liboffload answers this through the event's queue.
  if (call.effect == Effect::Poll && named.kind == Event && named.object->source)
    checkLife(call, *named.object->source, Change::Used);
}

void HandleTracker::useMemory(CallRecord &call) const {
  const Ref &queue = call.object(Queue);
  for (const Address pointer : call.pointers) {
    const Range *range = rangeAt(pointer);
    if (range == nullptr)
      continue;
    call.used.push_back(range->owner);
    checkLife(call, *range->owner, Change::Used);
    if (range->owner->deviceOnly && queue && !diagnose::fits(*range->owner, *queue))
      throw diagnose::misplaced(call, *range->owner, *queue);
  }
}

void HandleTracker::before(CallRecord &call) {
  if (starts_ == 0 && call.effect != Effect::Start)
    throw diagnose::afterShutdown(call, started_, stopped_);
  for (CallRecord::Named &named : call.handles)
    use(call, named);
  if (const Ref &queue = call.object(Queue))
    call.ticket = queue->stream->lastTicket;
  useMemory(call);
  checkPlaces(call);
  applyDestroy(call);
  if (call.effect != Effect::Stop || --starts_ != 0)
    return;
  stopped_ = call.site;
  call.results = alive();
  finishAll(0);
  while (!alive_.empty())
    destroy(objects_.at(alive_.back()->address), call.site);
}

// NOLINTEND(bugprone-std-exception-baseclass)

void HandleTracker::applyDestroy(const CallRecord &call) {
  if (const Ref &object = call.destroyed(); object && !object->isDestroyed())
    destroy(object, call.site);
}

void HandleTracker::refuseDestroy(const CallRecord &call) {
  const Ref &object = call.destroyed();
  if (!object || object->isDestroyed() || object->destroyRefused)
    return;
  leaveContext(*object);
  object->destroyRefused = true;
  if (object->context)
    ++object->context->refusedChildren;
}

void HandleTracker::destroy(const Ref &object, const CallOrigin &site) {
  object->life = {};
  object->life.on(Change::Destroyed);
  object->destroyed = site;
  alive_.erase(object->inTracker);
  leaveContext(*object);
  if (object->context && (object->kind == Program || object->kind == Memory))
    ++object->context->frees;
  if (object->context && object->destroyRefused)
    --object->context->refusedChildren;
  if (object->kind == Program)
    --livePrograms_;
  histories_[object->kind].destroyed.push_back(object);
  if (histories_[object->kind].destroyed.size() > remembered)
    forgetOldest(object->kind);
}

void HandleTracker::forgetOldest(HandleKind kind) {
  History &history = histories_[kind];
  const Ref oldest = std::move(history.destroyed.front());
  history.destroyed.pop_front();
  history.truncated = true;
  oldest->predecessor = nullptr;
  const auto forget = [&](Address address) {
    if (const auto found = objects_.find(address);
        found != objects_.end() && &found->second->owner() == oldest.get())
      objects_.erase(found);
    if (const auto found = ranges_.find(address);
        found != ranges_.end() && found->second.owner == oldest)
      ranges_.erase(found);
  };
  forget(oldest->address);
  std::ranges::for_each(oldest->parts, forget);
}

std::vector<Ref> HandleTracker::alive() const {
  std::vector<Ref> leaks;
  for (const Object *object : alive_)
    if (model::Life<model::HandleLife> life = object->life;
        object->kind != Device && !object->destroyRefused && life.on(Change::RunEnded))
      leaks.push_back(objects_.at(object->address));
  return leaks;
}

Ref HandleTracker::make(HandleKind kind, Address address, const CallOrigin &site,
                        const Ref &context) {
  Ref old = find(address);
  // The driver has destroyed the old one, by a call that was refused or not seen.
  if (old && old->kind != Symbol && !old->isDestroyed())
    destroy(old, {});
  if (old)
    old->predecessor = nullptr;
  auto object = std::make_shared<Object>(Object{.kind = kind,
                                                .number = ++histories_[kind].made,
                                                .address = address,
                                                .made = site,
                                                .context = context,
                                                .predecessor = std::move(old)});
  if (kind == Queue || kind == Event)
    object->stream = std::make_shared<Stream>();
  if (kind == Program)
    ++livePrograms_;
  if (kind != Symbol)
    object->inTracker = alive_.insert(alive_.end(), object.get());
  if (kind != Symbol && context) {
    object->inContext = context->children.insert(context->children.end(), object.get());
    context->life.on(Change::ChildMade);
  }
  return objects_[address] = std::move(object);
}

void HandleTracker::create(CallRecord &call) {
  const Ref &source = call.object(call.kind == Symbol ? Program : Queue);
  // Asking again for a device or a symbol gives the same one.
  if (Ref known = find(call.made);
      known && known->kind == call.kind && !known->isDestroyed() &&
      (call.kind == Device || (call.kind == Symbol && known->source == source))) {
    call.results.push_back(std::move(known));
    return;
  }
  const Ref &object = call.results.emplace_back(
      make(*call.kind, call.made, call.site, source ? source->context : call.object(Context)));
  object->source = source;
  object->device = source ? source->device : call.device;
  if (call.kind == Symbol && source) {
    source->parts.push_back(call.made);
  } else if (call.kind == Queue) {
    object->stream->device = call.device;
  } else if (call.kind == Event && source) {
    object->stream = source->stream;
    object->ticket = call.ticket;
  } else if (call.kind == Memory) {
    object->size = call.size;
    object->deviceOnly = call.deviceOnly;
    cover(call.made, call.size, object);
  }
}

void HandleTracker::cover(Address start, std::size_t size, const Ref &owner) {
  const Address end = start + std::min(size, UINTPTR_MAX - start);
  auto first = ranges_.lower_bound(start);
  if (first != ranges_.begin() && std::prev(first)->second.end > start)
    --first;
  ranges_.erase(first, ranges_.lower_bound(end));
  ranges_[start] = {end, owner};
}

void HandleTracker::after(CallRecord &call) {
  const Ref &queue = call.object(Queue);
  const Ref &event = call.object(Event);
  if (const Ref &waited = event ? event : queue;
      waited && (call.effect == Effect::Wait || (call.effect == Effect::Poll && call.answer))) {
    const std::uint64_t ticket = event ? event->ticket : call.ticket;
    if (call.ok)
      finish(waited->stream, ticket);
    else
      noteFailedWait(*waited->stream, ticket);
  }
  if (call.deviceLost) {
    Address device = call.device;
    for (const CallRecord::Named &named : call.handles)
      device = device != 0 ? device : named.object->device;
    if (device != 0)
      finishAll(device);
  }
  if (!call.ok)
    return;
  const Ref &symbol = call.object(Symbol);
  if (call.effect == Effect::Start && starts_++ == 0) {
    started_ = call.site;
  } else if (call.effect == Effect::Create && call.made != 0) {
    create(call);
  } else if (call.effect == Effect::Enqueue && queue) {
    if (symbol && symbol->source)
      call.used.push_back(symbol->source);
    enqueue(call, queue->stream);
  } else if (call.effect == Effect::LocateGlobal && symbol && symbol->source) {
    addGlobal(symbol->source, call.made, call.size);
  }
}

void HandleTracker::enqueue(const CallRecord &call, const std::shared_ptr<Stream> &stream) {
  const std::uint64_t ticket = ++stream->lastTicket;
  const auto hold = [&](const Ref &object) {
    const auto [place, added] = stream->places.try_emplace(object.get());
    if (added) {
      busy_.insert(stream);
      place->second = stream->inFlight.insert(stream->inFlight.end(), {ticket, object});
    }
    return std::pair(place->second, added);
  };
  for (const CallRecord::Named &named : call.handles)
    if (named.kind == Event && named.object->stream != stream &&
        !named.object->stream->inFlight.empty())
      hold(named.object);
  for (const Ref &object : call.used) {
    const auto [place, added] = hold(object);
    place->ticket = ticket;
    stream->inFlight.splice(stream->inFlight.end(), stream->inFlight, place);
    object->used = call.site;
    object->holds += added ? 1 : 0;
    object->life.on(Change::WorkQueued);
  }
}

void HandleTracker::finish(const std::shared_ptr<Stream> &stream, std::uint64_t ticket) {
  if (stream->inFlight.empty())
    return;
  for (std::vector todo{std::pair(stream, ticket)}; !todo.empty();) {
    const auto [next, upTo] = std::move(todo.back());
    todo.pop_back();
    for (auto &work = next->inFlight; !work.empty() && work.front().ticket <= upTo;
         work.pop_front()) {
      Object &object = *work.front().object;
      next->places.erase(&object);
      if (object.kind == Event)
        todo.emplace_back(object.stream, object.ticket);
      else if (--object.holds == 0)
        object.life.on(Change::WorkFinished);
    }
    if (next->inFlight.empty())
      busy_.erase(next);
  }
}

void HandleTracker::finishAll(Address device) {
  for (const auto &stream : std::vector(busy_.begin(), busy_.end()))
    if (device == 0 || stream->device == device)
      finish(stream, UINT64_MAX);
}

/// Queues that wait for each other's events would otherwise keep each other.
HandleTracker::~HandleTracker() { finishAll(0); }

} // namespace tenure::validation
