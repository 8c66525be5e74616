// What each step must do, at the moment that it takes effect.
#include "tenure/models/devices.h"
#include "world.h"

#include <algorithm>

namespace tenure::model {

World::World(const Script &script, std::span<const Observation> seen, std::uint32_t cacheLimit,
             Situations &reached)
    : script_(&script), seen_{seen}, reached_(&reached), cacheLimit_(cacheLimit),
      catalogue_(script) {}

void World::focus(Index step, const Round &round) {
  static_cast<Round &>(now_) = round;
  now_.step = step;
}

void World::apply(Index step, const Round &round) {
  focus(step, round);
  if (seen().outcome == Outcome::Skipped)
    return;
  if (round.pressed || seen().mayHaveEvicted())
    press(none);
  if (round.alone && seen().buildAttempts > 1)
    evictIdle();
  switch (action().step.verb) {
  case Verb::Load:
    return load();
  case Verb::Unload:
    return unload();
  case Verb::Context:
    return makeContext();
  case Verb::Queue:
  case Verb::Allocate:
    if (usable() && mustWork())
      makeObject();
    return;
  case Verb::Launch:
    return launchNamed(catalogue_.since(action().symbol));
  case Verb::Id:
    return makeId();
  case Verb::Run:
    if (script_->actions[action().uses[0]].made == ObjectKind::Id)
      return launchNamed(objects_.at(action().uses[0]).since);
    return launchHeld();
  case Verb::Bundle:
  case Verb::Compile:
    return makeBundle();
  case Verb::Build:
    return build();
  case Verb::Link:
    return link();
  case Verb::Kernel:
    return makeKernel();
  case Verb::Adopt:
    return adopt();
  case Verb::Write:
  case Verb::Read:
    return copyGlobal();
  case Verb::Fill:
  case Verb::Copy:
  case Verb::Fetch:
    return accessMemory();
  case Verb::Call:
    return call();
  case Verb::Event:
    return makeEvent();
  case Verb::Await:
    return await();
  case Verb::Fork: // The executor judges the child, and the parent must not notice.
    return reached_->mark(
        Situation::ForkWithWorkInFlight,
        std::ranges::any_of(objects_, [](const auto &each) { return !each.second.work.empty(); }));
  default:
    return;
  }
}

void World::load() {
  const auto isEmpty = [&](Index each) { return script_->images[each].empty; };
  reached_->mark(Situation::RegistrationRefused, seen().outcome != Outcome::Done);
  if (std::ranges::any_of(script_->libraries[action().library].images, isEmpty))
    mustFail(Rule::MissedError, "an image of the library has no code");
  else if (mustWork())
    catalogue_.load(action().library, now_.step, *reached_);
}

void World::unload() {
  if (seen().waits != 0)
    violate(Rule::NeedlessWait, "unloading {} waited for the device", action().step.library);
  for (const Instance gone : catalogue_.unload(action().library, *reached_)) {
    const auto first = [&] { return uses_.lower_bound({gone, {0, 0, {0, 0}}}); };
    for (auto use = first(); use != uses_.end() && use->first == gone; use = first()) {
      const auto entry = cache_.find(use->second);
      if (const Index program = entry->second.program; program != none) {
        reached_->mark(Situation::LinkedProgramLosesInput,
                       catalogue_.registered(entry->first.image));
        reached_->mark(Situation::UnloadWithWorkInFlight, programs_.at(program).work != 0);
      }
      removeEntry(entry);
    }
  }
}

World::Object &World::makeObject(Index program) {
  Object &object = objects_[now_.step];
  const ObjectKind kind = action().made;
  if (kind == ObjectKind::Queue || kind == ObjectKind::Event)
    ++objects_.at(queueOf(now_.step)).holders;
  if (kind != ObjectKind::Id && kind != ObjectKind::Event &&
      (kind != ObjectKind::Kernel || seen().kernelHoldsContext))
    ++objects_.at(action().context).holders;
  object.program = program;
  if (program != none)
    ++programs_.at(program).users;
  return object;
}

void World::makeContext() {
  const auto foreign = [&](std::uint8_t device) {
    return devices[device].platform != devices[action().device].platform;
  };
  if (std::ranges::any_of(action().step.devices, foreign))
    mustFail(Rule::MissedError, "the devices are of different platforms");
  else if (usable() && mustWork())
    makeObject();
}

void World::makeId() {
  const Index since = catalogue_.since(action().symbol);
  if (since == none)
    mustFail(Rule::StaleSymbol, "no loaded image has the name");
  else if (mustWork())
    makeObject().since = since;
}

void World::addWork(Work work) {
  if (work.program != none)
    ++programs_.at(work.program).work;
  std::vector<Work> &queued = objects_.at(action().uses.back()).work;
  queued.insert(std::ranges::upper_bound(queued, work.step, {}, &Work::step), work);
}

/// `since` tells which life of the name the step means.
void World::launchNamed(Index since) {
  const std::optional<Instance> found = mustFind(since != catalogue_.since(action().symbol));
  const Index program = found ? sharedProgram(catalogue_.closure(*found)) : none;
  if (!found || program == none)
    return;
  launch(program);
  if (seen().outcome != Outcome::Done || cacheLimit_ == 0 || !now_.alone)
    return;
  auto &warm = cache_.at({action().context, action().device, *found}).warm;
  if (warm.emplace(action().symbol, action().library).second)
    return;
  reached_->mark(Situation::WarmLaunch);
  if (seen().coldCalls != 0)
    violate(Rule::RedundantBuild, "a repeat launch made {} calls to check, look up or record",
            seen().coldCalls);
}

void World::launchHeld() {
  const Action &maker = script_->actions[action().uses[0]];
  const Index program = objects_.at(action().uses[0]).program;
  if (maker.context != action().context || maker.device != action().device) {
    mustFail(Rule::CrossContext, "the kernel was built for another context or device");
  } else if (usable()) {
    const Instance root = programs_.at(program).inputs.front();
    reached_->mark(Situation::KernelOutlivesLibrary,
                   script_->actions[root.since].step.verb == Verb::Load &&
                       !catalogue_.registered(root));
    launch(program);
  }
}

void World::launch(Index index) {
  Program &program = programs_.at(index);
  const auto first = [&](const auto &has) -> const Image & {
    return image(
        *std::ranges::find_if(program.inputs, [&](Instance in) { return has(image(in)); }));
  };
  const Index symbol = action().symbol;
  const Image &code = first([&](const Image &each) { return each.kernel(symbol) != nullptr; });
  const ProbeTraits traits = code.kernel(symbol)->traits;
  if (traits.miscounts)
    return mustFail(Rule::MissedError, "the call site contradicts the image");
  if (!mustWork())
    return;
  const bool failing = action().step.flag;
  Work work{.step = now_.step,
            .program = index,
            .expected = {code.tag, probe::tag(script_->symbols[symbol].name),
                         probe::value(traits.local ? probe::localMemory : 0,
                                      traits.eliminates ? 0 : probe::spare,
                                      probe::input(now_.step, failing))},
            .failsUnreported = failing && traits.asserts};
  for (const Index function : code.imports)
    work.expected.callees =
        probe::fold(work.expected.callees, first([&](const Image &each) {
                                             return std::ranges::count(each.exports, function) != 0;
                                           }).tag);
  checkResult(work, false);
  if (work.failsUnreported)
    objects_.at(action().uses.back()).queue.on(QueueLife::Event::AssertFails);
  ++program.kernelsStarted;
  addWork(work);
}

void World::copyGlobal() {
  const std::optional<Instance> found = mustFind();
  const Index program = found ? sharedProgram(catalogue_.closure(*found)) : none;
  if (program == none || !mustWork())
    return;
  copies_[now_.step] = program;
  addWork({.step = now_.step, .program = program});
}

void World::makeBundle() {
  if (action().step.verb == Verb::Bundle) {
    if (const std::optional<Instance> found = mustFind(); found && mustWork())
      makeObject().closure = catalogue_.closure(*found);
  } else if (script_->images[action().image].unbuildable) {
    mustFail(Rule::MissedError, "the source has an error in it");
  } else if (usable() && mustWork()) {
    makeObject().closure = {{{action().image, now_.step}}};
  }
}

void World::build() {
  if (!usable())
    return;
  const Closure &copied = objects_.at(action().uses[0]).closure;
  const Instance root = copied.inputs.front();
  Index program = none;
  if (const bool registered = catalogue_.registered(root);
      registered && catalogue_.closure(root).complete) {
    program = sharedProgram(catalogue_.closure(root));
  } else if (linkable(copied)) {
    reached_->mark(Situation::BundleBuiltAfterUnload,
                   !registered && script_->actions[action().uses[0]].step.verb == Verb::Bundle);
    program = privateProgram(copied.inputs, 1);
  } else {
    mustFail(Rule::StaleSymbol, "the bundle's image cannot be linked");
  }
  if (program != none && mustWork())
    makeObject(program);
}

void World::link() {
  if (!usable())
    return;
  std::vector<Instance> inputs;
  const auto take = [&](Instance input) {
    if (std::ranges::count(inputs, input) == 0)
      inputs.push_back(input);
  };
  for (const Index bundle : action().uses) {
    const Action &maker = script_->actions[bundle];
    take(objects_.at(bundle).closure.inputs.front());
    const Image &own = image(objects_.at(bundle).closure.inputs.front());
    if (maker.context != action().context || maker.device != action().device)
      return mustFail(Rule::CrossContext, "the bundles are of different contexts or devices");
    if (own.target != image(inputs.front()).target ||
        (maker.step.verb == Verb::Bundle && !own.isObjectFile()))
      return mustFail(Rule::MissedError, "the bundles are not object files for one target");
  }
  const std::size_t roots = inputs.size();
  for (const Index bundle : action().uses)
    std::ranges::for_each(objects_.at(bundle).closure.inputs, take);
  if (std::ranges::any_of(inputs, [&](Instance input) { return !image(input).globals.empty(); }))
    return mustFail(Rule::MissedError, "linking would copy a device global");
  if (const Index program = privateProgram(std::move(inputs), roots); program != none) {
    reached_->mark(Situation::MixedOriginLink, roots > 1);
    makeObject(program);
  }
}

void World::makeKernel() {
  const Index index = objects_.at(action().uses[0]).program;
  const Program &program = programs_.at(index);
  const auto has = [&](Instance root) { return image(root).kernel(action().symbol) != nullptr; };
  if (std::ranges::none_of(std::span(program.inputs).first(program.roots), has))
    mustFail(Rule::StaleSymbol, "the bundle has no such kernel");
  else if (usable() && mustWork())
    makeObject(index);
}

void World::adopt() {
  // The scenario builds this program itself, once, so any failure of that build ends the step.
  const bool notBuilt = seen().buildAttempts == 1 && seen().build != BuildEnd::Built;
  if (usable() && !notBuilt && mustWork())
    makeObject(newProgram({{action().image, now_.step}}, 1));
}

} // namespace tenure::model
