// The guarantees about building and caching programs.
#include "statements.h"

#include <rapidcheck.h>

#include <algorithm>

namespace tenure::properties::statement {
namespace {

using executor::Op;
using model::BuildResult;
using model::Outcome;
using model::Verb;

/// Whether `step` is the same launch as the step before it.
bool repeatsLaunch(const History &run, Index step) {
  const auto launchAt = [&](Index index) {
    const model::Action &action = run.script.actions[index];
    return std::tuple(action.step.verb, action.symbol, action.library, action.uses);
  };
  return step != 0 && run.script.actions[step].step.verb == Verb::Launch &&
         run.seen[step].outcome != Outcome::Skipped && launchAt(step) == launchAt(step - 1);
}

/// Runs both, which have the same steps, and compares what the steps gave.
std::pair<History, History> expectSameResults(const Scenario &plain, const Scenario &changed) {
  executor::Strategy usual;
  std::pair both{History(plain, usual), History(changed, usual)};
  const auto &[one, other] = both;
  RC_ASSERT(!one.finding && !other.finding);
  // With several queues, a read may or may not see the work of the others.
  const bool oneQueue = std::ranges::count(one.script.actions, Verb::Queue,
                                           [](const auto &each) { return each.step.verb; }) == 1;
  for (std::size_t step = 0; step < one.seen.size(); ++step) {
    RC_ASSERT(one.seen[step].outcome == other.seen[step].outcome);
    RC_ASSERT(one.seen[step].result == other.seen[step].result);
    RC_ASSERT(!oneQueue || one.seen[step].value == other.seen[step].value);
  }
  return both;
}

std::size_t buildsIn(const History &run) {
  return static_cast<std::size_t>(
      std::ranges::count(run.calls, Op::CreateProgram, &executor::RunLogEntry::op));
}

} // namespace

std::size_t warmLaunchIsServedByTheKernel(const Case & /*generated*/, const History &run) {
  std::size_t repeats = 0;
  for (Index step = 0; step < run.seen.size(); ++step) {
    if (!repeatsLaunch(run, step) || !run.did(step - 1, Verb::Launch))
      continue;
    std::vector<Op> calls = run.callsOf(step);
    const model::Image *ran = run.imageRunBy(step);
    RC_ASSERT(ran != nullptr);
    if (ran->kernel(run.script.actions[step].symbol)->traits.asserts)
      std::erase(calls, Op::Allocate); // For its assert's record.
    RC_ASSERT(calls == std::vector{Op::LaunchKernel});
    ++repeats;
  }
  return repeats;
}

std::size_t oneProgramPerImageContextAndDevice(const Case & /*generated*/, const History &run) {
  std::size_t races = 0;
  run.forEachChange([&](const Moment &before, const Moment &now) {
    std::set<std::tuple<ImageId, ContextId, std::size_t>> keys;
    for (const Snapshot::Program &program : now.snapshot.programs)
      RC_ASSERT(keys.emplace(program.image, program.context, program.device).second);
    std::size_t builds = 0;
    for (Index step = now.begin; step < now.end; ++step) {
      const model::Observation &seen = run.seen[step];
      const Verb verb = run.script.actions[step].step.verb;
      // Other steps remove programs, or build their own; a failed build evicts.
      if ((verb != Verb::Launch && verb != Verb::Wait) ||
          (seen.build != BuildResult::Built && seen.build != BuildResult::NotTried))
        return;
      builds += seen.buildAttempts;
    }
    const auto isNew = [&](const Snapshot::Program &program) {
      return std::ranges::count(before.snapshot.programs, program.id, &Snapshot::Program::id) == 0;
    };
    RC_ASSERT(std::ranges::count_if(now.snapshot.programs, isNew) == std::ptrdiff_t(builds));
    races += !now.alone() && builds != 0 && builds < now.end - now.begin ? 1U : 0U;
  });
  return races;
}

std::size_t entryGoesWithEitherOwner(const Case & /*generated*/, const History &run) {
  RC_ASSERT(!run.broke(model::Rule::DestroyOrder));
  std::size_t removals = 0;
  run.forEachChange([&](const Moment &before, const Moment &now) {
    const Snapshot &snapshot = now.snapshot;
    for (const Snapshot::Program &program : snapshot.programs) {
      RC_ASSERT(std::ranges::count(snapshot.contexts, program.context) == 1);
      RC_ASSERT(std::ranges::count(snapshot.images, program.image, &Snapshot::Image::id) == 1);
      for (const ImageId input : program.linkedWith)
        RC_ASSERT(std::ranges::count(snapshot.images, input, &Snapshot::Image::id) == 1);
    }
    for (const Snapshot::WarmKernel &kernel : snapshot.warmKernels)
      RC_ASSERT(std::ranges::count(snapshot.programs, kernel.program, &Snapshot::Program::id) == 1);
    removals += snapshot.programs.size() < before.snapshot.programs.size() ? 1U : 0U;
  });
  return removals;
}

std::size_t kernelAndProgramAreOneValue(const Case & /*generated*/, const History &run) {
  RC_ASSERT(!run.broke(model::Rule::UseAfterDestroy));
  std::size_t orphans = 0;
  for (const Moment &now : run.moments) {
    const model::Action &action = run.script.actions[now.begin];
    if (!run.did(now.begin, Verb::Run) ||
        run.makerOfFirst(action).made != model::ObjectKind::Kernel)
      continue;
    const model::Observation &seen = run.seen[now.begin];
    const model::Image *ran = run.imageRunBy(now.begin);
    RC_ASSERT(seen.buildAttempts == 0U && ran != nullptr);
    const model::ProbeSignature traits = ran->kernel(action.symbol)->traits;
    namespace probe = model::probe;
    RC_ASSERT(seen.result.value == probe::value(traits.local ? probe::localMemory : 0,
                                                traits.eliminates ? 0 : probe::spare,
                                                probe::input(now.begin, action.step.flag)));
    const auto index = static_cast<Index>(ran - run.script.images.data());
    const bool ofLibrary =
        std::ranges::count(run.script.libraries, ran->owner, &model::Library::name) != 0;
    orphans += ofLibrary && !run.imagesOf(now.loaded).contains(index) ? 1U : 0U;
  }
  return orphans;
}

std::size_t cachingOffGivesTheSameResults(const Case &generated, const History & /*run*/) {
  Scenario off = generated.scenario;
  RC_ASSERT(off.lines.front().step.verb == Verb::Cache);
  off.lines.front().step.number = 0;
  const auto [cached, uncached] = expectSameResults(generated.scenario, off);
  for (const Moment &now : uncached.moments)
    RC_ASSERT(std::ranges::all_of(now.snapshot.programs, &Snapshot::Program::holdsGlobals));
  return buildsIn(uncached) > buildsIn(cached) ? 1 : 0;
}

std::size_t identityIsNeverAnAddress(const Case &generated, const History & /*run*/) {
  Scenario reusing = generated.scenario;
  for (scenario::Line &line : reusing.lines)
    for (const Op op : {Op::CreateContext, Op::CreateProgram, Op::GetSymbol, Op::CreateQueue,
                        Op::CreateEvent, Op::Allocate, Op::New, Op::Map})
      line.choices.push_back({executor::Topic::Reuse, op, 0, 1});
  const auto [fresh, reused] = expectSameResults(generated.scenario, reusing);
  RC_ASSERT(buildsIn(fresh) == buildsIn(reused));
  std::set<void *> addresses;
  return static_cast<std::size_t>(std::ranges::count_if(reused.calls, [&](const auto &call) {
    return call.op == Op::CreateContext && call.made && !addresses.insert(call.made).second;
  }));
}

std::size_t failedBuildIsRememberedOnlyIfItWouldFailAgain(const Case & /*generated*/,
                                                          const History &run) {
  std::size_t repeats = 0;
  for (Index step = 1; step < run.seen.size(); ++step) {
    const model::Observation &seen = run.seen[step];
    const model::Observation &earlier = run.seen[step - 1];
    if (run.script.actions[step].step.verb != Verb::Launch || seen.faults != seen.buildFaults)
      continue;
    RC_ASSERT(seen.buildAttempts <= 2U);
    RC_ASSERT(!seen.buildMayPass() || seen.buildAttempts == 2U);
    repeats += seen.buildAttempts == 2 ? 1U : 0U;
    if (!repeatsLaunch(run, step) || earlier.faults != earlier.buildFaults)
      continue;
    if (earlier.build == BuildResult::Rejected)
      RC_ASSERT(seen.buildAttempts == 0U && seen.outcome == Outcome::Refused);
    else if (earlier.build == BuildResult::OutOfResources)
      RC_ASSERT(seen.buildAttempts != 0U);
    else
      continue;
    ++repeats;
  }
  return repeats;
}

} // namespace tenure::properties::statement
