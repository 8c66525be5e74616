#pragma once

#include "call_interceptor.h"
#include "scenario_chooser.h"

namespace tenure::executor {

/// The steps on host tasks and their dependencies, and the threads that the subject starts for
/// them.
class CommandSteps {
public:
  using Object = Subject::Object;
  struct Parts {
    ExecutorState &state;
    const model::Script &script;
    std::span<model::Observation> seen;
    ScenarioChooser &choices;
    CallInterceptor &interceptor;
    /// Reads the clock that the model goes by.
    std::function<std::uint64_t()> now;
  };

  CommandSteps(Parts parts, Subject &subject);
  CommandSteps(const CommandSteps &) = delete;
  CommandSteps &operator=(const CommandSteps &) = delete;
  ~CommandSteps();

  /// Does a step of the graph, given the objects that it uses. Returns what it makes.
  Object act(Index step, std::span<const Object *const> uses);
  /// Call it after each batch, with the scenario's handles. It returns once each thread of the
  /// subject's has ended, or stands at a closed gate.
  void settle(Index begin, Index end, std::span<const Object> objects);
  void dropEverything();

  /// Runs `body` on a thread of its own, under the scheduler. Returns false if there is none left.
  bool startThread(std::function<void()> body);
  /// For when no thread can go on. Returns whether there was a gate to open.
  bool openGates();

  // For the steps on buffers, which are commands too.
  /// The step is about to submit a command.
  void noteCommand(Index step);
  /// The function for the step's host task. It notes when it runs, and when it is destroyed.
  std::function<void()> taskFor(Index step);
  /// `noteTransfers` ends the step's command once it `isDone`.
  void watchTransfer(Index step, std::function<bool()> isDone);
  void noteTransfers();
  /// Returns once the step's gate is open.
  void standAtGate(Index step);
  void open(Index gate);
  /// One of the subject's own threads has found no more to do.
  void noteWorkerDone() { workerDone_ = true; }

private:
  class Task;
  /// A queue of the graph. The scenario holds its context until nothing of the queue can be left,
  /// so that the model need not know on which step a worker lets go of it.
  struct HeldQueue {
    Object context;
    std::vector<Index> commands;
  };

  Object submit(Index step, std::span<const Object *const> uses);
  void exitFromTask(Index step, const Object &queue);
  void runTask(Index step);
  bool isInUse(Index queue, std::span<const Object> objects) const;

  Parts parts_;
  Subject &subject_;
  std::map<Index, HeldQueue> queues_;
  /// The transfers that have not been seen to run, and the gates at which a thread stands.
  std::vector<std::pair<Index, std::function<bool()>>> transfers_;
  std::vector<Index> shut_;
  /// The subject's threads that are alive, and those of them that stand at a gate.
  std::size_t threads_ = 0, waiting_ = 0;
  /// The steps of the current batch begin here.
  Index batch_ = 0;
  /// The end of the latest batch that had a failure.
  Index failedBy_ = 0;
  scheduler::ThreadId firstFree_ = 1;
  bool taskHasExited_ = false;
  /// An exit has run every command. It leaves those behind a host accessor: one that was `held_`
  /// when it began, or one of another thread in its block.
  bool drained_ = false, held_ = false;
  /// A thread may have failed to start, and no worker has run out of jobs since. So commands may be
  /// left until a wait or exit runs them.
  bool stranded_ = false;
  bool workerDone_ = false;
};

} // namespace tenure::executor
