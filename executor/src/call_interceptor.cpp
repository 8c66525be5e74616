#include "call_interceptor.h"

#include "sides.h"
#include "tenure/mock/faults.h"
#include "tenure/mock/light_image.h"
#include "tenure/mock/mock.h"
#include "tenure/models/devices.h"
#include "tenure/validation/scheduled.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::executor {
namespace {

/// All offload calls count as touching one object, so the explorer tries them in every order.
const char theDriver = 0;

model::BuildResult endOf(Status status) {
  switch (status.code) {
  case Errc::Success:
    return model::BuildResult::Built;
  case Errc::InvalidBinary:
  case Errc::CompileFailure:
  case Errc::AssembleFailure:
  case Errc::LinkFailure:
    return model::BuildResult::Rejected;
  case Errc::Unknown:
    return model::BuildResult::Unexplained;
  default:
    return model::BuildResult::OutOfResources;
  }
}

/// The calls in which the mock really uses the dynamic loader, for x86-64 images.
bool loadsCode(Op op) {
  return op == Op::CreateProgram || op == Op::DestroyProgram || op == Op::GetSymbol ||
         op == Op::ShutDown;
}

} // namespace

CallInterceptor::CallInterceptor(mock::Ledger &ledger, mock::Mock &devices, ExecutorState &state,
                                 const model::Script &script, ScenarioChooser &choices,
                                 std::span<model::Observation> seen)
    : Layer(static_cast<Offload &>(ledger)), ledger_(ledger), mock_(devices), state_(state),
      script_(script), choices_(choices), seen_(seen) {
  state.log.detailed = state.setup.detailed;
}

void CallInterceptor::checkNoLockHeld(std::string_view what) const {
  if (state_.scheduler.holdsOwnLock() && state_.claims(TENURE_NO_LOCK_ACROSS_CALLS))
    state_.found({model::Rule::LockHeld,
                  fmt::format("a lock of the runtime's is held across {}", what),
                  {}});
}

bool CallInterceptor::takesLoaderLock(Op op) {
  const Setup &setup = state_.setup;
  if (!state_.claims(TENURE_NO_LOCK_ACROSS_CALLS))
    return false;
  // A real driver may want it in any call, and must not wait for a thread that has been stopped.
  if (setup.gpu && !setup.freeThreads && LoaderLock::heldByAnother(state_.scheduler))
    return choices_.saw(Topic::Loader, op, 1);
  return choices_.yes(Topic::Loader, op) || (setup.realLibraries && loadsCode(op));
}

Status CallInterceptor::around(mock::Call &call, const Next &next) {
  const On side(Side::Harness);
  Scheduler &scheduler = state_.scheduler;
  if (forkedAt_)
    state_.fatal(
        {model::Rule::AfterFork, fmt::format("the child calls {}", name(call.op)), forkedAt_});
  checkNoLockHeld(name(call.op));
  scheduler.point(validation::pointOf(call.op), &theDriver);
  std::optional<LoaderLock> loader;
  if (state_.inBlock() && takesLoaderLock(call.op)) {
    loader.emplace(scheduler);
    scheduler.touch(&theDriver);
  }
  // First, because a call that breaks a rule may be the last thing that the process does.
  RunLogEntry *entry =
      state_.log.record({choices_.step(), true, false, call.op, Errc::Success, call.context,
                         call.device, call.queue, call.object, nullptr});
  const Status status = next();
  if (entry != nullptr) {
    entry->returned = true;
    entry->result = status.code;
    entry->made = call.made;
  }
  observe(call, status);
  return status;
}

void CallInterceptor::observeFailure(const mock::Call &call, Status status) {
  const bool injected = mock::Faults::injected(status);
  if (injected || mock::Mock::foundNoRoom(status))
    failures_.emplace(choices_.step(), status.code);
  if (!injected)
    return;
  // A device that is really lost does not go on to copy into a buffer's host memory.
  if (status.code == Errc::DeviceLost && !storage_.empty())
    mock_.finishWork();
  model::Observation &seen = seen_[choices_.step()];
  if (choices_.onSubjectThread()) {
    ++seen.workerFaults;
    ++seen.workerCallFaults;
    return;
  }
  const validation::Effect effect = infoOf(call.op).effect;
  ++seen.faults;
  ++seen.callFaults;
  seen.buildFaults += call.op == Op::CreateProgram ? 1 : 0;
  seen.waitFaults += effect == validation::Effect::Wait ? 1 : 0;
  seen.pollFaults += effect == validation::Effect::Poll ? 1 : 0;
}

void CallInterceptor::observeRelease(const mock::Call &call) {
  const Index step = choices_.step();
  // That is the scenario's decision, and a program may free after a wait that failed.
  if (call.op == Op::Free && script_.actions[step].step.verb == model::Verb::Free) {
    freedIn_.insert(step);
    return;
  }
  const std::uint64_t *count = ledger_.freedOnFailedWait(destroyedBy(call));
  if (count == nullptr)
    return;
  for (const auto &[context, frees] : frees_)
    if (std::ranges::any_of(frees.counts, [&](const auto &each) { return each.get() == count; }))
      seen_[step].releasedOnFailedWait.push_back(context);
}

