#include "command_steps.h"

#include "sides.h"
#include "tenure/models/buffer_uses.h"

#include <algorithm>

namespace tenure::executor {
namespace {

using model::Verb;

/// What a transfer copies into its step's `value`.
constexpr std::uint32_t transferred = 1;

struct TaskError {
  model::CommandRecord *record;
};

void countDelivery(model::CommandRecord &queue, const std::exception_ptr &error) {
  const On harness(Side::Harness);
  try {
    std::rethrow_exception(error);
  } catch (const TaskError &thrown) {
    ++thrown.record->deliveries;
  } catch (...) {
    ++queue.errors;
  }
}

CommandSteps *runningSteps = nullptr;

} // namespace

// A subject with a graph is linked to call these in place of std::thread's own.
TENURE_API void
startSubjectThread(std::thread *, std::unique_ptr<std::thread::_State> state, void (*)()) asm(
    "__wrap__ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE");
TENURE_API void detachSubjectThread(std::thread *) asm("__wrap__ZNSt6thread6detachEv");

void startSubjectThread(std::thread * /*thread*/, std::unique_ptr<std::thread::_State> state,
                        void (* /*unused*/)()) {
  const On harness(Side::Harness);
  const auto body = [owned = state.get()] {
    inSubject([&] { std::unique_ptr<std::thread::_State>(owned)->_M_run(); });
    runningSteps->noteWorkerDone();
  };
  if (!runningSteps->startThread(body))
    throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again));
  std::ignore = state.release();
}

void detachSubjectThread(std::thread * /*thread*/) {}

/// What a host task holds. Its destructor is the user's code, like the task itself.
class CommandSteps::Task {
public:
  Task(CommandSteps &steps, Index step) : steps_(steps), step_(step) {}
  Task(const Task &) = delete;
  Task &operator=(const Task &) = delete;

  ~Task() {
    const On harness(Side::Harness);
    steps_.parts_.interceptor.checkNoLockHeld("the destructor of a host task");
    model::CommandRecord &record = steps_.parts_.seen[step_].command;
    record.released = steps_.parts_.now();
  }

  void run() const { steps_.runTask(step_); }

private:
  CommandSteps &steps_;
  Index step_;
};

CommandSteps::CommandSteps(Parts parts, Subject &subject)
    : parts_(std::move(parts)), subject_(subject) {
  for (const model::Action &action : parts_.script.actions)
    firstFree_ = std::max<scheduler::ThreadId>(firstFree_, action.thread + 1U);
  runningSteps = this;
}

CommandSteps::~CommandSteps() { runningSteps = nullptr; }

Subject::Object CommandSteps::act(Index step, std::span<const Object *const> uses) {
  const model::Action &action = parts_.script.actions[step];
  const Object &first = *uses.front();
  model::Observation &seen = parts_.seen[step];
  switch (action.step.verb) {
  case Verb::Ordered:
  case Verb::Concurrent: {
    const GraphSubject::Mode mode{action.step.verb == Verb::Concurrent, action.step.flag};
    const GraphSubject::OnError onError = [&queue = seen.command](const std::exception_ptr &error) {
      countDelivery(queue, error);
    };
    return inSubject([&] {
      Object context = subject_.graph()->keepContext(first);
      Object made = subject_.graph()->graphQueue(first, action.device, mode, onError);
      const On harness(Side::Harness);
      queues_[step].context = std::move(context);
      return made;
    });
  }
  case Verb::Open:
    open(action.uses.front());
    return nullptr;
  case Verb::Join:
    inSubject([&] {
      subject_.graph()->join(first, parts_.script.actions[action.uses.front()].made ==
                                        model::ObjectKind::GraphQueue);
    });
    break;
  case Verb::Status:
    seen.answer = inSubject([&] { return subject_.finished(first); });
    break;
  case Verb::Exit:
    exitFromTask(step, first);
    break;
  default:
    return submit(step, uses);
  }
  noteTransfers();
  return nullptr;
}

