// The guarantees about which offload calls are made, and what follows when they fail.
#include "statements.h"

#include <rapidcheck.h>

#include <algorithm>

namespace tenure::properties::statement {
namespace {

/// The handle that a destroy call is given.
void *destroyed(const executor::RunLogEntry &call) {
  if (call.op == executor::Op::DestroyContext)
    return call.context;
  return call.op == executor::Op::DestroyQueue ? call.queue : call.object;
}

} // namespace

std::size_t everyHandleHasOneOwner(const Case & /*generated*/, const History &run) {
  std::set<void *> alive;
  std::size_t failures = 0;
  for (const executor::RunLogEntry &call : run.calls) {
    const validation::Effect effect = validation::infoOf(call.op).effect;
    // A symbol belongs to its program.
    if (effect == validation::Effect::Create && call.op != executor::Op::GetSymbol &&
        call.result == Errc::Success)
      RC_ASSERT(alive.insert(call.made).second);
    if (effect == validation::Effect::Destroy)
      RC_ASSERT(alive.erase(destroyed(call)) == 1U);
    failures += call.result != Errc::Success ? 1U : 0U;
  }
  RC_ASSERT(alive.empty());
  return failures;
}

std::size_t unloadingNeitherWaitsNorPullsCode(const Case & /*generated*/, const History &run) {
  RC_ASSERT(!run.broke(model::Rule::DestroyInFlight) && !run.broke(model::Rule::ReadAfterUnload));
  std::size_t busy = 0;
  run.forEachChange([&](const Moment &before, const Moment &now) {
    const model::Action &action = run.script.actions[now.begin];
    const bool unloads = run.did(now.begin, model::Verb::Unload);
    const bool dropsQueue = run.did(now.begin, model::Verb::Drop) &&
                            run.makerOfFirst(action).made == model::ObjectKind::Queue &&
                            now.snapshot.contexts == before.snapshot.contexts;
    if (unloads || dropsQueue)
      RC_ASSERT(run.seen[now.begin].waits == 0U);
    for (const Index launch : unloads ? before.waiting : std::set<Index>())
      if (const model::Image *ran = run.imageRunBy(launch))
        busy += ran->owner == action.step.library ? 1U : 0U;
  });
  RC_ASSERT(run.moments.back().waiting.empty());
  return busy;
}

std::size_t exitIsSafe(const Case & /*generated*/, const History &run) {
  RC_ASSERT(!run.broke(model::Rule::AfterFork) && !run.broke(model::Rule::Leak));
  const auto exit = std::ranges::find_if(run.moments, &Moment::exited);
  RC_ASSERT(exit != run.moments.end());
  RC_ASSERT(exit->waiting.empty());
  if (run.calls.empty())
    return 0;
  RC_ASSERT(run.calls.back().op == executor::Op::ShutDown);
  RC_ASSERT(run.calls.back().step < exit->end);
  return std::prev(exit)->waiting.size();
}

/// Only the scheduler knows which locks a thread holds, so it is asked at each call, each use of a
/// tool and each piece of user code.
std::size_t noLockIsHeldAcrossACall(const Case & /*generated*/, const History &run) {
  RC_ASSERT(!run.broke(model::Rule::LockHeld));
  std::size_t interleaved = 0;
  for (std::size_t i = 2; i < run.calls.size(); ++i)
    interleaved +=
        run.calls[i].step == run.calls[i - 2].step && run.calls[i].step != run.calls[i - 1].step
            ? 1U
            : 0U;
  return interleaved;
}

/// Until a step reports a failure by its name, every step gives what it gives when nothing fails.
std::size_t noFailureIsSwallowed(const Case &generated, const History &run) {
  using model::Outcome;
  executor::Strategy usual;
  const History clean(generated.scenario, usual);
  const auto refused = [](const model::Observation &seen) {
    return std::pair(seen.outcome, seen.waitOutcome == Outcome::Refused);
  };
  for (std::size_t step = 0; step < run.seen.size(); ++step) {
    const model::Observation &seen = run.seen[step];
    if (refused(seen) != refused(clean.seen[step])) {
      RC_ASSERT(seen.cause == model::Cause::Fault || seen.cause == model::Cause::DeviceLost);
      return 1;
    }
    RC_ASSERT(seen.result.image == 0U || seen.result == clean.seen[step].result);
    RC_ASSERT(seen.kernels == clean.seen[step].kernels);
  }
  return 0;
}

} // namespace tenure::properties::statement
