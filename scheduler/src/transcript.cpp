#include "tenure/scheduler/transcript.h"

namespace tenure::scheduler {

unsigned Transcript::Writer::choose(const Question &question) {
  const unsigned answer = strategy_.choose(question);
  for (const unsigned allowed : question.answers)
    transcript_.answers_.add(allowed);
  transcript_.entries_.add({Entry::Kind::Question, question.topic, question.point, question.thread,
                            static_cast<unsigned>(question.answers.size()), question.usual, answer,
                            nullptr, question.site});
  return answer;
}

void Transcript::Writer::touches(ThreadId thread, const void *object) {
  transcript_.entries_.add({.kind = Entry::Kind::Touch, .thread = thread, .object = object});
  strategy_.touches(thread, object);
}

void Transcript::Writer::yields(ThreadId thread) {
  transcript_.entries_.add({.kind = Entry::Kind::Yield, .thread = thread});
  strategy_.yields(thread);
}

void Transcript::clear() {
  entries_.clear();
  answers_.clear();
}

void Transcript::replayTo(Strategy &strategy) const {
  if (entries_.full() || answers_.full())
    throw std::length_error("a run has more than the limit of 16,777,216 scheduling points");
  std::span<const unsigned> answers = answers_.items();
  for (const Entry &entry : entries_.items())
    switch (entry.kind) {
    case Entry::Kind::Question:
      if (strategy.choose({entry.topic, entry.point, entry.thread, answers.first(entry.answerCount),
                           entry.usual, entry.site}) != entry.answer)
        throw Diverged();
      answers = answers.subspan(entry.answerCount);
      break;
    case Entry::Kind::Touch:
      strategy.touches(entry.thread, entry.object);
      break;
    case Entry::Kind::Yield:
      strategy.yields(entry.thread);
      break;
    }
}

} // namespace tenure::scheduler
