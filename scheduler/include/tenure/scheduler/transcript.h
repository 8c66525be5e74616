#pragma once

#include "tenure/scheduler/shared.h"
#include "tenure/scheduler/strategy.h"

#include <stdexcept>

namespace tenure::scheduler {

/// A run has asked other questions than the earlier run that it was to follow.
struct Diverged : std::runtime_error {
  Diverged()
      : std::runtime_error(
            "a run asked other questions than an earlier one with the same choices, "
            "so something that the scheduler does not control decides what happens") {}
};

/// All that a strategy was asked and told in another process. A strategy depends on nothing else,
/// so one that hears it all again ends in the same state.
class Transcript {
public:
  /// Stands in front of a strategy, and writes a transcript of it.
  class Writer final : public Strategy {
  public:
    Writer(Strategy &strategy, Transcript &transcript)
        : strategy_(strategy), transcript_(transcript) {}

    unsigned choose(const Question &question) override;
    void touches(ThreadId thread, const void *object) override;
    void yields(ThreadId thread) override;
    bool mayReuse() const override { return strategy_.mayReuse(); }

  private:
    Strategy &strategy_;
    Transcript &transcript_;
  };

  void clear();
  /// Throws `Diverged` if `strategy` does not give the answers that were given, and
  /// `std::length_error` if the run was too long to be written down.
  void replayTo(Strategy &strategy) const;

private:
  struct Entry {
    enum class Kind : std::uint8_t { Question, Touch, Yield } kind;
    Topic topic;
    Point point;
    ThreadId thread;
    unsigned answerCount, usual, answer;
    const void *object;
    std::uint64_t site;
  };

  FixedList<Entry, std::size_t{1} << 24> entries_;
  /// Those that the questions allowed, one question after another.
  FixedList<unsigned, std::size_t{1} << 26> answers_;
};

} // namespace tenure::scheduler