/// A free that fails is not tried again.
void CallInterceptor::observeStorage(const mock::Call &call, Status status) {
  if (call.op == Op::Allocate && status.ok() &&
      script_.actions[choices_.step()].step.is(model::StepInfo::UsesBuffer))
    ++seen_[storage_[call.made] = choices_.step()].buffer.allocations;
  else if (const auto freed = storage_.extract(call.op == Op::Free ? destroyedBy(call) : nullptr))
    --seen_[freed.mapped()].buffer.allocations;
}

void CallInterceptor::observe(const mock::Call &call, Status status) {
  const Index step = choices_.step();
  model::Observation ofNoStep;
  model::Observation &seen = choices_.onSubjectThread() ? ofNoStep : seen_[step];
  const validation::Effect effect = infoOf(call.op).effect;
  if (!status.ok())
    observeFailure(call, status);
  else if (effect == validation::Effect::Enqueue)
    ++seen.enqueues;
  observeStorage(call, status);
  if (effect == validation::Effect::Poll) {
    ++seen.polls;
    seen.sawQueueEmpty = seen.sawQueueEmpty || (call.op == Op::QueryQueue && call.answer);
    seen.busyPolls += call.answer ? 0 : 1;
  }
  if (call.op == Op::CreateProgram) {
    ++seen.buildAttempts;
    seen.build = endOf(status);
    seen.deviceFull = seen.deviceFull || mock::Mock::foundNoRoom(status);
  } else if (call.op == Op::IsValidBinary || call.op == Op::GetSymbol ||
             call.op == Op::CreateEvent) {
    ++seen.coldCalls;
  } else if (call.op == Op::SyncQueue || call.op == Op::SyncEvent) {
    ++seen.waits;
  } else if (call.op == Op::CreateContext && status.ok()) {
    const model::Action &action = script_.actions[step];
    frees_[action.step.verb == model::Verb::Default ? action.context : step].counts.push_back(
        ledger_.frees({call.made}));
    ++liveContexts_;
  } else if (call.op == Op::DestroyContext) {
    --liveContexts_;
  } else if (call.op == Op::DestroyProgram || call.op == Op::Free) {
    observeRelease(call);
  } else if (call.op == Op::Devices && status.ok()) {
    devices_.resize(call.listed.size());
    std::ranges::transform(call.listed, devices_.begin(), &DeviceInfo::handle);
  }
  if (state_.setup.detailed)
    logCall(step, call, status);
}

/// Only a light image names its library.
std::string CallInterceptor::ownerOf(std::string_view image) {
  const std::string_view body = mock::posedBody(image).value_or("");
  if (!body.starts_with('U'))
    return "";
  if (imagesByTag_.empty())
    for (const model::Image &each : script_.images)
      imagesByTag_.emplace(each.tag, &each);
  const auto found = imagesByTag_.find(mock::readUnits(body).front().tag);
  return found == imagesByTag_.end() ? "" : " from " + found->second->owner;
}

void CallInterceptor::logCall(Index step, const mock::Call &call, Status status) {
  const model::Action &action = script_.actions[step];
  if (!status.ok()) {
    state_.log.note(step, fmt::format("{} failed ({})", name(call.op), name(status.code)));
  } else if (call.op == Op::CreateProgram) {
    // Another runtime may build in a step that has no context, such as a load.
    const std::string place =
        action.context == model::none
            ? ""
            : fmt::format(" for {} on {}", script_.actions[action.context].step.made,
                          model::devices[action.device].name);
    state_.log.note(
        step, fmt::format("built {}{}{}", ledger_.labelOf(call.made), ownerOf(call.text), place));
  } else if (call.op == Op::DestroyProgram || call.op == Op::DestroyContext) {
    state_.log.note(step, "destroyed " + ledger_.labelOf(destroyedBy(call)));
  }
}

std::uint64_t CallInterceptor::frees(Index context) const {
  const auto found = frees_.find(context);
  if (found == frees_.end())
    return 0;
  std::uint64_t all = 0;
  for (const auto &count : found->second.counts)
    all += *count;
  return all - found->second.notTheSubjects;
}

template <class Tool> auto CallInterceptor::useTool(const Tool &tool) {
  const On side(Side::Harness);
  checkNoLockHeld("a compiler or linker");
  state_.scheduler.point({scheduler::PointKind::Tool}, &theDriver);
  return tool();
}

DeviceObject CallInterceptor::compile(const Source &source, const Target &target) {
  return useTool([&] { return state_.builder.compile(source, target); });
}

std::string CallInterceptor::link(std::span<const std::string> objects, const Target &target) {
  return useTool([&] { return state_.builder.link(objects, target); });
}

} // namespace tenure::executor
