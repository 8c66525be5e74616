// The interpreter's steps on memory, host callbacks and events.
#include "step_interpreter.h"

#include "sides.h"

#include <algorithm>

namespace tenure::executor {
namespace {

using model::Action;
using model::Verb;

/// A fetch reads the last word, so that a fill or a copy that stops short shows.
constexpr std::size_t words = 4;
constexpr std::size_t allocationSize = words * sizeof(std::uint32_t);

/// What a host callback holds. Its destructor is user code, like the callback itself.
class Captured {
public:
  Captured(model::CallbackRecord &record, const model::Observation *ahead,
           const CallInterceptor &interceptor)
      : record_(record), ahead_(ahead), interceptor_(interceptor) {}
  Captured(const Captured &) = delete;
  Captured &operator=(const Captured &) = delete;

  ~Captured() {
    record_.released = true;
    if (!On::subject()) // On a driver's thread, which the scheduler knows nothing of.
      return;
    const On side(Side::Harness);
    interceptor_.checkNoLockHeld("the destructor of a host callback");
  }

  void run() const {
    ++record_.runs;
    record_.early = ahead_ != nullptr && !ahead_->hasRun();
  }

private:
  model::CallbackRecord &record_;
  const model::Observation *ahead_;
  const CallInterceptor &interceptor_;
};

} // namespace

Subject::Object StepInterpreter::allocate(Index step) {
  constexpr std::array kinds{MemoryKind::Device, MemoryKind::Host, MemoryKind::Shared};
  static_assert(kinds.size() == model::memoryKinds.size());
  const Action &action = parts_.script.actions[step];
  const Object &context = used(step, 0);
  void *const address = inSubject([&] {
    return subject_->allocate(context, kinds.at(action.step.number), allocationSize, action.device);
  });
  memory_[step].address = address;
  return inSubject([&] { return subject_->copy(context); });
}

void StepInterpreter::free(Index step) {
  const Action &action = parts_.script.actions[step];
  const Held context{*subject_, std::move(objects_[action.uses[0]])};
  const Memory memory = std::move(memory_.extract(action.uses[0]).mapped());
  const auto unfinished = [&](const auto &use) {
    return use.second > queues_[use.first].finishedBy;
  };
  // The scenario's author could not have foreseen that a failure would undo one of its waits.
  const bool careful = action.step.flag || parts_.choices.improvisedFault();
  if (careful && std::ranges::any_of(memory.usedAt, unfinished))
    return;
  const std::uint64_t before = parts_.interceptor.frees(action.context);
  inSubject([&] { subject_->free(context.object, memory.address); });
  parts_.seen[step].answer = parts_.interceptor.frees(action.context) == before;
}

void StepInterpreter::accessMemory(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &queue = used(step, action.uses.size() - 1);
  auto *const first = static_cast<std::uint32_t *>(memory_.at(action.uses[0]).address);
  void *const to = action.step.verb == Verb::Copy ? memory_.at(action.uses[1]).address : nullptr;
  std::uint32_t &fetched = parts_.seen[step].value;
  inSubject([&] {
    if (action.step.verb == Verb::Fill)
      subject_->fill(queue, first, action.step.number, allocationSize);
    else if (action.step.verb == Verb::Copy)
      subject_->copyMemory(queue, to, first, allocationSize);
    else
      subject_->copyMemory(queue, &fetched, first + words - 1, sizeof fetched);
  });
}

void StepInterpreter::call(Index step) {
  const Object &queue = used(step, 0);
  const Index ahead = queues_[parts_.script.actions[step].uses[0]].latest;
  std::function<void()> callback = [captured = std::make_shared<const Captured>(
                                        parts_.seen[step].callback,
                                        ahead != model::none ? &parts_.seen[ahead] : nullptr,
                                        parts_.interceptor)] { captured->run(); };
  inSubject([&] { subject_->call(queue, std::move(callback)); });
}

void StepInterpreter::useEvent(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &event = used(step, 0);
  if (action.step.verb == Verb::Await) {
    const Object &queue = used(step, 1);
    return inSubject([&] { subject_->await(queue, event); });
  }
  parts_.seen[step].answer = inSubject([&] { return subject_->finished(event); });
  if (parts_.seen[step].answer)
    sawFinish(action.uses[0], step);
}

void StepInterpreter::wait(Index step) {
  const std::vector<Index> &uses = parts_.script.actions[step].uses;
  const Object &waited = used(step, uses.size() - 1);
  const bool event = parts_.script.actions[uses.back()].made == model::ObjectKind::Event;
  inSubject([&] { event ? subject_->waitForEvent(waited) : subject_->wait(waited); });
  sawFinish(uses.back(), step);
}

/// `waited` is a queue or an event.
void StepInterpreter::sawFinish(Index waited, Index step) {
  const Action &maker = parts_.script.actions[waited];
  const bool event = maker.made == model::ObjectKind::Event;
  std::uint64_t &finishedBy = queues_[event ? maker.uses[0] : waited].finishedBy;
  finishedBy = std::max(finishedBy, parts_.seen[event ? waited : step].began);
}

void StepInterpreter::noteWork(Index step) {
  const Action &action = parts_.script.actions[step];
  const Verb verb = action.step.verb;
  const model::Observation &seen = parts_.seen[step];
  if (action.step.is(model::StepInfo::Launches) || verb == Verb::Call)
    queues_[action.uses.back()].latest = step;
  if (seen.waitOutcome == model::Outcome::Done) // Its work is over.
    return;
  for (std::size_t i = 0; i + 1 < action.uses.size(); ++i)
    if (const auto memory = memory_.find(action.uses[i]); memory != memory_.end())
      memory->second.usedAt[action.uses.back()] = seen.ended;
}

} // namespace tenure::executor
