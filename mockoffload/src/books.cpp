#include "tenure/mock/books.h"

#include "breaches.h"

namespace tenure::mock {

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
};

namespace {

using model::Rule;
using Change = model::HandleLife::Event;
using enum HandleKind;

// NOLINTBEGIN(bugprone-std-exception-baseclass): a violation is a verdict, and no failure.

/// Asks a copy, because a later check may still refuse the call.
void judge(const Deed &deed, const Object &object, Change change) {
  model::Life<model::HandleLife> life = object.owner().life;
  if (const std::optional<Rule> broken = life.on(change))
    throw breach::ofLife(*broken, deed, object);
}

void checkPlaces(const Deed &deed) {
  const Ref &queue = deed.object(Queue);
  const Ref &context = deed.object(Context);
  if (const Ref &memory = deed.object(Memory);
      memory && context && !breach::fits(*memory, *context))
    throw breach::misplaced(deed, *memory, *context);
  const Ref &kernel = deed.object(Symbol);
  if (!kernel)
    return;
  if (queue && !breach::fits(*kernel, *queue))
    throw breach::misplaced(deed, *kernel, *queue);
  if (deed.device != 0 && kernel->device != 0 && deed.device != kernel->device)
    throw breach::wrongDevice(deed, *kernel);
}

void leaveContext(Object &object) {
  if (!object.context || object.spared)
    return;
  object.context->children.erase(object.inContext);
  if (object.context->children.empty())
    object.context->life.on(Change::ChildrenGone);
}

} // namespace

const Ref &Deed::object(HandleKind wanted) const {
  static const auto *const none = new Ref; // Calls are made late in exit too.
  const auto found = std::ranges::find(handles, wanted, &Named::kind);
  return found == handles.end() ? *none : found->object;
}

Ref Books::find(Address address) const {
  const auto found = objects_.find(address);
  return found == objects_.end() ? nullptr : found->second;
}

const Books::Range *Books::rangeAt(Address address) const {
  const auto next = ranges_.upper_bound(address);
  return next == ranges_.begin() || address >= std::prev(next)->second.end
             ? nullptr
             : &std::prev(next)->second;
}

const Object *Books::ownerOf(Address address) const {
  const Range *range = rangeAt(address);
  return range == nullptr ? nullptr : range->owner.get();
}

void Books::use(const Deed &deed, Deed::Named &named) {
  const bool destroys = deed.act == Act::Destroy && named.kind == deed.kind;
  Ref object = find(named.address);
  if (!object && midway_) {
    object = make(named.kind, named.address, {}, nullptr);
    ++adopted_;
  }
  if (!object)
    throw breach::unknown(deed, named.kind, destroys,
                          censusOf(named.kind == Symbol ? Program : named.kind).forgetful);
  if (object->kind != named.kind)
    throw breach::wrongKind(deed, named.kind, *object);
  named.object = std::move(object);
  judge(deed, *named.object, destroys ? Change::Destroyed : Change::Used);
  // liboffload asks the event's queue.
  if (deed.act == Act::Poll && named.kind == Event && named.object->source)
    judge(deed, *named.object->source, Change::Used);
}

void Books::useMemory(Deed &deed) const {
  const Ref &queue = deed.object(Queue);
  for (const Address pointer : deed.pointers) {
    const Range *range = rangeAt(pointer);
    if (range == nullptr)
      continue;
    deed.used.push_back(range->owner);
    judge(deed, *range->owner, Change::Used);
    if (range->owner->deviceOnly && queue && !breach::fits(*range->owner, *queue))
      throw breach::misplaced(deed, *range->owner, *queue);
  }
}

void Books::before(Deed &deed) {
  if (starts_ == 0 && deed.act != Act::Start)
    throw breach::afterShutdown(deed, started_, stopped_);
  for (Deed::Named &named : deed.handles)
    use(deed, named);
  if (const Ref &queue = deed.object(Queue))
    deed.ticket = queue->stream->lastTicket;
  useMemory(deed);
  checkPlaces(deed);
  if (deed.act == Act::Destroy)
    carryOut(deed);
  if (deed.act != Act::Stop || --starts_ != 0)
    return;
  stopped_ = deed.site;
  deed.results = alive();
  finishAll(0);
  while (!alive_.empty())
    destroy(objects_.at(alive_.back()->address), deed.site);
}

// NOLINTEND(bugprone-std-exception-baseclass)

void Books::carryOut(const Deed &deed) {
  if (const Ref &object = deed.object(deed.kind); object && !object->isDestroyed())
    destroy(object, deed.site);
}

void Books::spare(const Deed &deed) {
  const Ref &object = deed.object(deed.kind);
  if (!object || object->isDestroyed())
    return;
  leaveContext(*object);
  object->spared = true;
  if (object->context)
    object->context->keepsSpared = true;
}

void Books::destroy(const Ref &object, const Site &site) {
  object->life = {};
  object->life.on(Change::Destroyed);
  object->destroyed = site;
  alive_.erase(object->inBooks);
  leaveContext(*object);
  if (object->context && (object->kind == Program || object->kind == Memory))
    ++object->context->frees;
  if (object->kind == Program)
    --livePrograms_;
  censusOf(object->kind).destroyed.push_back(object);
  if (censusOf(object->kind).destroyed.size() > remembered)
    forgetOldest(object->kind);
}

