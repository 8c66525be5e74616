#pragma once

#include "tenure/error.h"
#include "tenure/executor/strategy.h"
#include "tenure/models/rule.h"
#include "tenure/models/situation.h"

#include "tenure/scheduler/stack_log.h"

#include <atomic>
#include <functional>

namespace tenure::executor {

struct Totals {
  std::uint64_t cases = 0, steps = 0, switches = 0;
  /// How often one thread passed control to another, by a switch or in the usual order.
  std::uint64_t handOffs = 0;
  std::uint64_t suppressed = 0;
  /// Cases with a block that overlapped in too many ways for the model.
  std::uint64_t undecided = 0;
  /// How many cases reached each situation.
  std::array<std::uint64_t, model::situationNames.size()> reached{};

  Totals &operator+=(const Totals &other);
};

/// The start of a step, or an offload call that it makes. The addresses are those of `mock::Call`.
struct RunLogEntry {
  Index step;
  bool isCall, returned;
  Op op;
  Errc result;
  void *context, *device, *queue, *object, *made;
};

/// A broken rule, and the run that broke it.
struct Failure {
  model::Rule rule;
  std::string message;
  /// What was run, with the choices that were made, so that it replays.
  Scenario scenario;
  /// An index into the scenario's lines; past them for the teardown.
  Index step;
  /// What the steps did in the offload layer, if the run was detailed.
  std::vector<std::pair<Index, std::string>> notes;
  /// What a dying process printed, such as a sanitizer's report.
  std::string output;
  /// The first ones of the run, if it was detailed.
  std::vector<RunLogEntry> entries = {};
  /// The stacks of its switches, by their steps, and of the failure, which has no step.
  std::vector<std::pair<std::optional<Index>, scheduler::StackLog::Stack>> stacks = {};
};

/// What a run leaves behind as it goes, in memory that outlives the process if that dies.
class RunLog {
public:
  /// Shared with the processes that are forked later.
  static scheduler::Shared<RunLog> create() { return scheduler::mapShared<RunLog>(); }

  void reset();
  void beginCase();
  void enter(Index step) {
    step_ = step;
    tick();
  }
  void tick() { progress_.store(progress() + 1, std::memory_order_relaxed); }
  void note(Index step, std::string_view text);
  /// Returns where it is kept: null unless the case is detailed and there is room.
  RunLogEntry *record(const RunLogEntry &entry);
  /// Keeps the first of a case.
  void found(const model::Violation &violation);
  /// The harness itself cannot go on, for a reason that is no fault of the subject's.
  void giveUp(std::string_view why, bool inconclusive);
  /// Runs `work`, and gives up with what it throws.
  void keepingFailure(const std::function<void()> &work);

  std::uint64_t progress() const { return progress_.load(std::memory_order_relaxed); }
  bool hasFinding() const { return ending_ == Ending::Found; }
  std::vector<RunLogEntry> entries() const;
  model::Violation violation() const { return {rule_, message_.data(), blamed_}; }
  /// The finding, given the scenario that was run.
  Failure finding(Scenario scenario) const;
  /// Throws what `giveUp` was told, if anything.
  void rethrow() const;

  static constexpr std::size_t mostEntries = 1 << 16;

  Totals totals;
  scheduler::ChoiceLog choices;
  scheduler::StackLog stacks;
  bool detailed = false;
  /// The model is at work, so the subject is not to blame for the time.
  std::atomic<bool> inModel = false;
  /// Which case is being run. Whoever runs several numbers them.
  std::uint64_t caseNumber = 0;
  /// How many `with` lines of the latest case did not fit, and the step of the first.
  std::uint32_t misfits = 0;
  Index firstMisfit = 0;
  /// For work that may run out of time: it did not.
  bool finished = false;

private:
  enum class Ending : std::uint8_t { None, Found, GaveUp, Inconclusive };
  struct Note {
    Index step;
    std::array<char, 124> text;
  };

  std::atomic<std::uint64_t> progress_ = 0;
  Index step_ = 0;
  Index blamed_ = 0;
  Ending ending_ = Ending::None;
  model::Rule rule_{};
  std::size_t noteCount_ = 0;
  // Left uninitialised, so that their pages are touched only when used.
  std::array<char, 8192> message_;
  /// The latest ones.
  std::array<Note, 256> notes_;
  std::atomic<std::size_t> entryCount_ = 0;
  std::array<RunLogEntry, mostEntries> entries_;
};

/// The harness could not decide.
struct Inconclusive : std::runtime_error {
  using std::runtime_error::runtime_error;
};

} // namespace tenure::executor
