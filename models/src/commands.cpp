#include "tenure/models/commands.h"

#include "tenure/models/violate.h"

#include <algorithm>
#include <ranges>
#include <set>

namespace tenure::model {
namespace {

bool submits(Verb verb) {
  return verb == Verb::Task || verb == Verb::Gate || verb == Verb::Transfer;
}

template <class... Parts>
[[noreturn]] void blameStep(Index step, Rule rule, fmt::format_string<Parts...> format,
                            Parts &&...parts) {
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): a violation is a result, and not an error.
  throw Violation{rule, fmt::format(format, std::forward<Parts>(parts)...), step};
}

} // namespace

void Commands::checkBatch(Index begin, Index end) {
  batch_ = begin;
  hadBlock_ = hadBlock_ || action(begin).block != 0;
  const auto steps = std::views::iota(begin, end);
  const auto ran = [&](Index step) { return seen_[step].outcome != Outcome::Skipped; };
  bool exits = false;
  bool taskExits = false;
  for (const Index step : steps) {
    failed_ = failed_ || seen_[step].faults + seen_[step].workerFaults != 0;
    exits = exits || (action(step).step.verb == Verb::Exit && ran(step));
    taskExits = taskExits || (action(step).step.verb == Verb::Exit && !action(step).uses.empty());
  }
  for (const Index step : steps)
    if (submits(action(step).step.verb) && seen_[step].outcome == Outcome::Done)
      ofQueue_[queueOf(step)].push_back(step);
  for (const Index step : steps | std::views::filter(ran)) {
    checkOutcome(step, exits);
    if (submits(action(step).step.verb) && seen_[step].outcome == Outcome::Done)
      add(step), commands_.at(step).excused = taskExits; // It may be behind the task that exits.
  }
  for (const Index command : open_) {
    commands_.at(command).excused |= failed_;
    advance(command);
  }
  for (const Index step : steps | std::views::filter(ran)) {
    if (!taskExits) // A wait for its queue waits for that task, and so for every gate.
      checkStalls(step);
    if (action(step).step.verb == Verb::Join && seen_[step].outcome == Outcome::Done)
      checkJoin(step);
    if (action(step).step.verb == Verb::Status && seen_[step].outcome == Outcome::Done)
      checkStatus(step);
  }
  exited_ = exited_ || exits;
  settle();
  checkEnd(end == script_.actions.size());
}

void Commands::add(Index step) {
  Command &command = commands_[step];
  command.earlier.assign(action(step).uses.begin() + 1, action(step).uses.end());
  command.perhapsEarlier = command.earlier;
  // Those of earlier batches follow one another, so the latest batch's stand for them all.
  const bool inOrder = action(queueOf(step)).step.flag;
  Index latestBatch = none;
  for (const Index other : ofQueue_.at(queueOf(step)) | std::views::reverse) {
    const Index batch = action(other).block != 0 ? action(other).block : none - 1 - other;
    if (!inOrder || (latestBatch != none && batch != latestBatch))
      break;
    if (other < batch_)
      latestBatch = batch;
    if (precedes(other, step))
      command.earlier.push_back(other);
    if (other != step && !precedes(step, other))
      command.perhapsEarlier.push_back(other);
  }
  open_.push_back(step);
}

std::vector<Index> Commands::closure(std::vector<Index> from, Edges edges) const {
  std::set<Index> known(from.begin(), from.end());
  for (std::size_t next = 0; next < from.size(); ++next)
    for (const Index earlier : commands_.at(from[next]).*edges)
      if (known.insert(earlier).second)
        from.push_back(earlier);
  return from;
}

std::vector<Index> Commands::joined(Index step, Edges edges) const {
  const Index object = action(step).uses.front();
  std::vector<Index> roots;
  if (commands_.contains(object))
    roots.push_back(object);
  if (const auto queue = ofQueue_.find(object); queue != ofQueue_.end())
    std::ranges::copy_if(queue->second, std::back_inserter(roots), [&](Index command) {
      return edges == &Command::earlier ? precedes(command, step) : !precedes(step, command);
    });
  return closure(std::move(roots), edges);
}

void Commands::on(Index command, CommandLife::Event event, std::string_view what) {
  if (const std::optional<Rule> broken = commands_.at(command).life.on(event))
    blameStep(command, *broken, "command {} {}", action(command).step.made, what);
}

/// Gives the command's machine what has happened since the last batch.
void Commands::advance(Index step) {
  using enum CommandLife::Event;
  Command &command = commands_.at(step);
  const CommandRecord &seen = record(step);
  if (command.excused)
    on(step, Excused, "");
  // A transfer's times are those at which it was first seen to be done, so two may be equal.
  const std::uint64_t by = seen.started != 0 ? seen.started : UINT64_MAX;
  if (std::ranges::all_of(command.earlier, [&](Index earlier) {
        return record(earlier).ended != 0 && record(earlier).ended <= by;
      }))
    on(step, Unblocked, "");
  if (seen.started != 0 && !std::exchange(command.started, true)) {
    // Even a failure excuses no start while an earlier task is running.
    for (const Index earlier : command.earlier)
      if (const CommandRecord &other = record(earlier);
          action(earlier).step.verb != Verb::Transfer && other.started != 0 &&
          (other.ended == 0 || other.ended > by))
        blameStep(step, Rule::WrongOrder, "command {} started before {} had ended",
                  action(step).step.made, action(earlier).step.made);
    on(step, Started, "started before a command that it follows had ended");
  }
  if (seen.runs > 1)
    on(step, Started, "ran more than once");
  if (seen.ended != 0 && !std::exchange(command.ended, true))
    on(step, Ended, "");
  if (seen.released != 0)
    on(step, Released, "was destroyed before it had run");
}

