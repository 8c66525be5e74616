// What a failure or an exit excuses of commands: only those that were under way when it came. Each
// of them that does not run owes an error to its queue's handler.
#include "tenure/models/commands.h"

#include "tenure/models/violate.h"

#include <algorithm>

namespace tenure::model {

void Commands::noteTrouble(Index begin, Index end) {
  now_ = {};
  for (Index step = begin; step < end; ++step) {
    const Observation &seen = seen_[step];
    const Verb verb = action(step).step.verb;
    const bool failed = seen.faults + seen.workerFaults != 0;
    now_.failed = now_.failed || failed;
    now_.callFailed = now_.callFailed || seen.callFaults + seen.workerCallFaults != 0;
    now_.onWorker = now_.onWorker || seen.workerFaults != 0 || (everOutOfMemory_ && failed);
    now_.outOfMemory = now_.outOfMemory || seen.ranOutOfMemory();
    now_.exits = now_.exits || (verb == Verb::Exit && seen.outcome != Outcome::Skipped);
    now_.taskExits = now_.taskExits || (verb == Verb::Exit && !action(step).uses.empty());
    lastWaitMayHaveFailed_ = lastWaitMayHaveFailed_ || seen.workerFaults != 0 ||
                             (failed && (verb == Verb::Drop || verb == Verb::Exit));
    lostDevices_ |= seen.lostDevices;
  }
  everOutOfMemory_ = everOutOfMemory_ || now_.outOfMemory;
  if (now_.exits && !exited_)
    exitWasDisturbed_ = now_.failed || lostDevices_.any() || action(begin).block != 0;
}

/// Whether one of the commands, or of those that they may follow, is for a lost device.
bool Commands::isNearLostDevice(std::vector<Index> commands) const {
  return lostDevices_.any() &&
         std::ranges::any_of(closure(std::move(commands), &Command::perhapsEarlier),
                             [&](Index each) {
                               return commands_.at(each).kind != Kind::HostAccess &&
                                      lostDevices_[action(each).device];
                             });
}

void Commands::excuse(Index step) {
  Command &command = commands_.at(step);
  if (command.kind == Kind::HostAccess)
    return;
  // Nothing is done for a command that is on its device, or has a closed gate before it.
  if ((now_.onWorker || now_.outOfMemory) && !command.issued &&
      !isBehindGate(step, &Command::earlier)) {
    command.excused = true;
    command.starved = command.starved || now_.outOfMemory;
  }
  if (now_.exits) {
    // Exit does not wait for what is behind the task that called it, or behind a host accessor.
    const auto holdsUp = [&](Index each) {
      return commands_.at(each).kind == Kind::HostAccess && std::ranges::count(open_, each) != 0;
    };
    command.leftByExit = command.leftByExit || (now_.taskExits && step >= batch_) ||
                         std::ranges::any_of(closure({step}, &Command::perhapsEarlier), holdsUp);
  }
  command.excused =
      command.excused || command.leftByExit || isNearLostDevice({step}) ||
      (command.kind == Kind::Transfer && lastWaitMayHaveFailed_ && (exited_ || now_.exits));
}

void Commands::noteEnds() {
  for (const auto &[buffer, uses] : ofBuffer_)
    if (seen_[buffer].buffer.ended != 0 && !ends_.contains(buffer)) {
      Trouble &end = ends_[buffer] = now_;
      end.failed = end.failed || (exited_ && exitWasDisturbed_) || isNearLostDevice(uses);
    }
}

bool Commands::mayHaveFailed(Index step) const {
  const auto found = commands_.find(step);
  return found != commands_.end() &&
         (found->second.refused || (found->second.excused && record(step).started == 0));
}

bool Commands::mayBeReported(Index step) const {
  const auto found = commands_.find(step);
  return found != commands_.end() && found->second.kind != Kind::HostAccess &&
         (found->second.starved || record(queueOf(step)).errors != 0);
}

Commands::Trouble Commands::troubleAtEnd(Index buffer) const {
  const auto end = ends_.find(buffer);
  return end != ends_.end() ? end->second : Trouble();
}

/// Whether the step gave a reason to fail that the subject did not cause.
bool Commands::mayFail(Index step) const {
  const Observation &seen = seen_[step];
  const Verb verb = action(step).step.verb;
  const bool asks = verb == Verb::Join || verb == Verb::Status;
  // A `hold` has a thread of its own, whose failures count as a worker's.
  if ((seen.cause == Cause::Fault && seen.faults != 0) || (verb == Verb::Hold && now_.onWorker))
    return true;
  // A worker may have been the one to find a device lost.
  if (lostDevices_.any() &&
      (seen.cause == Cause::DeviceLost || (seen.cause == Cause::Fault && seen.workerFaults != 0)))
    return true;
  if (kindOf(verb) == Kind::HostAccess)
    return (exited_ || now_.exits) && exitWasDisturbed_;
  if (asks) // A wait after exit repeats the error of the wait that exit made.
    return (exited_ || now_.exits) && lastWaitMayHaveFailed_;
  return exited_ || now_.exits;
}

void Commands::checkOutcome(Index step) const {
  const Verb verb = action(step).step.verb;
  const Kind kind = kindOf(verb);
  const Observation &seen = seen_[step];
  if (kind == Kind::None && verb != Verb::Join && verb != Verb::Status)
    return;
  if (seen.outcome == Outcome::Done && exited_ && kind != Kind::None && kind != Kind::HostAccess)
    blameStep(step, Rule::AfterShutdown, "the step worked, though the runtime has shut down");
  if (seen.outcome == Outcome::Done)
    return;
  if (!mayFail(step) && whyInvalid(script_, step).empty())
    blameStep(step, Rule::SpuriousError, "the step should work, but failed: {}", seen.error);
  // A refused use of a buffer keeps its place in the graph, but not its task.
  if (kind == Kind::Task && (record(step).runs != 0 || record(step).released == 0))
    blameStep(step, record(step).runs != 0 ? Rule::WrongOrder : Rule::Leak,
              "the task was refused, but has run or is kept");
}

void Commands::checkErrors() const {
  std::map<Index, std::uint32_t> owed;
  for (const auto &[step, command] : commands_) {
    const CommandRecord &seen = record(step);
    if (command.refused || command.kind == Kind::HostAccess || command.kind == Kind::Unseen)
      continue;
    const bool isTask = command.kind == Kind::Task;
    const unsigned due = isTask && action(step).step.flag && seen.ended != 0 ? 1 : 0;
    if (seen.deliveries > due || (seen.deliveries < due && !command.starved))
      blameStep(step, seen.deliveries > due ? Rule::SpuriousError : Rule::MissedError,
                "the error of task {} reached a handler {} times", action(step).step.made,
                seen.deliveries);
    // A transfer that its device has taken may never be seen to end.
    const bool mayBeOnDevice = !isTask && (lastWaitMayHaveFailed_ || lostDevices_.any());
    if (seen.started == 0 && !command.starved && !mayBeOnDevice &&
        ++owed[queueOf(step)] > record(queueOf(step)).errors)
      blameStep(step, Rule::MissedError, "{} has not run, and no handler has been told",
                nameOf(step));
  }
}

} // namespace tenure::model
