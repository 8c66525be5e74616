#pragma once

#include "tenure/executor/executor.h"
#include "tenure/scheduler/scheduler.h"

#include <bitset>

namespace tenure::executor {

/// Answers all the questions of one case: from the running step's `with` lines, else from the
/// strategy. Each unusual answer goes to the run log with the step that it belongs to.
class ScenarioChooser final : public scheduler::ChoiceRecorder, public mock::Chooser {
public:
  ScenarioChooser(const Scenario &scenario, Strategy &strategy,
                  const scheduler::Scheduler &scheduler, RunLog &log, model::Situations &reached);

  /// The running thread's questions now belong to `step`.
  void enter(Index step);
  Index step(scheduler::ThreadId thread) const { return steps_[countedAs(thread)]; }
  Index step() const { return step(scheduler_.current()); }

  /// A thread that the subject has started has no step. Its questions count as those of the thread
  /// that last began one.
  void addSubjectThread(scheduler::ThreadId thread) { ofSubject_.set(thread); }
  bool isSubjectThread(scheduler::ThreadId thread) const { return ofSubject_[thread]; }
  bool onSubjectThread() const { return isSubjectThread(scheduler_.current()); }

  using scheduler::ChoiceRecorder::choose;
  unsigned choose(const mock::Question &question) override;
  /// Keeps the answer that a GPU's driver has given. Returns whether it is a yes that was kept.
  bool saw(Topic topic, Op op, unsigned answer);
  /// Whether it is left to a GPU's driver to say when work is complete.
  bool followsGpu() const { return acceptsRealAnswers(); }
  void touches(scheduler::ThreadId thread, const void *object) override;

  /// Whether the strategy has injected a failure that the scenario does not have.
  bool improvisedFault() const { return improvisedFault_; }
  /// Tells the run log which `with` lines were never used, of those that `setup` can follow.
  void countMisfits(const Setup &setup) const;

private:
  void chose(const scheduler::Choice &made, bool scripted) override;
  scheduler::ThreadId countedAs(scheduler::ThreadId thread) const override {
    return ofSubject_[thread] ? latest_ : thread;
  }

  const std::size_t lines_;
  const scheduler::Scheduler &scheduler_;
  RunLog &log_;
  model::Situations &reached_;
  std::array<Index, limits::threads + 1> steps_{};
  std::bitset<limits::threads + 1> ofSubject_;
  scheduler::ThreadId latest_ = scheduler::mainThread;
  bool improvisedFault_ = false;
};

} // namespace tenure::executor