/// No thread of the subject's can go on now.
void Commands::settle() {
  const auto isShut = [&](Index step) {
    return action(step).step.verb == Verb::Gate && record(step).started != 0 &&
           record(step).ended == 0;
  };
  const bool anyShut = std::ranges::any_of(open_, isShut);
  for (const Index step : open_) {
    const bool isTask = action(step).step.verb != Verb::Transfer;
    if (exited_)
      on(step, CommandLife::Event::Exited, "was not finished by exit");
    if (!isTask ||
        (anyShut && std::ranges::any_of(closure({step}, &Command::perhapsEarlier), isShut)))
      continue;
    on(step, CommandLife::Event::Settled,
       record(step).ended != 0 ? "is over, but is kept"
                               : "is held up, though it follows from no closed gate");
  }
  std::erase_if(open_, [&](Index step) {
    return action(step).step.verb == Verb::Transfer ? record(step).ended != 0
                                                    : record(step).released != 0;
  });
}

void Commands::checkOutcome(Index step, bool exits) const {
  const Verb verb = action(step).step.verb;
  const Observation &seen = seen_[step];
  const bool asks = verb == Verb::Join || verb == Verb::Status;
  if (!asks && !submits(verb))
    return;
  if (seen.outcome == Outcome::Done && exited_ && !asks)
    blameStep(step, Rule::AfterShutdown, "the step worked, though the runtime has shut down");
  if (seen.outcome == Outcome::Done)
    return;
  if (!failed_ && (asks || !(exited_ || exits)))
    blameStep(step, Rule::SpuriousError, "the step should work, but failed: {}", seen.error);
  if (!asks && verb != Verb::Transfer && (record(step).runs != 0 || record(step).released == 0))
    blameStep(step, record(step).runs != 0 ? Rule::WrongOrder : Rule::Leak,
              "the task was refused, but has run or is kept");
}

/// When no thread can go on, the executor opens the gates. A step may need that only if it waits
/// for one of them.
void Commands::checkStalls(Index step) const {
  const Verb verb = action(step).step.verb;
  if (seen_[step].stalls.empty() || verb == Verb::Exit || failed_)
    return;
  const std::vector<Index> awaited =
      verb == Verb::Join ? joined(step, &Command::perhapsEarlier) : std::vector<Index>();
  for (const std::uint64_t time : seen_[step].stalls)
    if (std::ranges::none_of(awaited, [&](Index each) {
          return commands_.at(each).excused ||
                 (action(each).step.verb == Verb::Gate && record(each).started < time &&
                  record(each).ended > time);
        }))
      blameStep(step, Rule::NeedlessWait,
                "the step waited for a host task that it does not follow");
}

void Commands::checkJoin(Index step) {
  const Index object = action(step).uses.front();
  for (const Index each : joined(step, &Command::earlier)) {
    const CommandRecord &seen = record(each);
    const std::string &name = action(each).step.made;
    const bool isTask = action(each).step.verb != Verb::Transfer;
    const std::uint64_t over = isTask ? seen.released : seen.ended;
    if ((over == 0 || over > seen_[step].ended) && (isTask || !commands_.at(each).excused))
      blameStep(step,
                seen.ended != 0 && seen.ended < seen_[step].ended ? Rule::Leak : Rule::WrongOrder,
                "the wait has ended, but command {} has not run, or is kept", name);
    // A queue's handler gets the errors of that queue. An event brings those of all that it
    // follows.
    if (action(each).step.flag && seen.ended != 0 && seen.deliveries == 0 && !failed_ &&
        (commands_.contains(object) || queueOf(each) == object))
      blameStep(step, Rule::MissedError, "task {} threw, and no handler has been told", name);
  }
}

void Commands::checkStatus(Index step) {
  const Index command = action(step).uses.front();
  const CommandRecord &seen = record(command);
  const bool isTask = action(command).step.verb != Verb::Transfer;
  if (commands_.at(command).excused)
    return;
  if (seen_[step].answer && (seen.ended == 0 || seen.ended > seen_[step].ended))
    blameStep(step, Rule::WrongOrder, "command {} is called complete, but has not run",
              action(command).step.made);
  // Two threads that submit at once may each cover the other's work.
  if (!seen_[step].answer && action(step).block == 0 && seen.ended != 0 &&
      seen.ended < seen_[step].began && (isTask || (seen.seenOnDevice && !hadBlock_)))
    blameStep(step, Rule::NeedlessWait, "command {} is over, but is not called complete",
              action(command).step.made);
}

void Commands::checkEnd(bool last) {
  if (!last)
    return;
  for (const auto &[step, command] : commands_) {
    const unsigned due = action(step).step.flag && record(step).ended != 0 ? 1 : 0;
    if (record(step).deliveries > due || (record(step).deliveries < due && !failed_))
      blameStep(step, record(step).deliveries > due ? Rule::SpuriousError : Rule::MissedError,
                "the error of task {} reached a handler {} times", action(step).step.made,
                record(step).deliveries);
  }
}

} // namespace tenure::model
