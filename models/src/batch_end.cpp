// What the model checks at the end of a batch: waits, globals, exit and drops.
#include "model_state.h"

#include <algorithm>

namespace tenure::model {

void ModelState::endBatch(std::span<const Index> steps, Batch batch) {
  noteFaults(steps, batch);
  const auto each = [&](void (ModelState::*check)(), const auto &wanted) {
    for (const Index step : steps) {
      now_ = {batch, step};
      if (wanted())
        (this->*check)();
    }
  };
  const auto did = [&](Verb verb) {
    return
        [this, verb] { return action().step.verb == verb && seen().outcome != Outcome::Skipped; };
  };
  now_ = {batch, steps.front()};
  // A lone copy follows its queue's earlier work. In a block, only earlier batches are sure to.
  if (!batch.alone)
    endGlobalCopies(steps);
  // Of two overlapping waits either may get the report, so take the failed ones first.
  each(&ModelState::endWait, [&] { return seen().waitFailed(); });
  each(&ModelState::endWait, [&] { return seen().waitOutcome == Outcome::Done; });
  if (batch.alone)
    endGlobalCopies(steps);
  each(&ModelState::endEventUse, did(Verb::Poll));
  each(&ModelState::endEventUse, did(Verb::Await));
  each(&ModelState::exit, did(Verb::Exit));
  each(&ModelState::endFree, did(Verb::Free));
  each(&ModelState::endDrop, did(Verb::Drop));
  now_.alone = false; // The step may have waited for something else than these contexts.
  for (auto next = graphQueues_.begin(); next != graphQueues_.end();)
    if (const auto queue = next++; seen(*queue).command.released != 0)
      releaseContext(action(graphQueues_.extract(queue).value()).context);
  each(&ModelState::checkReleases, [&] { return !seen().releasedOnFailedWait.empty(); });
  if (batch.mayEvict)
    allowEviction(none);
  for (const Index index : unheld_)
    if (const auto program = programs_.find(index);
        program != programs_.end() && !program->second.held())
      programs_.erase(program);
  unheld_.clear();
}

void ModelState::finish(const PendingWork &work, bool mustHaveRun) {
  for (const Index used : action(work.step).uses)
    if (const auto memory = allocations_.find(used); memory != allocations_.end())
      std::erase(memory->second.accesses, work.step);
  if (work.program == none)
    return finishHostWork(work, mustHaveRun);
  checkResult(work, mustHaveRun);
  if (work.expected.image != 0)
    ++programs_.at(work.program).kernelsFinished;
  release(work.program, &ProgramState::work);
}

void ModelState::finishAtTheEnd(const WorkList &left) {
  left.forEach([&](const PendingWork &work) { finish(work, hasRunByTheEnd(work)); });
}

/// Finishes what was surely in `queue` when `step` began, and that step's own work.
void ModelState::finishBefore(QueueState &queue, Index step, bool mustHaveRun) {
  std::vector<Index> awaited;
  const auto finishOne = [&](const PendingWork &work) {
    finish(work, mustHaveRun);
    if (work.awaited != none && mustHaveRun && lostDevices_.none())
      awaited.push_back(action(work.step).uses[0]);
    return true;
  };
  const auto finishIn = [&](QueueState &each, Index end) {
    each.work.removeIf([&](const PendingWork &work) {
      if (work.step != end && !precedes(work.step, end))
        return false;
      if (work.failsUnreported &&
          (each.unreported == none || seen(work.step).ended < seen(each.unreported).ended))
        each.unreported = work.step;
      return finishOne(work);
    });
  };
  // What that work awaited is over too, and so must be released: in a queue, or in a dropped one.
  for (finishIn(queue, step); !awaited.empty();) {
    const Index event = awaited.back();
    awaited.pop_back();
    if (const auto source = queues_.find(queueOf(event)); source != queues_.end())
      finishIn(source->second, event);
    else
      contexts_.at(action(event).context).work.removeIf([&](const PendingWork &work) {
        return action(work.step).uses.back() == queueOf(event) && precedes(work.step, event) &&
               finishOne(work);
      });
  }
}

/// A wait that exit has made in the step's place may have failed. A lost device is no such reason
/// for the queues of the others.
bool ModelState::repeatsExitsFailure() const {
  return claims().syclEvents && (exitWasHit_ || (now_.exits && now_.waitFailed)) &&
         seen().cause != Cause::DeviceLost;
}

void ModelState::endFailedWait(QueueState &queue) {
  using Event = QueueLife::Event;
  const std::string &name = nameOf(action().uses.back());
  const bool reported = seen().waitOutcome == Outcome::AssertFailed;
  if (!reported && !exited_ && !mayFail() && !repeatsExitsFailure())
    violate(Rule::SpuriousError, "waiting for {} should work, but failed: {}", name, seen().error);
  // If only the driver's wait failed, a failed assert is still owed to the next.
  if (!reported && !seen().heapFailed() && !isLost(now_.step) && !exited_ && !now_.exits)
    return;
  reached().mark(Situation::AssertReported, reported);
  if (const auto broken = queue.life.on(reported ? Event::WaitReported : Event::WaitInterrupted))
    violate(*broken, "waiting for {} reported an assert that did not fail", name);
  queue.unreported = none;
  queue.work.forEach([&](PendingWork work) {
    if (std::exchange(work.failsUnreported, false))
      queue.work.add(work);
  });
}

/// A `check` is a wait for nothing: it reports the asserts of the work that was seen to finish.
void ModelState::endWait() {
  using Event = QueueLife::Event;
  const Outcome outcome = seen().waitOutcome;
  const Index object = action().uses.back();
  const bool checks = action().step.verb == Verb::Check;
  const bool whole = object == queueOf(object) && !checks;
  const std::string &name = nameOf(object);
  QueueState &queue = queues_.at(queueOf(object));
  const bool finished = outcome == Outcome::Done || outcome == Outcome::AssertFailed;
  if (exited_ && !finished && !checks && claims().syclEvents && !repeatsExitsFailure() &&
      !isLost(now_.step) && !mayFail())
    violate(Rule::SpuriousError, "waiting for {} after exit failed: {}", name, seen().error);
  if (exited_ && finished && whole && !claims().syclEvents)
    violate(Rule::AfterShutdown, "waiting for {} worked, though the runtime has shut down", name);
  if (outcome != Outcome::Done)
    endFailedWait(queue);
  if (!finished || (now_.exits && claims().syclEvents)) // Exit may have waited in its place.
    return;
  if (checks)
    mustNotWait();
  else
    finishBefore(queue, whole ? now_.step : object, true);
  if (!checks && !whole)
    checkKnownEnd(object, EventState::QueueDrained);
  if (!checks)
    noteEventsOver();
  if ((whole || (checks && now_.alone)) && queue.unreported != none &&
      precedes(queue.unreported, now_.step))
    if (const auto broken = queue.life.on(Event::WaitSaidNothing))
      violate(*broken, "waiting for {} said nothing of a failed assert", name);
  if (whole && now_.alone)
    queue.life.on(Event::Drained);
}

void ModelState::checkRead(const ProgramState &program) const {
  const auto explains = [&](const GlobalWrite &write) {
    const std::uint32_t added = seen().value - write.value;
    const std::uint32_t least =
        program.kernelsFinished - std::min(program.kernelsFinished, write.perhapsBefore);
    return write.global == action().symbol && added >= least &&
           added <= program.kernelsStarted - write.surelyBefore;
  };
  if (std::ranges::none_of(program.writes, explains))
    violate(Rule::WrongGlobal, "global {} holds {}, which no write and no kernels since explain",
            action().step.symbol, seen().value);
  reached().mark(Situation::GlobalChanged, seen().value != probe::initialGlobal);
}

void ModelState::endGlobalCopies(std::span<const Index> steps) {
  if (copies_.empty())
    return;
  const auto completed = [&] {
    return seen().waitOutcome == Outcome::Done || seen().waitOutcome == Outcome::AssertFailed;
  };
  const auto each = [&](Verb verb, const auto &visit) {
    for (const Index step : steps) {
      now_.step = step;
      if (const auto copy = copies_.find(step); copy != copies_.end() && action().step.verb == verb)
        visit(programs_.at(copy->second));
    }
  };
  const auto record = [&](ProgramState &program) {
    program.writes.push_back({action().symbol, action().step.number, program.kernelsFinished,
                              completed() ? program.kernelsStarted : UINT32_MAX, !completed()});
  };
  // A read may see the old values or any of the batch's; after the batch only the latter remain.
  each(Verb::Write, record);
  each(Verb::Read, [&](const ProgramState &program) {
    if (completed())
      checkRead(program);
  });
  each(Verb::Write, [&](ProgramState &program) {
    if (completed())
      std::erase_if(program.writes, [&](const GlobalWrite &old) {
        return old.global == action().symbol && !old.pending;
      });
  });
  each(Verb::Write, [&](ProgramState &program) {
    if (completed())
      record(program);
  });
  copies_.clear();
}

void ModelState::exit() {
  const bool first = !std::exchange(exited_, true);
  exitWasHit_ = exitWasHit_ || now_.waitFailed;
  clearCache();
  const auto drain = [&](auto &object) {
    reached().mark(Situation::ExitWithWorkInFlight, !object.second.work.empty());
    finishAtTheEnd(std::exchange(object.second.work, {}));
  };
  std::ranges::for_each(contexts_, drain);
  std::ranges::for_each(queues_, drain);
  for (auto next = contexts_.begin(); first && next != contexts_.end();)
    if (auto &[index, context] = *next++; action(index).step.verb == Verb::Default) {
      context.life.on(ContextLife::Event::Dropped);
      releaseContext(index);
    }
}

void ModelState::releaseContext(Index index) {
  ContextState &context = contexts_.at(index);
  if (--context.holders == 0)
    context.life.on(ContextLife::Event::LastHolderGone);
  if (now_.alone && waited() && !exited_)
    if (const auto broken = context.life.on(ContextLife::Event::Waited))
      violate(*broken, "the step waited for the device, though context {} lives on", nameOf(index));
  if (!context.life.is(ContextLife::State::Gone))
    return;
  finishAtTheEnd(context.work);
  if (!exited_ && !now_.waitFailed && (devicesOf(index) & lostDevices_).none())
    reportsDue_ += context.reportsDue;
  auto entry = cache_.lower_bound({index, 0, {0, 0}});
  for (; entry != cache_.end() && entry->first.context == index; entry = removeEntry(entry))
    reached().mark(Situation::ContextEndsWithPrograms, entry->second.program != none);
  ended_ = context.life;
  contexts_.erase(index);
}

void ModelState::releaseQueue(Index index) {
  QueueState &queue = queues_.at(index);
  if (--queue.holders != 0)
    return reached().mark(Situation::EventOutlivesQueue, index == action().uses[0]);
  ContextState &context = contexts_.at(action().context);
  reached().mark(Situation::BusyQueueDropped, !queue.work.empty());
  queue.work.forEach([&](const PendingWork &work) {
    reached().mark(Situation::CallbackOnDroppedQueue, action(work.step).step.verb == Verb::Call);
    context.work.add(work);
  });
  context.reportsDue += queue.life.is(QueueLife::State::Unreported) && !now_.heapFailed ? 1U : 0U;
  queues_.erase(index);
  releaseContext(action().context);
}

void ModelState::endDrop() {
  const Index index = action().uses[0];
  switch (action(index).made) {
  case ObjectKind::GraphQueue: // The executor says when these let go of their context.
  case ObjectKind::Command:
  case ObjectKind::Buffer:
  case ObjectKind::HostAccessor:
    return;
  case ObjectKind::Id:
    ids_.erase(index);
    return;
  case ObjectKind::Event:
    events_.erase(index);
    [[fallthrough]];
  case ObjectKind::Queue:
    return releaseQueue(queueOf(index));
  case ObjectKind::Context:
    if (action(index).step.verb != Verb::Default)
      contexts_.at(index).life.on(ContextLife::Event::Dropped);
    break;
  case ObjectKind::ObjectBundle:
    unbuiltBundles_.erase(index);
    break;
  case ObjectKind::ExecutableBundle:
  case ObjectKind::Kernel:
    release(programOf_.at(index), &ProgramState::users);
    programOf_.erase(index);
    break;
  case ObjectKind::Memory:
    reached().mark(Situation::MemoryLeftUnderWork, !allocations_.at(index).accesses.empty());
    allocations_.erase(index);
    break;
  }
  if (action(index).made != ObjectKind::Kernel || claims().kernelsHoldContext)
    releaseContext(action().context);
}

} // namespace tenure::model
