// The model of the work that needs no program: memory, host callbacks and events.
#include "model_state.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

namespace tenure::model {
namespace {

/// How far back a step looks among its like, so that a long scenario takes linear time.
constexpr std::size_t farthest = 16;

std::string spell(const Words &words) {
  const bool same = std::ranges::count(words, words[0]) == std::ssize(words);
  return fmt::format("{}", fmt::join(std::span(words).first(same ? 1 : words.size()), " "));
}

} // namespace

Index ModelState::queueOf(Index object) const {
  const Action &maker = action(object);
  return maker.made == ObjectKind::Event ? maker.uses[0] : object;
}

/// Checks a step that only adds to a queue. Returns whether it did.
bool ModelState::enqueued() {
  // A driver may read pageable memory at once, so a copy from it waits for the work ahead.
  if (!action().step.is(StepInfo::EndsWithWait) &&
      !(action().step.verb == Verb::Copy && action(action().uses[0]).makesPageable()))
    mustNotWait();
  return usable() && mustWork();
}

void ModelState::allocate() {
  if (!(action().makesPageable() || usable()) || !mustWork())
    return;
  if (!seen().objection.empty())
    violate(Rule::WrongAnswer, "{}", seen().objection);
  makeInContext(allocations_);
}

/// A kernel first finds its program, and a step in parts is queued a part at a time.
bool ModelState::isQueuedAtOneMoment(Index step) const {
  const Action &access = action(step);
  return access.step.verb != Verb::Compute && !access.step.flag &&
         !(access.step.verb == Verb::Copy && action(access.uses[0]).makesPageable());
}

/// Adds the step to the accesses of its allocations, and counts a race if it is in no sure order
/// with one of them. Call it after the step has set their contents.
void ModelState::orderAccesses() {
  const Index queue = action().uses.back();
  const std::map<Index, Index> &follows = queues_.at(queue).follows;
  const auto comesFirst = [&](Index step) {
    const Index other = action(step).uses.back();
    const auto event = follows.find(other);
    return other == queue ? isQueuedAtOneMoment(step) || precedes(step, now_.step)
                          : event != follows.end() && precedes(step, event->second);
  };
  bool racing = !isQueuedAtOneMoment(now_.step) && !now_.alone;
  for (const Index memory : std::span(action().uses).first(action().uses.size() - 1)) {
    std::vector<Index> &accesses = allocations_.at(memory).accesses;
    std::erase_if(accesses, comesFirst);
    racing = racing || !accesses.empty();
    accesses.push_back(now_.step);
  }
  contexts_.at(action().context).races += racing && !claims().ordersAccesses ? 1 : 0;
}

void ModelState::setContents(Index memory, const Words &value) {
  allocations_.at(memory).contents = {value, contexts_.at(action().context).races,
                                      DeviceSet().set(action().device),
                                      action().step.verb == Verb::Compute};
}

void ModelState::accessMemory() {
  const bool whole = enqueued();
  if (!whole && seen().enqueues == 0)
    return;
  const Step &step = action().step;
  const Index first = action().uses[0];
  const bool fromPageable = step.verb == Verb::Copy && action(first).makesPageable();
  PendingWork work{.step = now_.step};
  if (step.verb == Verb::Fill) {
    Words pattern;
    pattern.fill(step.number);
    setContents(first, pattern);
  }
  Contents &target = step.verb == Verb::Fetch  ? work.fetched
                     : step.verb == Verb::Copy ? allocations_.at(action().uses[1]).contents
                                               : allocations_.at(first).contents;
  target = allocations_.at(first).contents;
  target.devices.set(action().device);
  if (!whole) // The failure has touched this value, and no other.
    target.value.reset();
  reached().mark(Situation::CopyFromPageableMemory, fromPageable && target.value);
  orderAccesses();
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

/// The calls of the step that no held event of its queue explains.
std::uint32_t ModelState::needlessColdCalls() const {
  const Index queue = action().uses.back();
  const bool marks =
      claims().syclEvents && (!now_.alone || std::ranges::any_of(events_, [&](const auto &each) {
        return queueOf(each.first) == queue;
      }));
  return marks && (seen().coldCalls == 1 || !now_.alone) ? 0 : seen().coldCalls;
}

void ModelState::makeEvent() {
  mustNotWait();
  if (claims().warmLaunches && needlessColdCalls() != 0)
    violate(Rule::RedundantBuild, "an event was recorded, though nothing needs it yet");
  if (exited_ ? seen().outcome == Outcome::Done : mustWork()) {
    events_[now_.step] = EventState::Pending;
    ++queues_.at(action().uses[0]).holders;
  }
}

void ModelState::await() {
  const Index event = action().uses[0];
  // An event that is over needs no device. One of another context is waited for on the host.
  if (exited_ || action(event).context != action().context || !enqueued())
    return;
  checkKnownEnd(event, EventState::Over);
  Index &latest =
      queues_.at(action().uses[1]).follows.try_emplace(queueOf(event), event).first->second;
  latest = precedes(latest, event) ? event : latest;
  // A queue runs in order, so one piece of work that shows whether it ran stands for the rest.
  const WorkList &ahead = queues_.at(queueOf(event)).work;
  const PendingWork *work = ahead.before(event);
  for (std::size_t left = farthest; work != nullptr && left-- != 0; work = ahead.before(work->step))
    if (precedes(work->step, event) && (action(work->step).step.is(StepInfo::Launches) ||
                                        action(work->step).step.verb == Verb::Call)) {
      reached().mark(Situation::QueueAwaitsWork, queueOf(event) != action().uses[1]);
      if (claims().recoversFromFaults && seen().callFaults != 0 &&
          seen().enqueues + seen().waits == 0 && queueOf(event) != action().uses[1] &&
          !seen(work->step).hasRun() && seen().lostDevices.none())
        violate(Rule::WrongOrder, "a call failed, and nothing makes queue {} wait for event {}",
                nameOf(action().uses[1]), nameOf(event));
      return addWork({.step = now_.step, .awaited = work->step});
    }
}

/// After a wait that worked.
void ModelState::noteEventsOver() {
  const Index waited = action().uses.back();
  if (const auto event = events_.find(waited); event != events_.end())
    event->second = EventState::QueueDrained;
  else
    for (auto &[index, state] : events_ | std::views::reverse | std::views::take(farthest))
      if (queueOf(index) == waited && precedes(index, now_.step))
        state = EventState::QueueDrained;
}

/// The step uses `event`, and has nothing to ask of the driver if that is as far as `needed`.
void ModelState::checkKnownEnd(Index event, EventState needed) const {
  if (claims().remembersEnds && now_.alone && events_.at(event) >= needed &&
      seen().waits + seen().polls + seen().enqueues != 0)
    violate(Rule::NeedlessWait,
            "the step went to the driver for event {}, which was seen to be over", nameOf(event));
}

void ModelState::checkPoll() const {
  const Index event = action().uses[0];
  mustNotWait();
  if (!seen().answer && seen().pollFaults != 0)
    violate(Rule::MissedError, "the poll failed, but said only that the work is not over");
  if (seen().answer || !now_.alone)
    return;
  if (events_.at(event) != EventState::Pending)
    violate(Rule::WrongAnswer, "event {} is called unfinished after it was seen to be over",
            nameOf(event));
  // A SYCL command may be waiting on the host, which needs no question to the driver.
  if (seen().busyPolls == 0 && (seen().polls != 0 || !claims().syclEvents))
    violate(Rule::WrongAnswer, "event {} is called unfinished, though the driver did not say so",
            nameOf(event));
}

/// Checks what a `poll`, or an `await` on the host, has learnt of its event.
void ModelState::endEventUse() {
  const Index event = action().uses[0];
  const bool polls = action().step.verb == Verb::Poll;
  if (exited_ || (!polls && action(event).context == action().context) ||
      (seen().outcome != Outcome::Done && repeatsExitsFailure()) || !mustWork())
    return;
  checkKnownEnd(event, polls ? EventState::Over : EventState::QueueDrained);
  if (polls)
    checkPoll();
  if (polls && seen().answer && claims().remembersEnds && now_.alone && !isLost(event))
    events_.at(event) = std::max(events_.at(event), seen().sawQueueEmpty ? EventState::QueueDrained
                                                                         : EventState::Over);
  // Work on a lost device counts as finished, and may never run.
  if ((!polls || seen().answer) && !(now_.exits && claims().syclEvents))
    finishBefore(queues_.at(queueOf(event)), event, !isLost(event));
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
  if (result.callback.runs > 1 || result.callback.early)
    blame(Rule::WrongOrder, result.callback.early ? "the callback ran before the work ahead of it"
                                                  : "the callback ran more than once");
  if (queued.step.verb == Verb::Call && mustHaveRun && !result.hasRun())
    blame(Rule::WrongOrder, "the callback was waited for, but has not run");
  if (queued.step.verb == Verb::Call && mustHaveRun && !result.callback.released && !exited_)
    blame(Rule::Leak, "the callback has finished, but is kept");
  if (!mustHaveRun)
    return;
  // At exit that does no harm, because the destructor's calls are refused.
  if (result.callback.releasedByDriver && !exited_ && !now_.exits)
    blame(Rule::EarlyRelease,
          "the callback was let go before it had run, so the driver destroyed it");
  // A lost device skips its work, so the work that follows may lack those results.
  if (work.awaited != none && !isLost(work.awaited) && !seen(work.awaited).hasRun())
    blame(Rule::WrongOrder, fmt::format("queue {} went on before event {} was over",
                                        nameOf(queued.uses[1]), nameOf(queued.uses[0])));
  const Contents &wanted = work.fetched;
  if (!wanted.value || wanted.races != contexts_.at(queued.context).races ||
      (wanted.devices & lostDevices_).any())
    return;
  reached().mark(Situation::MemoryFetched);
  reached().mark(Situation::KernelOutputFetched, wanted.fromKernel);
  reached().mark(Situation::ValueCheckedAfterFault, afterFault_);
  if (result.words != *wanted.value)
    blame(Rule::WrongMemory, fmt::format("allocation {} holds {}, not {}", nameOf(queued.uses[0]),
                                         spell(result.words), spell(*wanted.value)));
}

} // namespace tenure::model
