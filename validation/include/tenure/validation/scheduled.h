// The questions of the mock and of the fault injector, in the scheduler's terms.
#pragma once

#include "tenure/models/rule.h"
#include "tenure/scheduler/scheduler.h"
#include "tenure/validation/chooser.h"

#include <bit>

namespace tenure::validation {

inline constexpr auto scheduledTopics = std::to_array<std::pair<Topic, scheduler::Topic>>({
    {Topic::Switch, scheduler::Topic::Switch},
    {Topic::Reuse, scheduler::Topic::Reuse},
    {Topic::Completion, scheduler::Topic::Completion},
    {Topic::Loader, scheduler::Topic::Loader},
    {Topic::Fault, scheduler::Topic::Fault},
    {Topic::Stale, scheduler::Topic::Stale},
});

/// To the scheduler, every other `Op` is a call.
inline constexpr auto hostOps = std::to_array<std::pair<Op, scheduler::PointKind>>({
    {Op::New, scheduler::PointKind::New},
    {Op::Map, scheduler::PointKind::Map},
    {Op::Tool, scheduler::PointKind::Tool},
    {Op::Lock, scheduler::PointKind::Lock},
    {Op::Atomic, scheduler::PointKind::Atomic},
    {Op::Wait, scheduler::PointKind::Wait},
    {Op::Notify, scheduler::PointKind::Notify},
    {Op::Start, scheduler::PointKind::Start},
    {Op::Block, scheduler::PointKind::Block},
    {Op::End, scheduler::PointKind::End},
    {Op::Access, scheduler::PointKind::Access},
});
inline constexpr std::uint8_t callKinds = validation::calls.size();
static_assert(callKinds + hostOps.size() == opNames.size());

constexpr scheduler::Point pointOf(Op op) {
  for (const auto &[host, operation] : hostOps)
    if (host == op)
      return {operation};
  return {scheduler::PointKind::Call, static_cast<std::uint8_t>(op)};
}

constexpr Op opOf(scheduler::Point point) {
  for (const auto &[host, operation] : hostOps)
    if (point.is(operation))
      return host;
  return static_cast<Op>(point.call);
}

constexpr scheduler::Topic topicOf(Topic topic) {
  return std::ranges::find(scheduledTopics, topic, [](auto both) { return both.first; })->second;
}

/// `topic` must be one that the mock has.
constexpr Topic topicOf(scheduler::Topic topic) {
  return std::ranges::find(scheduledTopics, topic, [](auto both) { return both.second; })->first;
}

constexpr model::Rule ruleOf(scheduler::StopReason problem) {
  using enum scheduler::StopReason;
  // clang-format off
  switch (problem) {
  case Deadlock: return model::Rule::Deadlock;
  case Hang: return model::Rule::Hang;
  case UseAfterFree: return model::Rule::UseAfterFree;
  case DoubleFree: return model::Rule::DoubleDestroy;
  case DataRace: return model::Rule::DataRace;
  case Leak: return model::Rule::Leak;
  case BadUnlock: break;
  }
  // clang-format on
  return model::Rule::Crash;
}

/// Calls `ask` with `question` as the scheduler would put it for `thread`.
template <class Ask>
unsigned askAs(scheduler::ThreadId thread, const Question &question, const Ask &ask) {
  std::array<unsigned, 64> answers;
  std::size_t count = 0;
  for (std::uint64_t rest = question.answers; rest != 0; rest &= rest - 1)
    answers[count++] = static_cast<unsigned>(std::countr_zero(rest));
  return ask(scheduler::Question{topicOf(question.topic), pointOf(question.op), thread,
                                 std::span(answers).first(count), question.usual});
}

} // namespace tenure::validation
