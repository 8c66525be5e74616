// The interpreter's steps on memory, host callbacks and events.
#include "step_interpreter.h"

#include "sides.h"

#include <algorithm>
#include <bit>

namespace tenure::executor {
namespace {

using model::Action;
using model::Verb;

constexpr std::size_t allocationSize = sizeof(model::Words);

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
    record_.releasedByDriver = On::side() != Side::Subject;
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

MemoryKind StepInterpreter::kindOf(const Action &allocation) {
  constexpr std::array kinds{MemoryKind::Device, MemoryKind::Host, MemoryKind::Shared};
  static_assert(kinds.size() == model::pageableMemory);
  return kinds.at(allocation.step.number);
}

Subject::Object StepInterpreter::allocate(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &context = used(step, 0);
  void *address = parts_.seen[step].words.data();
  if (!action.makesPageable()) {
    constexpr std::size_t page = 4096;
    const std::size_t alignment = action.step.flag ? page : 0;
    address = inSubject([&] {
      return subject_->allocate(context, kindOf(action), allocationSize, action.device, alignment);
    });
    if (address == nullptr)
      throw NullAllocation();
    if (alignment != 0 && std::bit_cast<std::uintptr_t>(address) % alignment != 0)
      parts_.seen[step].objection = "the allocation is not aligned as was asked";
  }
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
  if (parts_.script.actions[action.uses[0]].makesPageable() ||
      (careful && std::ranges::any_of(memory.usedAt, unfinished)))
    return;
  const std::uint64_t before = parts_.interceptor.frees(action.context);
  inSubject([&] { subject_->free(context.object, memory.address); });
  // Another project's contexts need not be the offload layer's, so its calls are counted by step.
  parts_.seen[step].answer =
      parts_.state.claims(TENURE_FREES_AT_ONCE) &&
      (parts_.state.external ? !parts_.interceptor.freedIn(step)
                             : parts_.interceptor.frees(action.context) == before);
}

void StepInterpreter::fill(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &queue = used(step, 1);
  auto *const to = static_cast<std::byte *>(memory_.at(action.uses[0]).address);
  const std::array twice{action.step.number, action.step.number};
  constexpr std::size_t word = sizeof twice[0];
  const auto part = [&](std::size_t offset, std::size_t size, std::size_t patternSize) {
    const auto pattern = std::as_bytes(std::span(twice)).subspan(offset % word, patternSize);
    inSubject([&] { subject_->fill(queue, to + offset, pattern, size); });
  };
  if (!action.step.flag)
    return part(0, allocationSize, word);
  // The misaligned part comes last, so that it shows if it writes outside its range.
  const std::size_t begin = 1 + (step % (word - 1));
  const std::size_t end = begin + allocationSize - word;
  for (std::size_t offset = 0; offset < allocationSize; ++offset)
    if (offset < begin || offset >= end)
      part(offset, 1, 1);
  part(begin, end - begin, word);
}

void StepInterpreter::copyMemory(Index step) {
  const Action &action = parts_.script.actions[step];
  const Object &queue = used(step, action.uses.size() - 1);
  const auto *from = static_cast<const std::byte *>(memory_.at(action.uses[0]).address);
  auto *const to =
      static_cast<std::byte *>(action.step.verb == Verb::Copy ? memory_.at(action.uses[1]).address
                                                              : parts_.seen[step].words.data());
  const std::size_t split = action.step.flag ? 1 + (step % (allocationSize - 1)) : 0;
  inSubject([&] { subject_->copyMemory(queue, to + split, from + split, allocationSize - split); });
  if (split != 0)
    inSubject([&] { subject_->copyMemory(queue, to, from, split); });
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
  const Verb verb = parts_.script.actions[step].step.verb;
  if (verb == Verb::Check)
    return inSubject([&] { subject_->checkAsserts(waited); });
  inSubject([&] { event ? subject_->waitForEvent(waited) : subject_->wait(waited); });
  if (verb == Verb::Fetch)
    parts_.seen[step].value = parts_.seen[step].words.back();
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
  if (seen.outcome == model::Outcome::Done &&
      (action.step.is(model::StepInfo::Launches) || verb == Verb::Call))
    queues_[action.uses.back()].latest = step;
  if (seen.waitOutcome == model::Outcome::Done || verb == Verb::Misuse) // It has left no work.
    return;
  for (std::size_t i = 0; i + 1 < action.uses.size(); ++i)
    if (const auto memory = memory_.find(action.uses[i]); memory != memory_.end())
      memory->second.usedAt[action.uses.back()] = seen.ended;
}

} // namespace tenure::executor
