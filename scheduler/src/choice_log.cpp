#include "tenure/scheduler/choice_log.h"

#include <tuple>

namespace tenure::scheduler {
namespace {

auto questionOf(const Choice &choice) {
  return std::tuple(choice.scope, choice.topic, choice.point, choice.occurrence);
}

} // namespace

ChoiceRecorder::ChoiceRecorder(std::vector<Choice> script, Strategy &strategy, ChoiceLog &log)
    : script_(std::move(script)), used_(script_.size()), strategy_(strategy), log_(log) {
  std::ranges::sort(script_, {}, questionOf);
  log.clear();
}

ChoiceRecorder::Thread &ChoiceRecorder::threadAt(ThreadId thread) {
  while (threads_.size() <= thread)
    threads_.push_back({static_cast<Scope>(threads_.size()), {}});
  return threads_[thread];
}

void ChoiceRecorder::enter(ThreadId thread, Scope scope) {
  Thread &entering = threadAt(thread);
  entering.scope = scope;
  entering.counts.clear();
}

bool ChoiceRecorder::mayReuse() const {
  return strategy_.mayReuse() || std::ranges::count(script_, Topic::Reuse, &Choice::topic) != 0;
}

std::optional<unsigned> ChoiceRecorder::scripted(Choice wanted, const Question &question) {
  for (const std::uint32_t occurrence : {wanted.occurrence, 0U}) {
    wanted.occurrence = occurrence;
    for (const Choice &choice :
         std::ranges::equal_range(script_, questionOf(wanted), {}, questionOf))
      if (question.allows(choice.answer)) {
        used_[static_cast<std::size_t>(&choice - script_.data())] = true;
        return choice.answer;
      }
  }
  return std::nullopt;
}

unsigned ChoiceRecorder::decide(const Question &question, std::optional<unsigned> given) {
  Thread &thread = threadAt(countedAs(question.thread));
  if (thread.scope == noScope)
    return question.usual;
  const auto known = std::ranges::find_if(thread.counts, [&](const Count &count) {
    return count.topic == question.topic && count.point == question.point;
  });
  Count &count = known != thread.counts.end()
                     ? *known
                     : thread.counts.emplace_back(Count{question.topic, question.point});
  // An allocator reuses addresses or it does not, so the first answer holds for the whole scope.
  const bool decidedOnce = question.topic == Topic::Reuse;
  if (++count.asked > 1 && decidedOnce)
    return count.firstAnswer;
  Choice choice{thread.scope, question.topic, question.point, count.asked, 0};
  const std::optional<unsigned> written =
      script_.empty() ? std::nullopt : scripted(choice, question);
  choice.answer = given ? *given : written ? *written : strategy_.choose(question);
  if (decidedOnce) {
    count.firstAnswer = choice.answer;
    choice.occurrence = 0;
  }
  if (choice.answer != question.usual) {
    log_.add(choice);
    chose(choice, written.has_value());
  }
  return choice.answer;
}

std::vector<Choice> ChoiceRecorder::unused() const {
  std::vector<Choice> left;
  for (std::size_t i = 0; i < script_.size(); ++i)
    if (!used_[i])
      left.push_back(script_[i]);
  return left;
}

} // namespace tenure::scheduler
