#pragma once

#include "audit.h"
#include "gate.h"
#include "libraries.h"
#include "tenure/mock/faults.h"

namespace tenure::executor {

/// Plays the user's part: does each step to the subject, holds the handles, and notes the outcome.
class StepInterpreter {
public:
  struct Parts {
    ExecutorState &state;
    const model::Script &script;
    std::span<model::Observation> seen;
    ChoiceRecorder &choices;
    mock::Faults &faults;
    Gate &gate;
    Audit &audit;
  };

  StepInterpreter(Parts parts, CachePolicy cache);
  StepInterpreter(const StepInterpreter &) = delete;
  StepInterpreter &operator=(const StepInterpreter &) = delete;
  ~StepInterpreter();

  /// Gives the steps of a block their own copies of the handles that were made before it.
  void lend(Index begin, Index end);
  void perform(Index step);

  Snapshot snapshot() const { return subject_->snapshot(); }
  /// How many errors the subject has reported that no registration explains.
  std::size_t reports() const { return reports_; }

private:
  using Object = Subject::Object;
  struct Loaded {
    bool open = false;
    /// Of its latest load; it stays after the unload, as a call site's static does.
    std::optional<LibraryId> id;
    std::map<Index, Object> callSites;
  };
  /// What the scenario knows of a queue, as a careful user would.
  struct Progress {
    /// The steps that had ended by this time have been waited for.
    std::uint64_t finishedBy = 0;
    /// Its latest launch or callback.
    Index latest = model::none;
  };
  /// An allocation. Its handle is a copy of its context's, which freeing it takes.
  struct Memory {
    void *address = nullptr;
    /// For each queue, when the latest step that used it there ended.
    std::map<Index, std::uint64_t> usedAt;
  };
  /// A handle that is let go of on the subject's side.
  struct Held {
    Subject &subject;
    Object object;
    ~Held();
  };

  bool canRun(Index step) const;
  const Object &used(Index step, std::size_t position) const;
  template <class Body> model::Outcome attempt(Index step, const Body &body);
  void act(Index step);
  void load(Index step);
  void unload(Index step);
  Object callSite(Index step);
  void launch(Index step);
  void copyGlobal(Index step);
  void make(Index step);
  Object adopt(Index step);
  void drop(Object &object);
  void dropEverything();
  void report(const std::exception &error);
  std::uint64_t now();

  // work_steps.cpp
  Object allocate(Index step);
  void free(Index step);
  void accessMemory(Index step);
  void call(Index step);
  void useEvent(Index step);
  void wait(Index step);
  void sawFinish(Index waited, Index step);
  void noteWork(Index step);

  // fork_step.cpp
  void fork(Index step);
  void liveAsChild(Index step);

  Parts parts_;
  std::unique_ptr<Subject> subject_;
  std::unique_ptr<Libraries> libraries_;
  /// By the step that made them.
  std::vector<Object> objects_;
  std::map<std::pair<Index, std::size_t>, Object> lent_;
  std::vector<Loaded> loaded_;
  std::map<Index, Progress> queues_;
  std::map<Index, Memory> memory_;
  std::size_t reports_ = 0;
  std::uint64_t clock_ = 0;
};

} // namespace tenure::executor
