// What each step must do, at the moment that it takes effect.
#include "model_state.h"
#include "tenure/models/devices.h"

#include <algorithm>
#include <bit>

namespace tenure::model {

void ModelState::apply(Index step, const Batch &batch) {
  now_ = {batch, step};
  if (seen().outcome == Outcome::Skipped)
    return;
  if (batch.mayEvict || seen().mayHaveEvicted())
    allowEviction(none);
  if (batch.alone && seen().buildAttempts > 1)
    evictIdle();
  switch (action().step.verb) {
  case Verb::Load:
    return load();
  case Verb::Unload:
    return unload();
  case Verb::Context:
    return makeContext();
  case Verb::Queue:
    return makeQueue();
  case Verb::Allocate:
    return allocate();
  case Verb::Ordered:
  case Verb::Concurrent:
    if (usable() && mustWork()) {
      graphQueues_.insert(now_.step);
      ++contexts_.at(action().context).holders;
    }
    return;
  case Verb::Default:
    return makeDefaultContext();
  case Verb::Prepare:
    return prepare();
  case Verb::Inspect:
    return inspect();
  case Verb::List:
    return list();
  case Verb::Misuse:
    return misuse();
  case Verb::Launch:
  case Verb::Compute:
    return launchNamed(loaded_.since(action().symbol));
  case Verb::Id:
    return makeId();
  case Verb::Run:
    if (action(action().uses[0]).made == ObjectKind::Id)
      return launchNamed(ids_.at(action().uses[0]));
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
  case Verb::Fork: { // The executor checks the child, and the parent must not notice.
    const auto busy = [](const auto &each) { return !each.second.work.empty(); };
    return reached().mark(Situation::ForkWithWorkInFlight,
                          std::ranges::any_of(queues_, busy) ||
                              std::ranges::any_of(contexts_, busy));
  }
    // clang-format off
  // `endBatch` checks the first line's steps. The subject has no part in the others.
  case Verb::Wait: case Verb::Check: case Verb::Poll: case Verb::Drop: case Verb::Free: case Verb::Exit:
  case Verb::Cache: case Verb::Capacity: case Verb::Library: case Verb::Image: case Verb::Support:
  case Verb::ExpectRan: case Verb::ExpectError: case Verb::ExpectPrograms: case Verb::ExpectValue:
  case Verb::Recover:
  // `Commands` and `Buffers` check these.
  case Verb::Buffer: case Verb::Slice: case Verb::Store: case Verb::Peek: case Verb::Move: case Verb::Visit:
  case Verb::Access: case Verb::Hold:
  case Verb::Task: case Verb::Gate: case Verb::Transfer: case Verb::Open: case Verb::Join: case Verb::Status:
    return;
    // clang-format on
  }
}

void ModelState::load() {
  const auto isRefused = [&](Index each) {
    return script().images[each].empty || script().images[each].listedTwice;
  };
  reached().mark(Situation::RegistrationRefused, seen().outcome != Outcome::Done);
  if (std::ranges::any_of(script().libraries[action().library].images, isRefused))
    mustFail(Rule::MissedError, "an image of the library has no code, or lists a kernel twice");
  else if (mustWork())
    loaded_.load(action().library, now_.step, reached());
}

void ModelState::unload() {
  if (waited())
    violate(Rule::NeedlessWait, "unloading {} waited for the device", action().step.library);
  for (const LoadedImage gone : loaded_.unload(action().library, reached())) {
    const auto first = [&] { return uses_.lower_bound({gone, {0, 0, {0, 0}}}); };
    for (auto use = first(); use != uses_.end() && use->first == gone; use = first()) {
      const auto entry = cache_.find(use->second);
      if (const Index program = entry->second.program; program != none) {
        reached().mark(Situation::LinkedProgramLosesInput, loaded_.registered(entry->first.image));
        reached().mark(Situation::UnloadWithWorkInFlight, programs_.at(program).work != 0);
      }
      removeEntry(entry);
    }
  }
}

/// For a built bundle or a kernel.
void ModelState::makeProgramUser(Index program) {
  programOf_[now_.step] = program;
  ++programs_.at(program).users;
  if (action().made != ObjectKind::Kernel || claims().kernelsHoldContext)
    ++contexts_.at(action().context).holders;
}

void ModelState::makeContext() {
  const auto otherPlatform = [&](std::uint8_t device) {
    return devices[device].platform != devices[action().device].platform;
  };
  if (std::ranges::any_of(action().step.devices, otherPlatform))
    mustFail(Rule::MissedError, "the devices are of different platforms");
  else if (usable() && mustWork())
    makeInContext(contexts_);
}

void ModelState::makeDefaultContext() {
  const bool worked = usable() && mustWork();
  if (seen().identity == 0)
    return;
  const auto [entry, added] = contexts_.try_emplace(action().context);
  ContextState &context = entry->second;
  if (added)
    context = {.holders = 1, .identity = seen().identity};
  if (context.identity != seen().identity)
    violate(Rule::WrongAnswer, "{} is a second default context of its platform, beside {}",
            action().step.made, nameOf(action().context));
  reached().mark(Situation::DefaultContextShared, !added);
  context.holders += worked ? 1 : 0;
}

void ModelState::makeQueue() {
  if (usable() && mustWork())
    makeInContext(queues_).holders = 1;
}

void ModelState::makeId() {
  const Index since = loaded_.since(action().symbol);
  if (since == none)
    mustFail(Rule::StaleSymbol, "no loaded image has the name");
  else if (mustWork())
    ids_[now_.step] = since;
}

void ModelState::addWork(PendingWork work) {
  if (work.program != none)
    ++programs_.at(work.program).work;
  queues_.at(action().uses.back()).work.add(work);
}

/// `since` is the step since which the name had been defined when the caller looked it up.
void ModelState::launchNamed(Index since) {
  const std::optional<LoadedImage> found = mustFind(since != loaded_.since(action().symbol));
  const Index program = found ? sharedProgram(loaded_.closure(*found)) : none;
  if (!found || program == none)
    return;
  launch(program);
  if (seen().outcome != Outcome::Done || !claims().buildsOnce || claims().cacheLimit == 0 ||
      !now_.alone)
    return;
  auto &warm = cache_.at({action().context, action().device, *found}).warm;
  if (warm.emplace(action().symbol, action().library).second)
    return;
  reached().mark(Situation::WarmLaunch);
  if (claims().warmLaunches && needlessColdCalls() != 0)
    violate(Rule::RedundantBuild, "a repeat launch made {} calls to check, look up or record",
            seen().coldCalls);
}

void ModelState::prepare() {
  const std::optional<LoadedImage> found = mustFind();
  const Index program = found ? sharedProgram(loaded_.closure(*found)) : none;
  if (program != none && mustWork())
    makeProgramUser(program);
}

void ModelState::launchHeld() {
  const Action &maker = action(action().uses[0]);
  const Index program = programOf_.at(action().uses[0]);
  if (maker.context != action().context || maker.device != action().device) {
    mustFail(Rule::CrossContext, "the kernel was built for another context or device");
  } else if (usable()) {
    const LoadedImage root = programs_.at(program).inputs.front();
    reached().mark(Situation::KernelOutlivesLibrary,
                   action(root.since).step.verb == Verb::Load && !loaded_.registered(root));
    launch(program);
  }
}

void ModelState::launch(Index index) {
  ProgramState &program = programs_.at(index);
  const auto first = [&](const auto &has) -> const Image & {
    return image(
        *std::ranges::find_if(program.inputs, [&](LoadedImage in) { return has(image(in)); }));
  };
  const Index symbol = action().symbol;
  const Image &code = first([&](const Image &each) { return each.kernel(symbol) != nullptr; });
  const ProbeSignature traits = code.kernel(symbol)->traits;
  if (traits.miscounts)
    return mustFail(Rule::MissedError, "the call site contradicts the image");
  if (!mustWork())
    return;
  const bool failing = action().step.flag;
  PendingWork work{.step = now_.step,
                   .program = index,
                   .expected = {code.tag, probe::tag(script().symbols[symbol].name),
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
  if (action().step.verb == Verb::Compute) {
    setContents(action().uses[0], std::bit_cast<Words>(work.expected));
    orderAccesses();
  }
  if (work.failsUnreported)
    queues_.at(action().uses.back()).life.on(QueueLife::Event::AssertFails);
  ++program.kernelsStarted;
  addWork(work);
}

void ModelState::copyGlobal() {
  const std::optional<LoadedImage> found = mustFind();
  const Index program = found ? sharedProgram(loaded_.closure(*found)) : none;
  if (program != none && action().step.flag)
    return mustFail(Rule::MissedError, "its range ends past the global");
  if (program == none || !mustWork())
    return;
  copies_[now_.step] = program;
  addWork({.step = now_.step, .program = program});
}

void ModelState::makeBundle() {
  if (action().step.verb == Verb::Bundle) {
    if (const std::optional<LoadedImage> found = mustFind(); found && mustWork())
      makeInContext(unbuiltBundles_) = loaded_.closure(*found);
  } else if (script().images[action().image].unbuildable) {
    mustFail(Rule::MissedError, "the source has an error in it");
  } else if (usable() && mustWork()) {
    makeInContext(unbuiltBundles_) = {{{action().image, now_.step}}};
  }
}

void ModelState::build() {
  if (!usable())
    return;
  const ImportClosure &copied = unbuiltBundles_.at(action().uses[0]);
  const LoadedImage root = copied.inputs.front();
  Index program = none;
  if (const bool registered = loaded_.registered(root);
      registered && loaded_.closure(root).complete) {
    program = sharedProgram(loaded_.closure(root));
  } else if (linkable(copied)) {
    reached().mark(Situation::BundleBuiltAfterUnload,
                   !registered && action(action().uses[0]).step.verb == Verb::Bundle);
    program = privateProgram(copied.inputs, 1);
  } else {
    mustFail(Rule::StaleSymbol, "the bundle's image cannot be linked");
  }
  if (program != none && mustWork())
    makeProgramUser(program);
}

void ModelState::link() {
  if (!usable())
    return;
  std::vector<LoadedImage> inputs;
  const auto take = [&](LoadedImage input) {
    if (std::ranges::count(inputs, input) == 0)
      inputs.push_back(input);
  };
  for (const Index bundle : action().uses) {
    const Action &maker = action(bundle);
    take(unbuiltBundles_.at(bundle).inputs.front());
    const Image &own = image(unbuiltBundles_.at(bundle).inputs.front());
    if (maker.context != action().context || maker.device != action().device)
      return mustFail(Rule::CrossContext, "the bundles are of different contexts or devices");
    if (own.target != image(inputs.front()).target ||
        (maker.step.verb == Verb::Bundle && !own.isObjectFile()))
      return mustFail(Rule::MissedError, "the bundles are not object files for one target");
  }
  const std::size_t roots = inputs.size();
  for (const Index bundle : action().uses)
    std::ranges::for_each(unbuiltBundles_.at(bundle).inputs, take);
  if (std::ranges::any_of(inputs, [&](LoadedImage input) { return !image(input).globals.empty(); }))
    return mustFail(Rule::MissedError, "linking would copy a device global");
  if (const Index program = privateProgram(std::move(inputs), roots); program != none) {
    reached().mark(Situation::MixedOriginLink, roots > 1);
    makeProgramUser(program);
  }
}

void ModelState::makeKernel() {
  const Index index = programOf_.at(action().uses[0]);
  const ProgramState &program = programs_.at(index);
  const auto has = [&](LoadedImage root) { return image(root).kernel(action().symbol) != nullptr; };
  if (std::ranges::none_of(std::span(program.inputs).first(program.roots), has))
    mustFail(Rule::StaleSymbol, "the bundle has no such kernel");
  else if (usable() && mustWork())
    makeProgramUser(index);
}

void ModelState::adopt() {
  // The scenario builds this program itself, once, so any failure of that build ends the step.
  const bool notBuilt = seen().buildAttempts == 1 && seen().build != BuildResult::Built;
  if (usable() && !notBuilt && mustWork())
    makeProgramUser(newProgram({{action().image, now_.step}}, 1));
}

} // namespace tenure::model
