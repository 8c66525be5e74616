// The unusual answers of a run. They are all that it takes to repeat it.
#pragma once

#include "tenure/scheduler/shared.h"
#include "tenure/scheduler/strategy.h"

#include <optional>
#include <vector>

namespace tenure::scheduler {

/// A stretch of one thread's work, within which its questions are counted. By default that is the
/// thread's whole life, and the number is the thread's.
using Scope = std::uint32_t;
/// In this scope, every question gets the usual answer.
inline constexpr Scope noScope = UINT32_MAX;

/// An unusual answer. It names its question by counting only like ones in its scope, so that it
/// still fits when other choices are removed.
struct Choice {
  Scope scope;
  Topic topic;
  Point point;
  /// Which of the scope's questions on this topic at this point, from 1. 0 means all of them.
  std::uint32_t occurrence;
  unsigned answer;

  friend auto operator<=>(const Choice &, const Choice &) = default;
};

/// A run that makes more choices than this cannot be repeated.
using ChoiceLog = FixedList<Choice, std::size_t{1} << 21>;

/// Answers from a script where that has an answer, and else from a strategy. It writes each unusual
/// answer to a log, which as the script of another run repeats this one.
class ChoiceRecorder : public Strategy {
public:
  ChoiceRecorder(std::vector<Choice> script, Strategy &strategy, ChoiceLog &log);

  /// From now on the questions of `thread` belong to `scope`, and are counted afresh.
  void enter(ThreadId thread, Scope scope);

  unsigned choose(const Question &question) override { return decide(question, {}); }
  /// As `choose`, but with an answer that something real has `given`, if it has.
  unsigned decide(const Question &question, std::optional<unsigned> given);
  void touches(ThreadId thread, const void *object) override { strategy_.touches(thread, object); }
  void yields(ThreadId thread) override { strategy_.yields(thread); }
  bool mayReuse() const override;
  bool acceptsRealAnswers() const override { return strategy_.acceptsRealAnswers(); }

  /// The script's choices whose question has not come up, or did not allow the answer. If there are
  /// any at the end, the run has diverged from the one that was recorded.
  std::vector<Choice> unused() const;

protected:
  /// Hears of each choice as it is logged.
  virtual void chose(const Choice & /*choice*/, bool /*scripted*/) {}
  /// The thread in whose scope, and among whose questions, those of `thread` are counted.
  virtual ThreadId countedAs(ThreadId thread) const { return thread; }

private:
  struct Count {
    Topic topic;
    Point point;
    std::uint32_t asked = 0;
    unsigned firstAnswer = 0;
  };
  struct Thread {
    Scope scope;
    std::vector<Count> counts;
  };

  Thread &threadAt(ThreadId thread);
  std::optional<unsigned> scripted(Choice wanted, const Question &question);

  /// Sorted by question.
  std::vector<Choice> script_;
  std::vector<bool> used_;
  Strategy &strategy_;
  ChoiceLog &log_;
  std::vector<Thread> threads_;
};

} // namespace tenure::scheduler
