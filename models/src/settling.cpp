// What the model judges once a round is over: waits, globals, drops, and what is left alive.
#include "world.h"

#include <algorithm>

namespace tenure::model {

void World::settle(std::span<const Index> steps, const Round &round) {
  const auto each = [&](void (World::*settleOne)(), const auto &wanted) {
    for (const Index step : steps) {
      focus(step, round);
      if (wanted())
        (this->*settleOne)();
    }
  };
  const auto did = [&](Verb verb) {
    return
        [this, verb] { return action().step.verb == verb && seen().outcome != Outcome::Skipped; };
  };
  for (const Index step : steps)
    everDisturbed_ = everDisturbed_ || seen_[step].faults != 0;
  focus(steps.front(), round);
  // A lone copy follows its queue's earlier work. In a block, only earlier rounds are sure to.
  if (!round.alone)
    settleGlobals(steps);
  // Of two overlapping waits either may get the report, so take the failed ones first.
  each(&World::settleWait, [&] { return seen().waitOutcome > Outcome::Done; });
  each(&World::settleWait, [&] { return seen().waitOutcome == Outcome::Done; });
  if (round.alone)
    settleGlobals(steps);
  each(&World::settleEvent, did(Verb::Poll));
  each(&World::settleEvent, did(Verb::Await));
  each(&World::exit, did(Verb::Exit));
  each(&World::settleFree, did(Verb::Free));
  each(&World::settleDrop, did(Verb::Drop));
  if (round.pressed)
    press(none);
  for (const Index index : unheld_)
    if (const auto program = programs_.find(index);
        program != programs_.end() &&
        program->second.cached + program->second.users + program->second.work == 0)
      programs_.erase(program);
  unheld_.clear();
}

void World::finish(const Work &work, bool mustHaveRun) {
  if (work.program == none)
    return finishHostWork(work, mustHaveRun);
  checkResult(work, mustHaveRun);
  if (work.expected.image != 0)
    ++programs_.at(work.program).kernelsFinished;
  release(work.program, &Program::work);
}

/// Finishes what was surely in `queue` when `step` began, and that step's own work.
void World::finishBefore(Object &queue, Index step, bool mustHaveRun) {
  std::erase_if(queue.work, [&](const Work &work) {
    if (work.step != step && !precedes(work.step, step))
      return false;
    if (work.failsUnreported &&
        (queue.untold == none || seen_[work.step].ended < seen_[queue.untold].ended))
      queue.untold = work.step;
    finish(work, mustHaveRun);
    return true;
  });
}

void World::settleWait() {
  using Event = QueueLife::Event;
  const Outcome outcome = seen().waitOutcome;
  const Index waited = action().uses.back();
  const bool whole = waited == queueOf(waited);
  const std::string &name = nameOf(waited);
  Object &queue = objects_.at(queueOf(waited));
  const bool finished = outcome == Outcome::Done || outcome == Outcome::AssertFailed;
  if (exited_ && finished && whole)
    violate(Rule::AfterShutdown, "waiting for {} worked, though the runtime has shut down", name);
  if (!finished && !exited_ && !disturbed())
    violate(Rule::SpuriousError, "waiting for {} should work, but failed: {}", name, seen().error);
  if (outcome != Outcome::Done) {
    reached_->mark(Situation::AssertReported, finished);
    if (const auto broken = queue.queue.on(finished ? Event::WaitReported : Event::WaitInterrupted))
      violate(*broken, "waiting for {} reported an assert that did not fail", name);
    queue.untold = none;
    for (Work &work : queue.work)
      work.failsUnreported = false;
  }
  if (!finished)
    return;
  finishBefore(queue, whole ? now_.step : waited, true);
  if (whole && queue.untold != none && precedes(queue.untold, now_.step))
    if (const auto broken = queue.queue.on(Event::WaitSaidNothing))
      violate(*broken, "waiting for {} said nothing of a failed assert", name);
  if (whole && now_.alone)
    queue.queue.on(Event::Drained);
}

void World::checkRead(const Program &program) const {
  const auto explains = [&](const Write &write) {
    const std::uint32_t added = seen().value - write.value;
    const std::uint32_t least =
        program.kernelsFinished - std::min(program.kernelsFinished, write.perhapsBefore);
    return write.global == action().symbol && added >= least &&
           added <= program.kernelsStarted - write.surelyBefore;
  };
  if (std::ranges::none_of(program.writes, explains))
    violate(Rule::WrongGlobal, "global {} holds {}, which no write and no kernels since explain",
            action().step.symbol, seen().value);
  reached_->mark(Situation::GlobalChanged, seen().value != probe::initialGlobal);
}

void World::settleGlobals(std::span<const Index> steps) {
  if (copies_.empty())
    return;
  const auto landed = [&] {
    return seen().waitOutcome == Outcome::Done || seen().waitOutcome == Outcome::AssertFailed;
  };
  const auto each = [&](Verb verb, const auto &visit) {
    for (const Index step : steps) {
      now_.step = step;
      if (const auto copy = copies_.find(step); copy != copies_.end() && action().step.verb == verb)
        visit(programs_.at(copy->second));
    }
  };
  const auto record = [&](Program &program) {
    program.writes.push_back({action().symbol, action().step.number, program.kernelsFinished,
                              landed() ? program.kernelsStarted : UINT32_MAX, !landed()});
  };
  // A read may see the old values or any of the round's; after the round only the latter remain.
  each(Verb::Write, record);
  each(Verb::Read, [&](const Program &program) {
    if (landed())
      checkRead(program);
  });
  each(Verb::Write, [&](Program &program) {
    if (landed())
      std::erase_if(program.writes, [&](const Write &old) {
        return old.global == action().symbol && !old.lingers;
      });
  });
  each(Verb::Write, [&](Program &program) {
    if (landed())
      record(program);
  });
  copies_.clear();
}

void World::exit() {
  exited_ = true;
  while (!cache_.empty())
    removeEntry(cache_.begin());
  for (auto &[index, object] : objects_) {
    reached_->mark(Situation::ExitWithWorkInFlight, !object.work.empty());
    for (const Work &work : std::exchange(object.work, {}))
      finish(work, !everDisturbed_);
  }
}

void World::releaseContext(Index index) {
  Object &context = objects_.at(index);
  if (--context.holders == 0)
    context.context.on(ContextLife::Event::LastHolderGone);
  if (now_.alone && seen().waits != 0)
    if (const auto broken = context.context.on(ContextLife::Event::Waited))
      violate(*broken, "the step waited for the device, though context {} lives on", nameOf(index));
  if (!context.context.is(ContextLife::State::Gone))
    return;
  for (const Work &work : context.work)
    finish(work, !everDisturbed_);
  owedReports_ += exited_ || everDisturbed_ ? 0 : context.owedReports;
  auto entry = cache_.lower_bound({index, 0, {0, 0}});
  for (; entry != cache_.end() && entry->first.context == index; entry = removeEntry(entry))
    reached_->mark(Situation::ContextEndsWithPrograms, entry->second.program != none);
  ended_ = context.context;
  objects_.erase(index);
}

void World::releaseQueue(Index index) {
  Object &queue = objects_.at(index);
  if (--queue.holders != 0)
    return reached_->mark(Situation::EventOutlivesQueue, index == action().uses[0]);
  Object &context = objects_.at(action().context);
  reached_->mark(Situation::BusyQueueDropped, !queue.work.empty());
  for (const Work &work : queue.work)
    reached_->mark(Situation::CallbackOnDroppedQueue,
                   script_->actions[work.step].step.verb == Verb::Call);
  context.work.insert(context.work.end(), queue.work.begin(), queue.work.end());
  context.owedReports += queue.queue.is(QueueLife::State::Unreported) ? 1U : 0U;
  objects_.erase(index);
  releaseContext(action().context);
}

void World::settleDrop() {
  const Index index = action().uses[0];
  const ObjectKind kind = script_->actions[index].made;
  Object &object = objects_.at(index);
  if (object.program != none)
    release(object.program, &Program::users);
  reached_->mark(Situation::MemoryLeftUnderWork, !object.accesses.empty());
  if (kind == ObjectKind::Context)
    object.context.on(ContextLife::Event::Dropped);
  else if (kind != ObjectKind::Queue)
    objects_.erase(index);
  if (kind == ObjectKind::Queue || kind == ObjectKind::Event)
    releaseQueue(queueOf(index));
  else if (kind != ObjectKind::Id && (kind != ObjectKind::Kernel || seen().kernelHoldsContext))
    releaseContext(action().context);
}

} // namespace tenure::model
