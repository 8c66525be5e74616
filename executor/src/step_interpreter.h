#pragma once

#include "adapter/adapter_path.h"
#include "audit.h"
#include "buffer_steps.h"
#include "call_interceptor.h"
#include "libraries.h"
#include "tenure/mock/faults.h"

namespace tenure::executor {

/// Runs each step on the subject, holds the handles, and records the outcome.
class StepInterpreter {
public:
  struct Parts {
    ExecutorState &state;
    const model::Script &script;
    std::span<model::Observation> seen;
    ScenarioChooser &choices;
    mock::Faults &faults;
    CallInterceptor &interceptor;
    /// What the subject calls: the interceptor, or the adapter in front of it.
    Offload &offload;
    const AdapterPath *adapter;
    Audit &audit;
  };

  StepInterpreter(Parts parts, CachePolicy cache);
  StepInterpreter(const StepInterpreter &) = delete;
  StepInterpreter &operator=(const StepInterpreter &) = delete;
  ~StepInterpreter();

  /// Gives the steps of a block their own copies of the handles that were made before it.
  void copyHandlesForBlock(Index begin, Index end);
  void perform(Index step);
  /// As those of `CommandSteps`.
  void settle(Index begin, Index end) {
    commands_->settle(begin, end, objects_);
    buffers_->noteMemory();
  }
  bool openGates() { return commands_->openGates(); }

  bool kernelsHoldContext() const { return subject_->kernelsHoldTheirContext(); }
  bool hasSyclEvents() const { return subject_->graph() != nullptr; }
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
  /// What the scenario's own waits have shown of a queue.
  struct Progress {
    /// The steps that had ended by this time have been waited for.
    std::uint64_t finishedBy = 0;
    /// Its latest launch or callback.
    Index latest = model::none;
  };
  /// An allocation. The scenario's handle to it is a copy of its context's, which `free` needs.
  struct Memory {
    void *address = nullptr;
    /// For each queue, when the latest step that used it there ended.
    std::map<Index, std::uint64_t> usedAt;
  };
  /// The subject has given null for memory, as SYCL's `malloc` does whatever the reason.
  struct NullAllocation : std::exception {};
  /// A handle that is dropped on the subject's side.
  struct Held {
    Subject &subject;
    Object object;
    ~Held();
  };

  bool canRun(Index step) const;
  const Object &used(Index step, std::size_t position) const;
  template <class Body> model::Outcome attempt(Index step, const Body &body);
  model::Cause causeOf(Index step, const Error &error) const;
  model::DeviceSet lostDevices() const;
  void act(Index step);
  Object makeContext(Index step);
  Object defaultContext(Index step);
  std::vector<const Object *> allUsed(Index step) const;
  void drop(Object &object);
  void dropEverything();
  void report(const std::exception &error);
  std::uint64_t now();

  // kernel_steps.cpp
  void load(Index step);
  void unload(Index step);
  Object callSite(Index step);
  void launch(Index step);
  void copyGlobal(Index step);
  Object link(Index step);
  Object adopt(Index step);

  // work_steps.cpp
  static MemoryKind kindOf(const model::Action &allocation);
  Object allocate(Index step);
  void free(Index step);
  void fill(Index step);
  void copyMemory(Index step);
  void call(Index step);
  void useEvent(Index step);
  void wait(Index step);
  void sawFinish(Index waited, Index step);
  void noteWork(Index step);

  // query_steps.cpp
  void inspect(Index step);
  void inspectMemory(Index step);
  void list(Index step);
  void noteKernels(Index step, std::span<const std::string> names);
  void misuse(Index step);

  // fork_step.cpp
  void fork(Index step);
  void runChild(Index step);

  Parts parts_;
  std::unique_ptr<Subject> subject_;
  std::unique_ptr<Libraries> libraries_;
  std::optional<CommandSteps> commands_;
  std::optional<BufferSteps> buffers_;
  /// By the step that made them.
  std::vector<Object> objects_;
  /// By the step of a block, and the position in its `uses`.
  std::map<std::pair<Index, std::size_t>, Object> copies_;
  std::vector<Loaded> loaded_;
  std::map<Index, Progress> queues_;
  std::map<Index, Memory> memory_;
  std::size_t reports_ = 0;
  std::uint64_t clock_ = 0;
};

} // namespace tenure::executor
