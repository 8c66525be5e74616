#pragma once

#include "tenure/executor/executor.h"
#include "threads/scheduler.h"

#include <unordered_set>

namespace tenure::executor {

/// The `Chooser` of one case. It answers from the running step's `with` lines, else from the
/// strategy, and writes each unusual answer to the run log with the step that it belongs to.
class ChoiceRecorder final : public Strategy {
public:
  ChoiceRecorder(const Scenario &scenario, Strategy &strategy, const Scheduler &scheduler,
                 RunLog &log, model::Situations &reached);

  /// The running thread's questions now belong to `step`.
  void enter(Index step);
  Index step(unsigned thread) const { return threads_[thread].step; }
  Index step() const { return step(scheduler_.current()); }

  unsigned choose(const mock::Question &question) override { return decide(question, {}); }
  /// Keeps the answer that a GPU's driver has given. Returns whether it is a yes that was kept.
  bool saw(Topic topic, Op op, bool yes) { return decide({topic, op}, yes ? 1 : 0) != 0; }
  void touches(unsigned thread, const void *object) override {
    log_.enter(step(thread)); // After a switch, a crash is this thread's step's.
    strategy_.touches(thread, object);
  }
  void yields(unsigned thread) override { strategy_.yields(thread); }
  bool mayReuse() const override;
  bool followsGpu() const override { return strategy_.followsGpu(); }

  /// Whether the strategy has injected a failure that the scenario does not have.
  bool improvisedFault() const { return improvisedFault_; }
  /// Tells the run log which `with` lines were never used, of those that `setup` can follow.
  void countMisfits(const Setup &setup) const;

private:
  static constexpr std::size_t topics = static_cast<std::size_t>(Topic::Fault) + 1;
  struct Thread {
    Index step = 0;
    std::array<std::array<std::uint32_t, mock::opNames.size()>, topics> asked{};
    /// Reuse is decided once for a step and an op.
    std::bitset<mock::opNames.size()> reuses;
  };

  unsigned decide(const mock::Question &question, std::optional<unsigned> given);
  std::optional<unsigned> scripted(Index step, const mock::Question &question,
                                   std::uint32_t occurrence);
  void mark(const Choice &choice);

  const Scenario &scenario_;
  Strategy &strategy_;
  const Scheduler &scheduler_;
  RunLog &log_;
  model::Situations &reached_;
  /// Made as threads are met; the main thread's is the first.
  struct Threads {
    std::vector<Thread> all{1};
    static std::size_t slot(unsigned thread) {
      return thread == Scheduler::mainThread ? 0 : thread + 1;
    }
    const Thread &operator[](unsigned thread) const { return all.at(slot(thread)); }
    Thread &at(unsigned thread) {
      all.resize(std::max(all.size(), slot(thread) + 1));
      return all[slot(thread)];
    }
  } threads_;
  std::unordered_set<const Choice *> used_;
  bool improvisedFault_ = false;
};

} // namespace tenure::executor
