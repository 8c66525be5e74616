// The order in which commands must run, and what a wait or a question must show of them.
#include "tenure/models/commands.h"

#include "tenure/models/violate.h"

#include <algorithm>
#include <ranges>

namespace tenure::model {
namespace {

constexpr std::uint64_t never = UINT64_MAX;

} // namespace

Commands::Kind Commands::kindOf(Verb verb) {
  switch (verb) {
  case Verb::Task:
  case Verb::Gate:
  case Verb::Visit:
    return Kind::Task;
  case Verb::Transfer:
  case Verb::Peek:
    return Kind::Transfer;
  case Verb::Store:
  case Verb::Move:
    return Kind::Unseen;
  case Verb::Access:
  case Verb::Hold:
    return Kind::HostAccess;
  default:
    return Kind::None;
  }
}

std::string Commands::nameOf(Index command) const {
  const Step &step = action(command).step;
  return kindOf(step.verb) == Kind::HostAccess ? "the host accessor to " + step.uses.front()
                                               : "command " + step.made;
}

void Commands::checkBatch(Index begin, Index end) {
  batch_ = begin;
  hadBlock_ = hadBlock_ || action(begin).block != 0;
  noteTrouble(begin, end);
  auto steps = std::views::iota(begin, end) | std::views::filter([&](Index step) {
                 return seen_[step].outcome != Outcome::Skipped;
               });
  const std::size_t firstNew = open_.size();
  for (const Index step : steps)
    add(step);
  for (const Index command : open_ | std::views::drop(firstNew))
    addEdges(command);
  for (const Index step : steps)
    checkOutcome(step);
  for (const Index command : open_)
    excuse(command);
  for (const Index command : open_)
    advance(command);
  for (const Index step : steps) {
    if (!now_.taskExits) // A wait for its queue waits for that task, and so for every gate.
      checkStalls(step);
    checkDeviceWaits(step);
    if (action(step).step.verb == Verb::Join && seen_[step].outcome == Outcome::Done)
      checkJoin(step);
    if (action(step).step.verb == Verb::Status && seen_[step].outcome == Outcome::Done)
      checkStatus(step);
  }
  exited_ = exited_ || now_.exits;
  noteEnds();
  settle();
  if (end == script_.actions.size())
    checkErrors();
}

void Commands::add(Index step) {
  const Kind kind = kindOf(action(step).step.verb);
  const bool refused = seen_[step].outcome != Outcome::Done;
  if (kind == Kind::None || (refused && !action(step).step.is(StepInfo::UsesBuffer)) ||
      !whyInvalid(script_, step).empty())
    return;
  commands_[step] = {.kind = kind, .refused = refused};
  if (kind != Kind::HostAccess)
    ofQueue_[queueOf(step)].push_back(step);
  for (const BufferUse &use : bufferUsesOf(script_, step))
    ofBuffer_[use.buffer].push_back(step);
  open_.push_back(step);
}

void Commands::addEdges(Index step) {
  Command &command = commands_.at(step);
  for (const Index used : action(step).uses)
    if (action(used).made == ObjectKind::Command)
      command.declared.push_back(used);
  command.perhapsEarlier = command.declared;
  // Those of earlier batches follow one another, so the latest batch's stand for them all.
  Index latestBatch = none;
  if (command.kind != Kind::HostAccess && action(queueOf(step)).step.flag)
    for (const Index other : ofQueue_.at(queueOf(step)) | std::views::reverse) {
      const Index batch = action(other).block != 0 ? action(other).block : none - 1 - other;
      const bool refused = commands_.at(other).refused;
      if (latestBatch != none && batch != latestBatch)
        break;
      if (other < batch_ && !refused)
        latestBatch = batch;
      if (precedes(other, step) && !refused)
        command.declared.push_back(other);
      if (other != step && !precedes(step, other))
        command.perhapsEarlier.push_back(other);
    }
  command.earlier = command.declared;
  for (const BufferUse &use : bufferUsesOf(script_, step))
    addBufferEdges(step, use);
}

/// A command that writes all of `use` follows whatever conflicts with that in the batches before.
void Commands::addBufferEdges(Index step, const BufferUse &use) {
  Command &command = commands_.at(step);
  Index covering = none;
  for (const Index other : ofBuffer_.at(use.buffer) | std::views::reverse) {
    if (covering != none &&
        (action(other).block == 0 || action(other).block != action(covering).block))
      break;
    for (const BufferUse &theirs : bufferUsesOf(script_, other)) {
      if (other == step || precedes(step, other) || !use.conflictsWith(theirs))
        continue;
      command.perhapsEarlier.push_back(other);
      if (!precedes(other, step) || commands_.at(other).refused)
        continue;
      command.earlier.push_back(other);
      if (theirs.writes && theirs.whole.covers(use.whole))
        covering = other;
    }
  }
}

std::vector<Index> Commands::closure(std::vector<Index> from, Edges edges) const {
  std::set<Index> known(from.begin(), from.end());
  for (std::size_t next = 0; next < from.size(); ++next)
    for (const Index earlier : commands_.at(from[next]).*edges)
      if (known.insert(earlier).second)
        from.push_back(earlier);
  return from;
}

bool Commands::isShut(Index command) const {
  const Verb verb = action(command).step.verb;
  return (verb == Verb::Gate || verb == Verb::Hold) && record(command).started != 0 &&
         record(command).ended == 0;
}

/// A gate that is closed counts as behind itself.
bool Commands::isBehindGate(Index command, Edges edges) const {
  const auto shut = [&](Index each) { return isShut(each); };
  return std::ranges::any_of(open_, shut) && std::ranges::any_of(closure({command}, edges), shut);
}

std::vector<Index> Commands::awaited(Index step, Edges edges) const {
  std::vector<Index> roots;
  const bool surely = edges != &Command::perhapsEarlier;
  if (action(step).step.verb == Verb::Join) {
    const Index object = action(step).uses.front();
    if (commands_.contains(object))
      roots.push_back(object);
    if (const auto queue = ofQueue_.find(object); queue != ofQueue_.end())
      std::ranges::copy_if(queue->second, std::back_inserter(roots), [&](Index command) {
        return surely ? precedes(command, step) && !commands_.at(command).refused
                      : !precedes(step, command);
      });
  } else if (kindOf(action(step).step.verb) == Kind::HostAccess && commands_.contains(step)) {
    roots = commands_.at(step).*edges;
  }
  for (const auto &[buffer, uses] : ofBuffer_)
    if (!surely && seen_[buffer].buffer.endedIn == step && waitsAtItsEnd(action(buffer).step))
      roots.insert(roots.end(), uses.begin(), uses.end());
  return closure(std::move(roots), edges);
}

/// The time by which all that the command follows had ended, but for what a failure has kept from
/// running. Such a command may have failed to wait for a device, so beyond it only the host counts.
std::uint64_t Commands::clearAt(Index command) const {
  std::uint64_t latest = 0;
  std::set<std::pair<Index, bool>> known;
  for (std::vector<std::pair<Index, bool>> next{{command, false}}; !next.empty();) {
    const auto [step, pastFailure] = next.back();
    next.pop_back();
    for (const Index earlier : commands_.at(step).earlier) {
      const Command &other = commands_.at(earlier);
      const CommandRecord &seen = record(earlier);
      const bool passed = other.kind == Kind::Unseen || (other.excused && seen.started == 0) ||
                          (pastFailure && other.kind == Kind::Transfer);
      const std::pair further{earlier, pastFailure || other.excused};
      if (!passed)
        latest = std::max(latest, seen.ended != 0 ? seen.ended : never);
      else if (other.clearAt && !pastFailure)
        latest = std::max(latest, *other.clearAt);
      else if (known.insert(further).second)
        next.push_back(further);
    }
  }
  return latest;
}

void Commands::on(Index command, CommandLife::Event event, std::string_view what) {
  if (const std::optional<Rule> broken = commands_.at(command).life.on(event))
    blameStep(command, *broken, "{} {}", nameOf(command), what);
}

/// Gives the command's machine what has happened since the last batch.
void Commands::advance(Index step) {
  using enum CommandLife::Event;
  Command &command = commands_.at(step);
  const CommandRecord &seen = record(step);
  if (command.refused)
    return;
  const std::uint64_t clear = clearAt(step);
  if (command.kind == Kind::Unseen && clear != never && !command.excused)
    command.clearAt = clear;
  // A transfer's times are those at which it was first seen to be done, so two may be equal.
  if (clear != never && (seen.started == 0 || clear <= seen.started))
    on(step, Unblocked, "");
  else if (seen.started != 0 && !command.started) // Not even a failure excuses this.
    blameStep(step, Rule::WrongOrder, "{} started before a command that it follows had ended",
              nameOf(step));
  if (command.excused)
    on(step, Excused, "");
  if (seen.started != 0 && !std::exchange(command.started, true))
    on(step, Started, "started before a command that it follows had ended");
  if (seen.runs > 1)
    on(step, Started, "ran more than once");
  if (seen.ended != 0 && !std::exchange(command.ended, true))
    on(step, Ended, "");
  if (seen.released != 0)
    on(step, Released, "was destroyed before it had run");
}

/// No thread of the subject's can go on now.
void Commands::settle() {
  for (const Index step : open_) {
    Command &command = commands_.at(step);
    if (command.refused || command.kind == Kind::HostAccess)
      continue;
    if (exited_ && !command.leftByExit && command.kind != Kind::Unseen)
      on(step, CommandLife::Event::Exited, "was not finished by exit");
    if (isBehindGate(step, &Command::perhapsEarlier))
      continue;
    if (command.kind != Kind::Task)
      command.issued = true;
    else if (record(step).ended != 0)
      on(step, CommandLife::Event::Settled, "is over, but is kept");
    else if (command.excused && !command.starved && record(step).released == 0)
      blameStep(step, Rule::Leak, "{} has failed, but is kept", nameOf(step));
    else
      on(step, CommandLife::Event::Settled, "is held up, though it follows from no closed gate");
  }
  std::erase_if(open_, [&](Index step) {
    const Command &command = commands_.at(step);
    if (command.refused || command.kind == Kind::Unseen)
      return command.refused || command.issued;
    return (command.kind == Kind::Task ? record(step).released : record(step).ended) != 0;
  });
}

/// When no thread can go on, the executor opens the gates. A step may need that only if it waits
/// for one of them.
void Commands::checkStalls(Index step) const {
  if (seen_[step].stalls.empty() || action(step).step.verb == Verb::Exit)
    return;
  // With no worker to be had, any thread that waits or asks may have taken a gate's job.
  if (std::ranges::any_of(open_, [&](Index each) { return commands_.at(each).starved; }))
    return;
  const std::vector<Index> all = awaited(step, &Command::perhapsEarlier);
  for (const std::uint64_t time : seen_[step].stalls)
    if (std::ranges::none_of(all, [&](Index each) {
          const Verb verb = action(each).step.verb;
          return (verb == Verb::Gate || verb == Verb::Hold) && record(each).started < time &&
                 record(each).ended > time;
        }))
      blameStep(step, Rule::NeedlessWait,
                "the step waited for a host task or a host accessor that it does not follow");
}

/// Only a queue that issues in order may make its caller wait, and only for a command of its own.
void Commands::checkDeviceWaits(Index step) const {
  const Verb verb = action(step).step.verb;
  const bool returnsAtOnce =
      kindOf(verb) == Kind::Task || verb == Verb::Status ||
      (verb == Verb::Transfer && action(queueOf(step)).step.verb == Verb::Concurrent);
  if (returnsAtOnce && seen_[step].waits != 0 && action(step).block == 0 && !everOutOfMemory_ &&
      !now_.failed)
    blameStep(step, Rule::NeedlessWait, "the step waited for the device");
}

void Commands::checkJoin(Index step) {
  const Index object = action(step).uses.front();
  const std::vector<Index> all = awaited(step, &Command::earlier);
  const auto any = [&](bool Command::*flag) {
    return std::ranges::any_of(all, [&](Index each) { return commands_.at(each).*flag; });
  };
  for (const Index each : all) {
    const CommandRecord &seen = record(each);
    const Kind kind = commands_.at(each).kind;
    const std::uint64_t over = kind == Kind::Task ? seen.released : seen.ended;
    if (kind == Kind::Unseen || (kind == Kind::Transfer && any(&Command::excused)))
      continue;
    if (over == 0 || over > seen_[step].ended)
      blameStep(step,
                seen.ended != 0 && seen.ended < seen_[step].ended ? Rule::Leak : Rule::WrongOrder,
                "the wait has ended, but {} has not run, or is kept", nameOf(each));
  }
  // A queue's handler gets the errors of that queue. An event brings those of all that it was
  // declared to follow.
  for (const Index each : awaited(step, &Command::declared))
    if (commands_.at(each).kind == Kind::Task && action(each).step.flag &&
        record(each).ended != 0 && record(each).deliveries == 0 && !any(&Command::starved) &&
        (commands_.contains(object) || queueOf(each) == object))
      blameStep(step, Rule::MissedError, "task {} threw, and no handler has been told",
                action(each).step.made);
}

void Commands::checkStatus(Index step) {
  const Index asked = action(step).uses.front();
  const CommandRecord &seen = record(asked);
  const Command &command = commands_.at(asked);
  if (command.excused)
    return;
  const std::uint64_t over = command.kind == Kind::Unseen ? clearAt(asked)
                             : seen.ended != 0            ? seen.ended
                                                          : never;
  if (seen_[step].answer && over > seen_[step].ended)
    blameStep(step, Rule::WrongOrder, "{} is called complete, but has not run", nameOf(asked));
  // Two threads that submit at once may each cover the other's work.
  if (!seen_[step].answer && action(step).block == 0 && over < seen_[step].began &&
      (command.kind == Kind::Task || (seen.seenOnDevice && !hadBlock_)))
    blameStep(step, Rule::NeedlessWait, "{} is over, but is not called complete", nameOf(asked));
}

} // namespace tenure::model