void Books::forgetOldest(HandleKind kind) {
  Census &census = censusOf(kind);
  const Ref oldest = std::move(census.destroyed.front());
  census.destroyed.pop_front();
  census.forgetful = true;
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

std::vector<Ref> Books::alive() const {
  std::vector<Ref> leaks;
  for (const Object *object : alive_)
    if (model::Life<model::HandleLife> life = object->life;
        object->kind != Device && !object->spared && life.on(Change::RunEnded))
      leaks.push_back(objects_.at(object->address));
  return leaks;
}

Ref Books::make(HandleKind kind, Address address, const Site &site, const Ref &context) {
  Ref old = find(address);
  // The driver has let the old one go, by a call that was refused or not seen.
  if (old && old->kind != Symbol && !old->isDestroyed())
    destroy(old, {});
  if (old)
    old->predecessor = nullptr;
  auto object = std::make_shared<Object>(Object{.kind = kind,
                                                .number = ++censusOf(kind).made,
                                                .address = address,
                                                .made = site,
                                                .context = context,
                                                .predecessor = std::move(old)});
  if (kind == Queue || kind == Event)
    object->stream = std::make_shared<Stream>();
  if (kind == Program)
    ++livePrograms_;
  if (kind != Symbol)
    object->inBooks = alive_.insert(alive_.end(), object.get());
  if (kind != Symbol && context) {
    object->inContext = context->children.insert(context->children.end(), object.get());
    context->life.on(Change::ChildMade);
  }
  return objects_[address] = std::move(object);
}

void Books::create(Deed &deed) {
  const Ref &source = deed.object(deed.kind == Symbol ? Program : Queue);
  // Asking again for a device or a symbol gives the same one.
  if (Ref known = find(deed.made);
      known && known->kind == deed.kind && !known->isDestroyed() &&
      (deed.kind == Device || (deed.kind == Symbol && known->source == source))) {
    deed.results.push_back(std::move(known));
    return;
  }
  const Ref &object = deed.results.emplace_back(
      make(deed.kind, deed.made, deed.site, source ? source->context : deed.object(Context)));
  object->source = source;
  object->device = source ? source->device : deed.device;
  if (deed.kind == Symbol && source) {
    source->parts.push_back(deed.made);
  } else if (deed.kind == Queue) {
    object->stream->device = deed.device;
  } else if (deed.kind == Event && source) {
    object->stream = source->stream;
    object->ticket = deed.ticket;
  } else if (deed.kind == Memory) {
    object->size = deed.size;
    object->deviceOnly = deed.deviceOnly;
    cover(deed.made, deed.size, object);
  }
}

void Books::cover(Address start, std::size_t size, const Ref &owner) {
  const Address end = start + std::min(size, UINTPTR_MAX - start);
  auto first = ranges_.lower_bound(start);
  if (first != ranges_.begin() && std::prev(first)->second.end > start)
    --first;
  ranges_.erase(first, ranges_.lower_bound(end));
  ranges_[start] = {end, owner};
}

void Books::after(Deed &deed) {
  const Ref &queue = deed.object(Queue);
  const Ref &event = deed.object(Event);
  if (deed.act == Act::Wait || (deed.act == Act::Poll && deed.answer)) {
    if (event)
      finish(event->stream, event->ticket);
    else if (queue)
      finish(queue->stream, deed.ticket);
  }
  if (deed.deviceLost) {
    Address device = deed.device;
    for (const Deed::Named &named : deed.handles)
      device = device != 0 ? device : named.object->device;
    if (device != 0)
      finishAll(device);
  }
  if (!deed.ok)
    return;
  const Ref &symbol = deed.object(Symbol);
  if (deed.act == Act::Start && starts_++ == 0) {
    started_ = deed.site;
  } else if (deed.act == Act::Make && deed.made != 0) {
    create(deed);
  } else if (deed.act == Act::Enqueue && queue) {
    if (symbol && symbol->source)
      deed.used.push_back(symbol->source);
    enqueue(deed, queue->stream);
  } else if (deed.act == Act::Expose && symbol && symbol->source &&
             ownerOf(deed.made) != symbol->source.get()) {
    symbol->source->parts.push_back(deed.made);
    cover(deed.made, deed.size, symbol->source);
  }
}

void Books::enqueue(const Deed &deed, const std::shared_ptr<Stream> &stream) {
  const std::uint64_t ticket = ++stream->lastTicket;
  const auto hold = [&](const Ref &object) {
    const auto [place, added] = stream->places.try_emplace(object.get());
    if (added) {
      busy_.insert(stream);
      place->second = stream->inFlight.insert(stream->inFlight.end(), {ticket, object});
    }
    return std::pair(place->second, added);
  };
  for (const Deed::Named &named : deed.handles)
    if (named.kind == Event && named.object->stream != stream &&
        !named.object->stream->inFlight.empty())
      hold(named.object);
  for (const Ref &object : deed.used) {
    const auto [place, added] = hold(object);
    place->ticket = ticket;
    stream->inFlight.splice(stream->inFlight.end(), stream->inFlight, place);
    object->used = deed.site;
    object->holds += added ? 1 : 0;
    object->life.on(Change::WorkQueued);
  }
}

void Books::finish(const std::shared_ptr<Stream> &stream, std::uint64_t ticket) {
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

void Books::finishAll(Address device) {
  for (const auto &stream : std::vector(busy_.begin(), busy_.end()))
    if (device == 0 || stream->device == device)
      finish(stream, UINT64_MAX);
}

/// Queues that wait for each other's events would otherwise keep each other.
Books::~Books() { finishAll(0); }

} // namespace tenure::mock
