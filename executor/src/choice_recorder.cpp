#include "choice_recorder.h"

#include <algorithm>

namespace tenure::executor {

ChoiceRecorder::ChoiceRecorder(const Scenario &scenario, Strategy &strategy,
                               const Scheduler &scheduler, RunLog &log, model::Situations &reached)
    : scenario_(scenario), strategy_(strategy), scheduler_(scheduler), log_(log),
      reached_(reached) {}

void ChoiceRecorder::enter(Index step) {
  threads_.at(scheduler_.current()) = {.step = step};
  log_.enter(step);
  log_.record({.step = step});
}

bool ChoiceRecorder::mayReuse() const {
  return strategy_.mayReuse() || scenario_.count(Topic::Reuse) != 0;
}

std::optional<unsigned> ChoiceRecorder::scripted(Index step, const mock::Question &question,
                                                 std::uint32_t occurrence) {
  for (const Choice &choice : scenario_.lines[step].choices)
    if (choice.topic == question.topic && choice.op == question.op &&
        (choice.occurrence == 0 || choice.occurrence == occurrence) &&
        (question.answers >> choice.answer & 1) != 0) {
      used_.insert(&choice);
      return choice.answer;
    }
  return std::nullopt;
}

unsigned ChoiceRecorder::decide(const mock::Question &question, std::optional<unsigned> given) {
  Thread &thread = threads_.at(scheduler_.current());
  if (thread.step >= scenario_.lines.size()) // The teardown has no lines to keep answers on.
    return question.usual;
  const auto op = static_cast<std::size_t>(question.op);
  const bool reuse = question.topic == Topic::Reuse;
  const std::uint32_t occurrence = ++thread.asked[static_cast<std::size_t>(question.topic)][op];
  if (reuse && occurrence > 1)
    return thread.reuses[op] ? 1 : 0;
  const std::optional<unsigned> written = scripted(thread.step, question, occurrence);
  const unsigned answer = given ? *given : written ? *written : strategy_.choose(question);
  if (answer == question.usual)
    return answer;
  const Choice choice{question.topic, question.op, reuse ? 0 : occurrence, answer};
  thread.reuses[op] = thread.reuses[op] || reuse;
  improvisedFault_ = improvisedFault_ || (choice.topic == Topic::Fault && !written);
  log_.chose(thread.step, choice);
  mark(choice);
  return answer;
}

void ChoiceRecorder::mark(const Choice &choice) {
  using enum model::Situation;
  if (choice.topic == Topic::Reuse) {
    reached_.mark(ContextAtReusedAddress, choice.op == Op::CreateContext);
    reached_.mark(ProgramAtReusedAddress, choice.op == Op::CreateProgram);
    reached_.mark(LibraryAtReusedAddress, choice.op == Op::Map);
    reached_.mark(HeapObjectAtReusedAddress, choice.op == Op::New);
  } else if (choice.topic == Topic::Fault) {
    reached_.mark(FaultInjected);
    reached_.mark(DeviceLost, choice.answer == static_cast<unsigned>(mock::Fault::LostDevice));
  } else if (choice.topic == Topic::Switch) {
    ++log_.totals.switches;
  }
}

void ChoiceRecorder::countMisfits(const Setup &setup) const {
  const auto followed = [&](const Choice &choice) {
    return !(setup.gpu && choice.topic == Topic::Reuse && choice.op < Op::New) &&
           !(setup.freeThreads && choice.topic == Topic::Switch);
  };
  for (Index step = 0; step < scenario_.lines.size(); ++step)
    for (const Choice &choice : scenario_.lines[step].choices)
      if (!used_.contains(&choice) && followed(choice) && log_.misfits++ == 0)
        log_.firstMisfit = step;
}

} // namespace tenure::executor
