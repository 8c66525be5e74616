// The model of the work that needs no program: memory, host callbacks and events.
#include "model_state.h"

#include <algorithm>
#include <ranges>

namespace tenure::model {

Index ModelState::queueOf(Index object) const {
  const Action &maker = action(object);
  return maker.made == ObjectKind::Event ? maker.uses[0] : object;
}

/// Checks a step that only adds to a queue. Returns whether it did.
bool ModelState::enqueued() {
  if (!action().step.is(StepInfo::EndsWithWait))
    mustNotWait();
  return usable() && mustWork();
}

void ModelState::accessMemory() {
  if (!enqueued())
    return;
  const Index queue = action().uses.back();
  const std::map<Index, Index> &follows = queues_.at(queue).follows;
  const auto comesFirst = [&](Index step) {
    const Index other = action(step).uses.back();
    const auto event = follows.find(other);
    return other == queue || (event != follows.end() && precedes(step, event->second));
  };
  std::uint32_t &races = contexts_.at(action().context).races;
  bool racing = false;
  for (const Index memory : std::span(action().uses).first(action().uses.size() - 1)) {
    std::vector<Index> &accesses = allocations_.at(memory).accesses;
    std::erase_if(accesses, comesFirst);
    racing = racing || !accesses.empty();
    accesses.push_back(now_.step);
  }
  Contents &first = allocations_.at(action().uses[0]).contents;
  PendingWork work{.step = now_.step};
  if (action().step.verb == Verb::Fill)
    first = {action().step.number, races};
  else if (action().step.verb == Verb::Copy)
    allocations_.at(action().uses[1]).contents = first;
  else
    work.fetched = first;
  races += racing ? 1 : 0;
  addWork(work);
}

void ModelState::call() {
  if (enqueued())
    addWork({.step = now_.step});
  else if (seen().hasRun())
    violate(Rule::WrongOrder, "the callback ran, though it was refused");
  else if (!seen().callback.released)
    violate(Rule::Leak, "the callback was refused, but is kept");
}

void ModelState::makeEvent() {
  mustNotWait();
  if (claims().warmLaunches && seen().coldCalls != 0)
    violate(Rule::RedundantBuild, "an event was recorded, though nothing needs it yet");
  if (exited_ ? seen().outcome == Outcome::Done : mustWork()) {
    events_.insert(now_.step);
    ++queues_.at(action().uses[0]).holders;
  }
}

void ModelState::await() {
  const Index event = action().uses[0];
  // An event that is over needs no device. One of another context is waited for on the host.
  if (exited_ || action(event).context != action().context || !enqueued())
    return;
  Index &latest =
      queues_.at(action().uses[1]).follows.try_emplace(queueOf(event), event).first->second;
  latest = precedes(latest, event) ? event : latest;
  // A queue runs in order, so one piece of work that shows whether it ran stands for the rest.
  constexpr std::size_t farthest = 16;
  const std::vector<PendingWork> &ahead = queues_.at(queueOf(event)).work;
  const auto end = std::ranges::upper_bound(ahead, event, {}, &PendingWork::step);
  for (const PendingWork &work :
       std::span(ahead.begin(), end) | std::views::reverse | std::views::take(farthest))
    if (precedes(work.step, event) &&
        (work.expected.image != 0 || action(work.step).step.verb == Verb::Call)) {
      reached().mark(Situation::QueueAwaitsWork, queueOf(event) != action().uses[1]);
      return addWork({.step = now_.step, .awaited = work.step});
    }
}

/// Checks what a `poll`, or an `await` on the host, has learnt of its event.
void ModelState::endEventUse() {
  const Index event = action().uses[0];
  const bool polls = action().step.verb == Verb::Poll;
  if (exited_ || (!polls && action(event).context == action().context) || !mustWork())
    return;
  if (polls)
    mustNotWait();
  // Work on a lost device counts as finished, and may never run.
  if (!polls || seen().answer)
    finishBefore(queues_.at(queueOf(event)), event, !anyFault_);
}

void ModelState::endFree() {
  if (seen().outcome != Outcome::Done)
    violate(Rule::SpuriousError, "a free cannot fail, but did: {}", seen().error);
  if (seen().answer && !exited_)
    violate(Rule::Leak, "{} was freed, but the device still has it", nameOf(action().uses[0]));
  endDrop();
}

void ModelState::finishHostWork(const PendingWork &work, bool mustHaveRun) {
  const Action &queued = action(work.step);
  const Observation &result = seen(work.step);
  const auto blame = [&](Rule rule, std::string message) {
    throw Violation{rule, std::move(message), work.step};
  };
  for (const Index used : queued.uses)
    if (const auto memory = allocations_.find(used); memory != allocations_.end())
      std::erase(memory->second.accesses, work.step);
  if (result.callback.runs > 1 || result.callback.early)
    blame(Rule::WrongOrder, result.callback.early ? "the callback ran before the work ahead of it"
                                                  : "the callback ran more than once");
  if (queued.step.verb == Verb::Call && mustHaveRun && !result.hasRun())
    blame(Rule::WrongOrder, "the callback was waited for, but has not run");
  if (queued.step.verb == Verb::Call && mustHaveRun && !result.callback.released && !exited_)
    blame(Rule::Leak, "the callback has finished, but is kept");
  if (anyFault_) // A lost device skips its work, so later work may lack those results.
    return;
  if (work.awaited != none && !seen(work.awaited).hasRun())
    blame(Rule::WrongOrder, fmt::format("queue {} went on before event {} was over",
                                        nameOf(queued.uses[1]), nameOf(queued.uses[0])));
  if (!work.fetched.value || work.fetched.races != contexts_.at(queued.context).races)
    return;
  reached().mark(Situation::MemoryFetched);
  if (result.value != *work.fetched.value)
    blame(Rule::WrongMemory, fmt::format("allocation {} holds {}, not {}", nameOf(queued.uses[0]),
                                         result.value, *work.fetched.value));
}

} // namespace tenure::model