Subject::Object CommandSteps::submit(Index step, std::span<const Object *const> uses) {
  const model::Action &action = parts_.script.actions[step];
  model::Observation &seen = parts_.seen[step];
  GraphSubject &graph = *subject_.graph();
  noteCommand(step);
  if (action.step.verb != Verb::Transfer) {
    std::function<void()> task = taskFor(step);
    return inSubject(
        [&] { return graph.hostTask(*uses.front(), uses.subspan(1), std::move(task)); });
  }
  watchTransfer(step, [&seen] { return seen.value == transferred; });
  seen.command.seenOnDevice = !parts_.state.setup.gpu;
  return inSubject(
      [&] { return graph.transfer(*uses.front(), uses.subspan(1), seen.value, transferred); });
}

void CommandSteps::noteCommand(Index step) {
  queues_.at(parts_.script.actions[step].uses.front()).commands.push_back(step);
}

std::function<void()> CommandSteps::taskFor(Index step) {
  return [task = std::make_shared<const Task>(*this, step)] { task->run(); };
}

/// If the subject does not run the task, or another has exited, the step's own thread exits.
void CommandSteps::exitFromTask(Index step, const Object &queue) {
  const model::CommandRecord &record = parts_.seen[step].command;
  if (!std::exchange(taskHasExited_, true)) {
    try {
      std::function<void()> task = taskFor(step);
      inSubject([&] {
        Object event = subject_.graph()->hostTask(queue, {}, std::move(task));
        subject_.graph()->join(event, false);
      });
    } catch (const std::exception &) { // NOLINT(bugprone-empty-catch): a failure was injected.
    }
  }
  if (record.ended == 0)
    inSubject([&] { subject_.shutDown(); });
}

void CommandSteps::runTask(Index step) {
  const On harness(Side::Harness);
  Scheduler &scheduler = parts_.state.scheduler;
  const model::Step &written = parts_.script.actions[step].step;
  model::CommandRecord &record = parts_.seen[step].command;
  parts_.interceptor.checkNoLockHeld("a host task");
  noteTransfers();
  ++record.runs;
  record.started = parts_.now();
  if (written.verb == Verb::Exit)
    inSubject([&] { subject_.shutDown(); });
  if (written.verb == Verb::Gate)
    standAtGate(step);
  scheduler.point({scheduler::PointKind::End}, &record);
  noteTransfers();
  record.ended = parts_.now();
  if (written.flag)
    throw TaskError{&record}; // NOLINT(bugprone-std-exception-baseclass): a user's may be anything.
}

void CommandSteps::standAtGate(Index step) {
  Scheduler &scheduler = parts_.state.scheduler;
  const model::CommandRecord &record = parts_.seen[step].command;
  if (record.open)
    return;
  // A subject that cannot start a thread may run the task on one of the scenario's.
  const std::size_t own = scheduler.current() >= firstFree_ ? 1 : 0;
  shut_.push_back(step);
  waiting_ += own;
  handOver(this);
  scheduler.notify(this);
  while (!record.open)
    scheduler.wait(scheduler::Wait::Deadline, &record);
  waiting_ -= own;
  std::erase(shut_, step);
}

void CommandSteps::open(Index gate) {
  if (model::CommandRecord &record = parts_.seen[gate].command; !std::exchange(record.open, true))
    parts_.state.scheduler.notify(&record);
}

void CommandSteps::watchTransfer(Index step, std::function<bool()> isDone) {
  transfers_.emplace_back(step, std::move(isDone));
}

void CommandSteps::noteTransfers() {
  const std::uint64_t time = parts_.now();
  std::erase_if(transfers_, [&](const auto &transfer) {
    model::CommandRecord &record = parts_.seen[transfer.first].command;
    if (transfer.second())
      record.started = record.ended = time;
    return record.ended != 0;
  });
}

