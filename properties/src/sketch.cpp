// What the generator keeps track of as it goes.
#include "sketch.h"

#include <algorithm>

namespace tenure::properties {

using model::Verb;

Sketch::Sketch(const Features &features, std::span<const model::Step> declarations,
               unsigned threads, Rng &rng)
    : features_(features), threads_(threads), severalDevices_(features.targets || rng.percent(50)),
      callSites_(rng.percent(70)) {
  const auto offer = [&](unsigned percent, std::initializer_list<std::pair<Verb, unsigned>> verbs) {
    if (rng.percent(percent))
      for (const auto &[verb, weight] : verbs)
        weights_[static_cast<std::size_t>(verb)] = weight;
  };
  offer(100, {{Verb::Load, 14}, {Verb::Launch, 30}, {Verb::Context, 5}, {Verb::Queue, 8}});
  offer(90, {{Verb::Unload, 11}});
  offer(80, {{Verb::Wait, 10}});
  offer(75, {{Verb::Drop, 12}});
  offer(25, {{Verb::Id, 6}, {Verb::Run, 12}});
  offer(35, {{Verb::Bundle, 12}, {Verb::Build, 12}, {Verb::Kernel, 14}, {Verb::Run, 16}});
  offer(features.linking ? 35 : 10, {{Verb::Compile, 6},
                                     {Verb::Bundle, 8},
                                     {Verb::Link, 10},
                                     {Verb::Build, 6},
                                     {Verb::Kernel, 14},
                                     {Verb::Run, 16}});
  offer(15, {{Verb::Adopt, 6}, {Verb::Run, 12}});
  offer(features.globals ? 100 : 0, {{Verb::Write, 8}, {Verb::Read, 14}});
  offer(25, {{Verb::Allocate, 10},
             {Verb::Fill, 14},
             {Verb::Copy, 8},
             {Verb::Fetch, 10},
             {Verb::Free, 6}});
  offer(25, {{Verb::Call, 12}});
  offer(
      30,
      {{Verb::Event, 14}, {Verb::Await, 14}, {Verb::Poll, 6}, {Verb::Wait, 14}, {Verb::Queue, 20}});
  offer(15, {{Verb::Exit, 2}});
  offer(3, {{Verb::Fork, 2}}); // It costs as much as a whole case.
  offer(50, {{Verb::Recover, 2}});
  for (std::size_t verb = 0; features.basic && verb < weights_.size(); ++verb)
    weights_[verb] *= model::isBasic(static_cast<Verb>(verb)) ? 1U : 0U;

  repeats_ = !features.basic && rng.percent(30);
  racesAtStart_ = !features.basic && rng.percent(12);
  racesAtExit_ = !features.basic && rng.percent(12);

  using enum model::ObjectKind;
  constexpr auto pool = std::to_array<std::pair<std::string_view, Kind>>({{"C", Context},
                                                                          {"D", Context},
                                                                          {"Q", Queue},
                                                                          {"R", Queue},
                                                                          {"T", Queue},
                                                                          {"I", Id},
                                                                          {"J", Id},
                                                                          {"U", ObjectBundle},
                                                                          {"V", ObjectBundle},
                                                                          {"E", ExecutableBundle},
                                                                          {"W", ExecutableBundle},
                                                                          {"H", Kernel},
                                                                          {"N", Kernel},
                                                                          {"P", Memory},
                                                                          {"O", Memory},
                                                                          {"Ev", Event},
                                                                          {"Ew", Event}});
  objects_.reserve(pool.size());
  for (const auto &[name, kind] : pool)
    objects_.push_back({.name = name, .kind = kind});
  for (const model::Step &step : declarations) {
    if (step.verb == Verb::Library)
      libraries_.push_back({.name = step.library});
    if (step.verb != Verb::Library && step.verb != Verb::Image)
      continue;
    Library &last = libraries_.back();
    last.kernels.insert(last.kernels.end(), step.image->kernels.begin(), step.image->kernels.end());
    last.globals.insert(last.globals.end(), step.image->globals.begin(), step.image->globals.end());
  }
}

const Sketch::Object &Sketch::object(std::string_view name) const {
  return *std::ranges::find(objects_, name, &Object::name);
}

const Sketch::Library &Sketch::library(std::string_view name) const {
  return *std::ranges::find(libraries_, name, &Library::name);
}

bool Sketch::usable(const Object &object, Place place) {
  return object.made && !place.racesWith(object.madeAt) &&
         (!object.dropped || (place.racesWith(object.droppedAt) && !object.freed));
}

bool Sketch::mayChange(const Library &library, Place place) {
  const bool othersCall = place.racesWith(library.calledAt) ||
                          (library.severalCallers && library.calledAt.block == place.block);
  return !place.racesWith(library.changedAt) && (library.loaded || !othersCall);
}

bool Sketch::allowsUses(const model::Step &step, Place place) const {
  return std::ranges::all_of(step.uses, [&](const std::string &name) {
    const Object &used = object(name);
    return usable(used, place) && !(model::letsGo(step.verb) && used.dropped) &&
           !(step.verb == Verb::Free && place.racesWith(used.usedAt)) &&
           (used.kind != Kind::Memory || used.context == object(step.uses.back()).context);
  });
}

bool Sketch::allows(const scenario::Line &line) const {
  const model::Step &step = line.step;
  const Place place{line.block, line.thread};
  const bool follows = line.block == place_.block ? line.thread >= place_.thread
                                                  : line.block == 0 || line.block > blocks_;
  if (!follows || !allowsUses(step, place))
    return false;
  if (!step.made.empty()) {
    const Object &old = object(step.made);
    if (old.made && (!old.dropped || (line.block != 0 && old.droppedAt.block == line.block)))
      return false;
  }
  if (step.verb == Verb::Load || step.verb == Verb::Unload)
    return library(step.library).loaded == (step.verb == Verb::Unload) &&
           mayChange(library(step.library), place);
  if (step.verb == Verb::Fork)
    return line.block == 0;
  if (step.verb == Verb::Exit || step.verb == Verb::Adopt)
    return line.block == 0 || line.block != (step.verb == Verb::Exit ? adoptBlock_ : exitBlock_);
  return step.library.empty() || !place.racesWith(library(step.library).loadedAt);
}

void Sketch::applyToObjects(const model::Step &step, Place place) {
  for (const std::string &name : step.uses) {
    Object &used = *std::ranges::find(objects_, name, &Object::name);
    used.usedAt = used.usedAt.block == place.block ? used.usedAt : place;
    if (model::letsGo(step.verb)) {
      used.dropped = true;
      used.freed = step.verb == Verb::Free;
      used.droppedAt = place;
    }
  }
  if (step.made.empty())
    return;
  Object &made = *std::ranges::find(objects_, step.made, &Object::name);
  const Object *from = step.uses.empty() ? nullptr : &object(step.uses[0]);
  made = {.name = made.name,
          .kind = made.kind,
          .made = true,
          .madeAt = place,
          .context = from != nullptr ? from->context : steps_,
          .devices = step.devices,
          .kernel = step.image ? step.image->kernels.front() : step.symbol};
  if (from != nullptr && made.devices.empty())
    made.devices = {from->devices.front()};
  if (from != nullptr && made.kernel.empty())
    made.kernel = from->kernel;
}

void Sketch::apply(const scenario::Line &line) {
  const model::Step &step = line.step;
  const Place place{line.block, line.thread};
  stepsInThread_ =
      place.block == place_.block && place.thread == place_.thread ? stepsInThread_ + 1 : 1;
  place_ = place;
  blocks_ = std::max(blocks_, line.block);
  ++steps_;
  latest_ = step.verb;
  if (repeats_ && step.verb == Verb::Launch)
    repeated_ = step;
  exitBlock_ = step.verb == Verb::Exit ? line.block : exitBlock_;
  adoptBlock_ = step.verb == Verb::Adopt ? line.block : adoptBlock_;
  applyToObjects(step, place);
  if (step.library.empty())
    return;
  Library &named = *std::ranges::find(libraries_, step.library, &Library::name);
  if (step.verb == Verb::Load || step.verb == Verb::Unload) {
    named.loaded = step.verb == Verb::Load;
    named.everLoaded = true;
    named.changedAt = place;
    named.loadedAt = named.loaded ? place : named.loadedAt;
  } else {
    named.severalCallers =
        place.racesWith(named.calledAt) ||
        (named.severalCallers && place.block != 0 && named.calledAt.block == place.block);
    named.calledAt = place;
  }
}

} // namespace tenure::properties
