// How the generator draws a next step.
#include "sketch.h"

#include "tenure/models/devices.h"

#include <algorithm>
#include <numeric>

namespace tenure::properties {
namespace {

using model::Step;
using model::Verb;

/// What a program is apt to do next. Memory and events show their faults only at the end of such a
/// chain, which independent draws seldom complete.
constexpr auto sequels = std::to_array<std::pair<Verb, Verb>>({{Verb::Allocate, Verb::Allocate},
                                                               {Verb::Allocate, Verb::Fill},
                                                               {Verb::Fill, Verb::Copy},
                                                               {Verb::Copy, Verb::Fetch},
                                                               {Verb::Event, Verb::Await}});

/// One of the elements that `wanted` takes, each as likely as the next; null if there is none.
template <class T, class Wanted>
const T *anyOf(const std::vector<T> &all, Rng &rng, const Wanted &wanted) {
  auto skip = rng.below(static_cast<std::size_t>(std::ranges::count_if(all, wanted)));
  const auto found =
      std::ranges::find_if(all, [&](const T &each) { return wanted(each) && skip-- == 0; });
  return found == all.end() ? nullptr : &*found;
}

} // namespace

Sketch::Place Sketch::drawPlace(Rng &rng) const {
  if (place_.block == 0) {
    const bool opens =
        threads_ > 1 && (steps_ >= 3 || racesAtStart_) && rng.percent(blocks_ == 0 ? 40 : 20);
    return opens ? Place{blocks_ + 1, 1} : Place{};
  }
  if (stepsInThread_ < 4 && rng.percent(50))
    return place_;
  const bool another = place_.thread == 1 || (place_.thread < threads_ && rng.percent(60));
  return another ? Place{place_.block, static_cast<std::uint8_t>(place_.thread + 1)} : Place{};
}

Verb Sketch::drawVerb(Place place, Rng &rng) const {
  const auto has = [&](Kind kind) {
    return std::ranges::any_of(
        objects_, [&](const Object &each) { return each.kind == kind && usable(each, place); });
  };
  // Little can happen without these, so a case gets them early and gets them back soon.
  if (rng.percent(place.block == 0 ? 85 : 30)) {
    if (std::ranges::none_of(libraries_, &Library::loaded))
      return Verb::Load;
    if (!has(Kind::Queue))
      return has(Kind::Context) ? Verb::Queue : Verb::Context;
  }
  if (racesAtExit_ && place.block != 0 && steps_ > 6 && rng.percent(12))
    return Verb::Exit;
  for (const auto &[verb, sequel] : sequels)
    if (verb == latest_ && rng.percent(50))
      return sequel;
  unsigned draw = rng.below(std::reduce(weights_.begin(), weights_.end()));
  std::size_t verb = 0;
  for (; draw >= weights_[verb]; ++verb)
    draw -= weights_[verb];
  return static_cast<Verb>(verb);
}

bool Sketch::drawName(Step &step, Kind kind, Place place) const {
  const auto free = std::ranges::find_if(objects_, [&](const Object &each) {
    return each.kind == kind &&
           (!each.made ||
            (each.dropped && (place.block == 0 || each.droppedAt.block != place.block)));
  });
  if (free != objects_.end())
    step.made = free->name;
  return free != objects_.end();
}

/// Mostly picks an object of the same context and device as `beside`.
const Sketch::Object *Sketch::drawUse(Step &step, Kind kind, Place place, Rng &rng,
                                      const Object *beside) const {
  const bool anywhere = beside == nullptr || (features_.refusals && rng.percent(15));
  const Object *used = anyOf(objects_, rng, [&](const Object &each) {
    return each.kind == kind && usable(each, place) &&
           (anywhere || (each.context == beside->context && each.devices == beside->devices));
  });
  if (used != nullptr)
    step.uses.emplace_back(used->name);
  return used;
}

bool Sketch::drawSymbol(Step &step, Place place, Rng &rng) const {
  const bool global = step.verb == Verb::Write || step.verb == Verb::Read;
  const bool stray = features_.refusals && rng.percent(15);
  const Library *owner = anyOf(libraries_, rng, [&](const Library &each) {
    return !(global ? each.globals : each.kernels).empty() &&
           (stray || each.loaded || place.racesWith(each.changedAt));
  });
  if (owner == nullptr)
    return false;
  step.symbol = rng.pick(global ? owner->globals : owner->kernels);
  if (step.verb == Verb::Id || step.verb == Verb::Kernel || !callSites_ || rng.percent(50))
    return true;
  const Library &caller = stray && rng.percent(30) ? rng.pick(libraries_) : *owner;
  if (caller.everLoaded)
    step.library = caller.name;
  return true;
}

std::vector<std::uint8_t> Sketch::drawDevices(Rng &rng) const {
  if (!severalDevices_)
    return {features_.unbuildable && rng.percent(50) ? std::uint8_t{2} : std::uint8_t{0}};
  if (features_.refusals && rng.percent(5))
    return {0, 2};
  if (!features_.basic && rng.percent(40))
    return {0, 1};
  return {static_cast<std::uint8_t>(rng.below(model::devices.size()))};
}

void Sketch::drawDevice(Step &step, const Object &context, Rng &rng) const {
  if (features_.refusals && rng.percent(3))
    step.devices = {static_cast<std::uint8_t>(rng.below(model::devices.size()))};
  else if (context.devices.size() > 1)
    step.devices = {rng.pick(context.devices)};
}

/// Draws the steps that are about queues, events and the contents of memory.
bool Sketch::drawWork(Step &step, Place place, Rng &rng) const {
  const auto use = [&](Kind kind) { return drawUse(step, kind, place, rng) != nullptr; };
  switch (step.verb) {
  case Verb::Wait:
    return (rng.percent(50) && use(Kind::Event)) || use(Kind::Queue);
  case Verb::Call:
    return use(Kind::Queue);
  case Verb::Event:
    return drawName(step, Kind::Event, place) && use(Kind::Queue);
  case Verb::Poll:
    return use(Kind::Event);
  case Verb::Await:
    return use(Kind::Event) && use(Kind::Queue);
  case Verb::Free:
    step.flag = true;
    return use(Kind::Memory);
  case Verb::Fill:
    step.number = 1000 * (1 + rng.below(9));
    [[fallthrough]];
  case Verb::Fetch:
    return use(Kind::Memory) && use(Kind::Queue);
  case Verb::Copy:
    use(Kind::Memory);
    return use(Kind::Memory) && step.uses[0] != step.uses[1] && use(Kind::Queue);
  default:
    return true;
  }
}

std::optional<Step> Sketch::drawStep(Verb verb, Place place, Rng &rng) const {
  if (verb == Verb::Launch && repeated_ && rng.percent(70))
    return repeated_;
  Step step{.verb = verb};
  const auto name = [&](Kind kind) { return drawName(step, kind, place); };
  const auto symbol = [&] { return drawSymbol(step, place, rng); };
  const auto use = [&](Kind kind, const Object *beside = nullptr) {
    return drawUse(step, kind, place, rng, beside);
  };
  const auto inContext = [&] {
    const Object *context = use(Kind::Context);
    if (context != nullptr)
      drawDevice(step, *context, rng);
    return context != nullptr;
  };
  const Object *first = nullptr;
  bool drawn = true;
  switch (verb) {
  case Verb::Load:
  case Verb::Unload: {
    const Library *library = anyOf(libraries_, rng, [&](const Library &each) {
      return each.loaded == (verb == Verb::Unload);
    });
    drawn = library != nullptr;
    step.library = drawn ? library->name : "";
    break;
  }
  case Verb::Context:
    step.devices = drawDevices(rng);
    drawn = name(Kind::Context);
    break;
  case Verb::Queue:
    drawn = name(Kind::Queue) && inContext();
    break;
  case Verb::Launch:
  case Verb::Write:
  case Verb::Read:
    step.flag = verb == Verb::Launch && features_.asserts && rng.percent(30);
    step.number = verb == Verb::Write ? 1000 * (1 + rng.below(9)) : 0;
    drawn = symbol() && use(Kind::Queue) != nullptr;
    break;
  case Verb::Allocate:
    step.number = rng.below(model::memoryKinds.size());
    drawn = name(Kind::Memory) && inContext();
    break;
  case Verb::Drop:
    if (const Object *any =
            anyOf(objects_, rng, [&](const Object &each) { return usable(each, place); }))
      step.uses.emplace_back(any->name);
    drawn = !step.uses.empty();
    break;
  case Verb::Id:
    drawn = name(Kind::Id) && symbol();
    break;
  case Verb::Run:
    step.flag = features_.asserts && rng.percent(30);
    first = use(rng.percent(60) ? Kind::Kernel : Kind::Id);
    drawn =
        first != nullptr && use(Kind::Queue, first->kind == Kind::Id ? nullptr : first) != nullptr;
    break;
  case Verb::Bundle:
    drawn = name(Kind::ObjectBundle) && symbol() && inContext();
    break;
  case Verb::Compile:
    step.image = std::make_shared<const model::ImageSpec>(drawSource(features_, rng));
    drawn = name(Kind::ObjectBundle) && inContext();
    break;
  case Verb::Build:
  case Verb::Link:
    drawn = name(Kind::ExecutableBundle) && (first = use(Kind::ObjectBundle)) != nullptr;
    for (unsigned more = drawn && verb == Verb::Link ? rng.oneOf({1U, 2U}) : 0; more != 0; --more)
      use(Kind::ObjectBundle, first);
    break;
  case Verb::Kernel:
    drawn = name(Kind::Kernel) && (first = use(Kind::ExecutableBundle)) != nullptr;
    if (drawn && (rng.percent(70) || !symbol()))
      step.symbol = first->kernel;
    break;
  case Verb::Adopt:
    step.flag = rng.percent(50);
    drawn = name(Kind::Kernel) && inContext();
    break;
  default:
    drawn = drawWork(step, place, rng);
  }
  return drawn ? std::optional(std::move(step)) : std::nullopt;
}

scenario::Line Sketch::draw(Rng &rng) const {
  // A thread may find nothing left that it can do. Outside a block there is always something.
  for (Place place = drawPlace(rng);; place = {}) {
    for (int tries = 0; tries < 8; ++tries)
      if (std::optional<Step> step = drawStep(drawVerb(place, rng), place, rng))
        if (scenario::Line line{std::move(*step), {}, place.block, place.thread}; allows(line))
          return line;
  }
}

} // namespace tenure::properties
