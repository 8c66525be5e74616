#include "gate.h"

#include "sides.h"
#include "tenure/mock/faults.h"
#include "tenure/mock/mock.h"
#include "tenure/validation/scheduled.h"

#include <fmt/core.h>

namespace tenure::executor {
namespace {

/// All offload calls count as touching one object, so the explorer tries them in every order.
const char theDriver = 0;

model::BuildEnd endOf(Status status) {
  switch (status.code) {
  case Errc::Success:
    return model::BuildEnd::Built;
  case Errc::InvalidBinary:
  case Errc::CompileFailure:
  case Errc::AssembleFailure:
  case Errc::LinkFailure:
    return model::BuildEnd::Rejected;
  case Errc::Unknown:
    return model::BuildEnd::Unexplained;
  default:
    return model::BuildEnd::OutOfResources;
  }
}

/// The calls in which the mock really uses the dynamic loader, for x86-64 images.
bool loadsCode(Op op) {
  return op == Op::CreateProgram || op == Op::DestroyProgram || op == Op::GetSymbol ||
         op == Op::ShutDown;
}

} // namespace

Gate::Gate(mock::Ledger &ledger, ExecutorState &state, const model::Script &script,
           ScenarioChooser &choices, std::span<model::Observation> seen)
    : Layer(static_cast<Offload &>(ledger)), ledger_(ledger), state_(state), choices_(choices),
      seen_(seen) {
  state.log.narrated = state.setup.narrate;
  if (state.setup.narrate)
    narrator_.emplace(script, ledger, state.log);
}

void Gate::checkNoLockHeld(std::string_view what) const {
  if (state_.scheduler.holdsOwnLock() && state_.claims(TENURE_NO_LOCK_ACROSS_CALLS))
    state_.found({model::Rule::LockHeld,
                  fmt::format("a lock of the runtime's is held across {}", what),
                  {}});
}

bool Gate::takesLoaderLock(Op op) {
  const Setup &setup = state_.setup;
  if (!state_.claims(TENURE_NO_LOCK_ACROSS_CALLS))
    return false;
  // A real driver may want it in any call, and must not wait for a thread that has been stopped.
  if (setup.gpu && !setup.freeThreads && LoaderLock::heldByAnother(state_.scheduler))
    return choices_.saw(Topic::Loader, op, true);
  return choices_.yes(Topic::Loader, op) || (setup.realLibraries && loadsCode(op));
}

Status Gate::around(mock::Call &call, const Next &next) {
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
  Moment *moment = state_.log.record({choices_.step(), true, false, call.op, Errc::Success,
                                      call.context, call.device, call.queue, call.object, nullptr});
  const Status status = next();
  if (moment != nullptr) {
    moment->returned = true;
    moment->result = status.code;
    moment->made = call.made;
  }
  observe(call, status);
  return status;
}

void Gate::observe(const mock::Call &call, Status status) {
  const Index step = choices_.step();
  model::Observation &seen = seen_[step];
  const std::uint32_t injected = mock::Faults::injected(status) ? 1 : 0;
  seen.faults += injected;
  if (call.op == Op::CreateProgram) {
    seen.buildFaults += injected;
    ++seen.buildAttempts;
    seen.build = endOf(status);
    seen.deviceFull = seen.deviceFull || mock::Mock::foundNoRoom(status);
  } else if (call.op == Op::IsValidBinary || call.op == Op::GetSymbol ||
             call.op == Op::CreateEvent) {
    ++seen.coldCalls;
  } else if (call.op == Op::SyncQueue || call.op == Op::SyncEvent) {
    ++seen.waits;
  } else if (call.op == Op::CreateContext && status.ok()) {
    frees_[step].all = ledger_.frees({call.made});
    ++liveContexts_;
  } else if (call.op == Op::DestroyContext) {
    --liveContexts_;
  }
  if (narrator_)
    narrator_->tell(step, call, status);
}

std::uint64_t Gate::frees(Index context) const {
  const auto found = frees_.find(context);
  return found == frees_.end() ? 0 : *found->second.all - found->second.notTheSubjects;
}

template <class Tool> auto Gate::useTool(const Tool &tool) {
  const On side(Side::Harness);
  checkNoLockHeld("a compiler or linker");
  state_.scheduler.point({scheduler::Operation::Tool}, &theDriver);
  return tool();
}

DeviceObject Gate::compile(const Source &source, const Target &target) {
  return useTool([&] { return state_.builder.compile(source, target); });
}

std::string Gate::link(std::span<const std::string> objects, const Target &target) {
  return useTool([&] { return state_.builder.link(objects, target); });
}

} // namespace tenure::executor