bool CommandSteps::startThread(std::function<void()> body) {
  Scheduler &scheduler = parts_.state.scheduler;
  // From the top down, so that a `with switch` line means the same thread in a smaller scenario.
  scheduler::ThreadId id = limits::threads;
  while (id >= firstFree_ && scheduler.thread(id).isAlive())
    --id;
  if (id < firstFree_) {
    ++parts_.seen[parts_.choices.step()].workerFaults;
    return false;
  }
  ++threads_;
  parts_.choices.addSubjectThread(id);
  parts_.state.blocks.start(id, [this, body = std::move(body)] {
    body();
    --threads_;
    handOver(this);
    parts_.state.scheduler.notify(this);
  });
  return true;
}

bool CommandSteps::openGates() {
  const auto isShut = [&](Index gate) { return !parts_.seen[gate].command.open; };
  if (std::ranges::none_of(shut_, isShut))
    return false;
  const std::uint64_t time = parts_.now();
  for (model::Observation &seen : parts_.seen.subspan(batch_))
    if (seen.began != 0 && seen.ended == 0)
      seen.stalls.push_back(time);
  for (const Index gate : shut_)
    parts_.seen[gate].command.open = true;
  return true;
}

/// A buffer has memory in the contexts that have used it. A command that has failed may hold the
/// events of any earlier one.
bool CommandSteps::isInUse(Index queue, std::span<const Object> objects) const {
  const auto isAlive = [&](const model::BufferUse &use) {
    return parts_.seen[use.buffer].buffer.ended == 0;
  };
  const auto isHeld = [&](Index command) {
    return objects[command] || std::ranges::any_of(bufferUsesOf(parts_.script, command), isAlive);
  };
  const std::vector<Index> &own = queues_.at(queue).commands;
  const auto mayHoldOwn = [&](Index command) {
    return !own.empty() && std::ranges::min(own) < failedBy_ && command < failedBy_ &&
           isHeld(command);
  };
  return objects[queue] || std::ranges::any_of(own, isHeld) ||
         std::ranges::any_of(queues_, [&](const auto &other) {
           return failedBy_ != 0 && std::ranges::any_of(other.second.commands, mayHoldOwn);
         });
}

void CommandSteps::settle(Index begin, Index end, std::span<const Object> objects) {
  batch_ = end;
  const auto isOpen = [&](Index gate) { return parts_.seen[gate].command.open; };
  while (threads_ != waiting_ || std::ranges::any_of(shut_, isOpen))
    parts_.state.scheduler.wait(scheduler::Wait::Group, this);
  for (const model::Observation &seen : parts_.seen.subspan(begin, end - begin))
    failedBy_ = seen.faults + seen.workerFaults != 0 ? end : failedBy_;
  const auto verbOf = [&](Index step) { return parts_.script.actions[step].step.verb; };
  drained_ = drained_ || (end == begin + 1 && verbOf(begin) == Verb::Exit && !held_ &&
                          parts_.seen[begin].outcome == model::Outcome::Done);
  held_ = std::ranges::count(shut_, Verb::Hold, verbOf) != 0;
  stranded_ = (!std::exchange(workerDone_, false) && stranded_) ||
              std::ranges::any_of(parts_.seen.subspan(begin, end - begin),
                                  &model::Observation::ranOutOfMemory);
  takeOver(this); // The model lets later steps rely on what the subject's threads have done.
  if (queues_.empty() && transfers_.empty())
    return;
  const bool idle = shut_.empty() && (!stranded_ || drained_);
  for (auto next = queues_.begin(); next != queues_.end();) {
    const auto entry = next++;
    auto &[queue, held] = *entry;
    if (!idle || isInUse(queue, objects))
      continue;
    inSubject([&] { subject_.drop(held.context); });
    parts_.seen[queue].command.released = parts_.now();
    queues_.erase(entry);
  }
  noteTransfers();
}

void CommandSteps::dropEverything() {
  for (auto &[queue, held] : queues_)
    inSubject([&] { subject_.drop(held.context); });
}

} // namespace tenure::executor
