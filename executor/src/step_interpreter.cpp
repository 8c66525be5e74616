#include "step_interpreter.h"

#include "sides.h"

#include <algorithm>

namespace tenure::executor {
namespace {

using model::Action;
using model::Outcome;
using model::Verb;

/// A pointer to something that outlives the subject.
template <class T> std::shared_ptr<T> unowned(T &object) {
  return {std::shared_ptr<void>(), &object};
}

} // namespace

StepInterpreter::Held::~Held() {
  inSubject([&] { subject.drop(object); });
}

StepInterpreter::StepInterpreter(Parts parts, CachePolicy cache)
    : parts_(parts), objects_(parts.script.actions.size()), loaded_(parts.script.libraries.size()) {
  const auto start = [&offload = parts.offload] {
    check(offload.init(), "start the offload layer");
    return unowned(offload);
  };
  const Runtime::Options options{start, unowned<Toolchain>(parts.interceptor), cache,
                                 [this](const std::exception &error) { report(error); }};
  ExecutorState &state = parts.state;
  if (state.external)
    subject_ =
        state.external->start(options, [&state](const auto &broken) { state.found(broken); });
  else
    subject_.reset(state.makeSubject(options));
  const CommandSteps::Parts ofGraph{state,         parts.script,      parts.seen,
                                    parts.choices, parts.interceptor, [this] { return now(); }};
  buffers_.emplace(ofGraph, *subject_, commands_.emplace(ofGraph, *subject_));
  const auto make =
      parts.state.setup.realLibraries || parts.state.setup.gpu ? Libraries::real : Libraries::light;
  libraries_ =
      make({parts.script, parts.state.builder, parts.state.pages, parts.choices, *subject_});
}

StepInterpreter::~StepInterpreter() { dropEverything(); }

void StepInterpreter::dropEverything() {
  commands_->dropEverything();
  for (Object &object : objects_)
    drop(object);
  for (Loaded &library : loaded_)
    for (auto &[kernel, site] : library.callSites)
      drop(site);
  inSubject([&] { subject_.reset(); });
}

void StepInterpreter::drop(Object &object) {
  if (object)
    inSubject([&] { subject_->drop(object); });
}

void StepInterpreter::report(const std::exception &error) {
  const On side(Side::Harness);
  parts_.interceptor.checkNoLockHeld("the handler of errors");
  const Index step = parts_.choices.step();
  if (parts_.script.actions[step].step.verb == Verb::Load)
    parts_.seen[step].error = error.what();
  else
    ++reports_;
  if (dynamic_cast<const std::bad_alloc *>(&error) != nullptr && parts_.seen[step].heapFailed())
    parts_.seen[step].cause = model::Cause::Fault;
}

std::uint64_t StepInterpreter::now() {
  // The model goes by this clock, so the order of its readings matters, and no load may miss a
  // store from before an earlier one.
  Scheduler &scheduler = parts_.state.scheduler;
  scheduler.touch(&scheduler.order());
  scheduler.order().sequence(scheduler.current());
  return ++clock_;
}

void StepInterpreter::copyHandlesForBlock(Index begin, Index end) {
  for (Index step = begin; step < end; ++step) {
    const Action &action = parts_.script.actions[step];
    for (std::size_t i = 0; i < action.uses.size(); ++i)
      if (action.uses[i] < begin && !action.step.is(model::StepInfo::Releases))
        copies_[{step, i}] = objects_[action.uses[i]];
  }
}

const Subject::Object &StepInterpreter::used(Index step, std::size_t position) const {
  const auto copy = copies_.find({step, position});
  return copy != copies_.end() ? copy->second
                               : objects_[parts_.script.actions[step].uses[position]];
}

bool StepInterpreter::canRun(Index step) const {
  const Action &action = parts_.script.actions[step];
  const Verb verb = action.step.verb;
  for (std::size_t i = 0; i < action.uses.size(); ++i)
    if (!used(step, i))
      return false;
  if (action.library == model::none || verb == Verb::Load)
    return action.step.acts();
  return verb == Verb::Unload ? loaded_[action.library].open
                              : loaded_[action.library].id.has_value();
}

model::Cause StepInterpreter::causeOf(Index step, const Error &error) const {
  if (parts_.interceptor.gaveFailure(step, error.code()))
    return model::Cause::Fault;
  if (error.code() == Errc::DeviceLost)
    return model::Cause::DeviceLost;
  return error.code() == Errc::Uninitialized ? model::Cause::ShutDown : model::Cause::Other;
}

model::DeviceSet StepInterpreter::lostDevices() const {
  model::DeviceSet lost;
  if (!parts_.faults.hasLostDevice())
    return lost;
  const std::span<const DeviceHandle> devices = parts_.interceptor.listedDevices();
  for (std::size_t device = 0; device < devices.size(); ++device)
    lost.set(device, parts_.faults.isLost(devices[device]));
  return lost;
}

template <class Body> Outcome StepInterpreter::attempt(Index step, const Body &body) {
  model::Observation &seen = parts_.seen[step];
  std::string &message = seen.error;
  try {
    body();
    return Outcome::Done;
  } catch (const Error &error) {
    if (error.code() == Errc::ToolNotFound)
      parts_.state.giveUp(error.what());
    if (seen.cause != model::Cause::Fault)
      seen.cause = causeOf(step, error);
    message = message.empty() ? error.what() : message;
    if (error.code() == Errc::AssertFailed)
      return Outcome::AssertFailed;
    return error.code() == Errc::NotFound ? Outcome::NotFound : Outcome::Refused;
  } catch (const std::bad_alloc &) {
    message = "out of memory";
    seen.cause = seen.heapFailed() ? model::Cause::Fault : model::Cause::Other;
    return Outcome::Refused;
  } catch (const NullAllocation &) {
    message = "the allocation gave null";
    seen.cause = model::Cause::Fault;
    return Outcome::Refused;
  } catch (const std::exception &error) {
    parts_.state.fatal({model::Rule::Crash, std::string("the step threw: ") + error.what(), {}});
  }
}

void StepInterpreter::perform(Index step) {
  const Action &action = parts_.script.actions[step];
  model::Observation &seen = parts_.seen[step];
  parts_.choices.enter(step);
  parts_.state.scheduler.madeProgress();
  // So an endless loop is found at once, and at the same place in each run. The limit is thousands
  // of times what a step needs. What another project's runtime needs is not known.
  if (!parts_.state.external)
    scheduler::hooks.accessesLeft =
        2'000'000 + (2000 * (parts_.script.actions.size() + parts_.script.symbols.size() +
                             parts_.script.images.size()));
  seen.began = now();
  if (canRun(step)) {
    seen.outcome = attempt(step, [&] { act(step); });
    if (seen.outcome == Outcome::Done && action.step.is(model::StepInfo::EndsWithWait))
      seen.waitOutcome = attempt(step, [&] { wait(step); });
  }
  for (std::size_t i = 0; i < action.uses.size(); ++i)
    if (auto copy = copies_.extract({step, i}))
      drop(copy.mapped());
  seen.frees = parts_.interceptor.frees(action.context);
  seen.lostDevices = lostDevices();
  if (seen.ended == 0)
    seen.ended = now();
  if (seen.outcome == Outcome::Done || seen.enqueues != 0)
    noteWork(step);
}

void StepInterpreter::act(Index step) {
  const Action &action = parts_.script.actions[step];
  Subject &subject = *subject_;
  const Object *first = action.uses.empty() ? nullptr : &used(step, 0);
  const auto keep = [&](Object made) { objects_[step] = std::move(made); };
  const auto make = [&](const auto &call) { keep(inSubject(call)); };
  // clang-format off
  switch (action.step.verb) {
  case Verb::Load:
    return load(step);
  case Verb::Unload:
    return unload(step);
  case Verb::Context:
    return keep(makeContext(step));
  case Verb::Default:
    return keep(defaultContext(step));
  case Verb::Queue:
    return make([&] { return subject.queue(*first, action.device); });
  case Verb::Launch: case Verb::Run: case Verb::Compute:
    return launch(step);
  case Verb::Prepare: {
    const Held site{subject, callSite(step)};
    return make([&] { return subject.prepare(*first, site.object); });
  }
  case Verb::Inspect:
    return inspect(step);
  case Verb::List:
    return list(step);
  case Verb::Misuse:
    return misuse(step);
  case Verb::Id:
    return keep(callSite(step));
  case Verb::Bundle: {
    const Held site{subject, callSite(step)};
    return make([&] { return subject.bundle(*first, site.object, action.device); });
  }
  case Verb::Compile: {
    const Source source =
        parts_.state.builder.source(parts_.script, parts_.script.images[action.image]);
    return make([&] { return subject.compile(*first, source, action.device); });
  }
  case Verb::Build:
    return make([&] { return subject.build(*first); });
  case Verb::Link:
    return keep(link(step));
  case Verb::Kernel:
    return make([&] { return subject.kernel(*first, parts_.audit.linkName(action.symbol)); });
  case Verb::Adopt:
    return keep(adopt(step));
  case Verb::Allocate:
    return keep(allocate(step));
  case Verb::Event:
    return make([&] { return subject.event(*first); });
  case Verb::Write: case Verb::Read:
    return copyGlobal(step);
  case Verb::Drop:
    return drop(objects_[action.uses[0]]);
  case Verb::Free:
    return free(step);
  case Verb::Fill:
    return fill(step);
  case Verb::Copy: case Verb::Fetch:
    return copyMemory(step);
  case Verb::Call:
    return call(step);
  case Verb::Poll: case Verb::Await:
    return useEvent(step);
  case Verb::Ordered: case Verb::Concurrent: case Verb::Task: case Verb::Gate: case Verb::Transfer:
  case Verb::Open: case Verb::Join: case Verb::Status:
    return keep(commands_->act(step, allUsed(step)));
  case Verb::Buffer: case Verb::Slice: case Verb::Store: case Verb::Peek: case Verb::Move:
  case Verb::Visit: case Verb::Access: case Verb::Hold:
    return keep(buffers_->act(step, allUsed(step)));
  case Verb::Exit:
    return first != nullptr ? void(commands_->act(step, allUsed(step)))
                            : inSubject([&] { subject_->shutDown(); });
  case Verb::Fork:
    return fork(step);
  case Verb::Recover:
    parts_.state.scheduler.touch(nullptr);
    return parts_.faults.recover();
  case Verb::Check: case Verb::Wait: // `perform` does the wait that a step ends with.
  case Verb::Cache: case Verb::Capacity: case Verb::Library: case Verb::Image: case Verb::Support:
  case Verb::ExpectRan: case Verb::ExpectError: case Verb::ExpectPrograms: case Verb::ExpectValue:
    return;
  }
  // clang-format on
}

Subject::Object StepInterpreter::makeContext(Index step) {
  const std::vector<std::uint8_t> &named = parts_.script.actions[step].step.devices;
  const std::vector<std::size_t> devices(named.begin(), named.end());
  Object made = inSubject([&] { return subject_->context(devices); });
  parts_.audit.made(subject_->idOf(made), step);
  return made;
}

Subject::Object StepInterpreter::defaultContext(Index step) {
  const Action &action = parts_.script.actions[step];
  ContextId id{};
  // The runtime keeps the context, even if no handle to it can be made.
  const auto note = [&] {
    parts_.seen[step].identity = static_cast<std::uint64_t>(id);
    parts_.audit.made(id, action.context);
  };
  try {
    Object made = inSubject([&] { return subject_->defaultContext(action.device, id); });
    note();
    return made;
  } catch (...) {
    note();
    throw;
  }
}

std::vector<const Subject::Object *> StepInterpreter::allUsed(Index step) const {
  std::vector<const Object *> uses(parts_.script.actions[step].uses.size());
  for (std::size_t i = 0; i < uses.size(); ++i)
    uses[i] = &used(step, i);
  return uses;
}

} // namespace tenure::executor
