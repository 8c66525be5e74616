#pragma once

#include "object_states.h"
#include "tenure/models/model.h"
#include "tenure/models/violate.h"

namespace tenure::model {

/// What is true of the steps that are checked together: one step, or a parallel block.
struct Batch {
  bool alone = true;
  /// Some step of the block may evict programs, at any moment of it.
  bool mayEvict = false;
  /// The runtime shuts down at some moment of the block.
  bool exits = false;
  /// A wait, or an allocation on the host, was made to fail. Only `endBatch` knows these.
  bool waitFailed = false, heapFailed = false;
};

/// One state that a correct runtime could be in. Its methods throw a `Violation` when what was
/// seen cannot follow from it.
///
/// A batch is checked in two passes. `apply` takes what happens at one moment, and is tried in
/// every order. `endBatch` then takes what does not: waits, the values of globals, and drops.
class ModelState {
public:
  explicit ModelState(const ModelInput &input) : input_(&input), loaded_(input.script) {}

  void apply(Index step, const Batch &batch);
  void endBatch(std::span<const Index> steps, Batch batch);
  void check(const LiveObjects &live);
  void clearCache();

  std::size_t size() const;
  bool limited() const { return claims().cacheLimit != 0 && claims().cacheLimit != noLimit; }

  bool operator==(const ModelState &) const = default;

private:
  using Cache = std::map<CacheKey, CacheEntry>;

  // steps.cpp
  void load();
  void unload();
  void makeContext();
  void makeDefaultContext();
  void makeQueue();
  void makeId();
  void launchNamed(Index since);
  void launchHeld();
  void prepare();
  void launch(Index program);
  void copyGlobal();
  void makeBundle();
  void build();
  void link();
  void makeKernel();
  void adopt();
  void makeProgramUser(Index program);
  /// Adds the object that the step makes, as one more holder of its context.
  template <class State> State &makeInContext(std::map<Index, State> &objects) {
    State &made = objects[now_.step];
    ++contexts_.at(action().context).holders;
    return made;
  }
  void addWork(PendingWork work);

  // work.cpp
  bool enqueued();
  void allocate();
  void accessMemory();
  bool isQueuedAtOneMoment(Index step) const;
  void orderAccesses();
  void setContents(Index memory, const Words &value);
  void call();
  std::uint32_t needlessColdCalls() const;
  void makeEvent();
  void await();
  void endEventUse();
  void checkPoll() const;
  void noteEventsOver();
  void checkKnownEnd(Index event, EventState needed) const;
  void endFree();
  void finishHostWork(const PendingWork &work, bool mustHaveRun);
  bool precedes(Index earlier, Index later) const {
    return seen(earlier).ended <= seen(later).began;
  }
  /// The queue that `object` is, or is an event of.
  Index queueOf(Index object) const;

  // queries.cpp
  void inspect();
  void list();
  void checkSharedNames(const std::vector<std::string> &lines) const;
  void misuse();
  void checkKernelNames(std::vector<Index> expected) const;

  // faults.cpp
  void noteFaults(std::span<const Index> steps, Batch &batch);
  DeviceSet devicesOf(Index context) const;
  bool isLost(Index step) const { return lostDevices_[action(step).device]; }
  bool hasRunByTheEnd(const PendingWork &work) const;
  void checkReleases();
  bool mayFail() const;

  // outcomes.cpp
  bool mustWork();
  void mustFail(Rule otherwise, std::string_view because);
  bool waited() const { return claims().waitsOnlyIfNeeded && seen().waits != 0; }
  void mustNotWait() const;
  bool usable();
  std::optional<LoadedImage> mustFind(bool stale = false);
  void checkResult(const PendingWork &work, bool mustHaveRun) const;
  std::string describe(std::uint32_t tag) const;

  // programs.cpp
  bool linkable(const ImportClosure &closure) const;
  bool buildable(std::span<const LoadedImage> inputs) const;
  Index sharedProgram(const ImportClosure &closure);
  void followBuild(CacheEntry &entry, bool kept);
  Index privateProgram(std::vector<LoadedImage> inputs, std::size_t roots);
  void checkBuildAttempts(std::span<const LoadedImage> inputs);
  Index newProgram(std::vector<LoadedImage> inputs, std::size_t roots);
  void advance(CacheEntry &entry, ProgramLife::Event event);
  void uncache(CacheEntry &entry);
  void setInputs(const CacheKey &key, CacheEntry &entry, std::vector<LoadedImage> inputs);
  Cache::iterator removeEntry(Cache::iterator entry);
  void allowEviction(Index except);
  void evictIdle();
  void evictForLimit();
  void release(Index program, std::uint32_t ProgramState::*count);

  // batch_end.cpp
  void endWait();
  bool repeatsExitsFailure() const;
  void endFailedWait(QueueState &queue);
  void endGlobalCopies(std::span<const Index> steps);
  void checkRead(const ProgramState &program) const;
  void exit();
  void endDrop();
  void releaseQueue(Index queue);
  void releaseContext(Index context);
  void finish(const PendingWork &work, bool mustHaveRun);
  void finishAtTheEnd(const WorkList &left);
  void finishBefore(QueueState &queue, Index step, bool mustHaveRun);

  // live_objects.cpp
  void checkRegistry(const LiveObjects &live) const;
  void checkContexts(const LiveObjects &live);
  void checkCache(const LiveObjects &live) const;
  void checkPrograms(const LiveObjects &live) const;

  const Script &script() const { return input_->script; }
  const Claims &claims() const { return input_->claims; }
  Situations &reached() const { return input_->reached; }
  const Action &action(Index step) const { return script().actions[step]; }
  const Action &action() const { return action(now_.step); }
  const Observation &seen(Index step) const { return input_->seen[step]; }
  const Observation &seen() const { return seen(now_.step); }
  const Image &image(LoadedImage instance) const { return script().images[instance.image]; }
  const std::string &nameOf(Index object) const { return action(object).step.made; }

  const ModelInput *input_;
  /// The step being checked. It is no part of the state, so it always compares equal.
  struct Now : Batch {
    Index step = none;
    bool operator==(const Now &) const { return true; }
  } now_;

  LoadedImages loaded_;
  Cache cache_;
  /// The entries that each image is an input of.
  std::set<std::pair<LoadedImage, CacheKey>> uses_;
  std::map<Index, ProgramState> programs_;

  // The scenario's objects.
  std::map<Index, ContextState> contexts_;
  std::map<Index, QueueState> queues_;
  std::map<Index, AllocationState> allocations_;
  std::map<Index, EventState> events_;
  /// Those that still hold their context.
  std::set<Index> graphQueues_;
  /// For each kernel id, the step since which its name had been defined.
  std::map<Index, Index> ids_;
  std::map<Index, ImportClosure> unbuiltBundles_;
  /// For each built bundle and each kernel, its program.
  std::map<Index, Index> programOf_;

  /// The program that each `write` and `read` of this batch went to.
  std::map<Index, Index> copies_;
  /// Programs whose last holder went in this batch.
  std::vector<Index> unheld_;
  /// The machine of the latest context to end, which stands for all that have.
  Life<ContextLife> ended_;
  std::uint32_t reportsDue_ = 0;
  /// The builds are exact. There have been at least this many failures and reuses.
  CacheCounts counts_;
  bool exited_ = false;
  /// A wait failed during exit, so some work may never be known to be over.
  bool exitWasHit_ = false;
  DeviceSet lostDevices_;
  /// Only for counting situations. No check may be excused by it.
  bool afterFault_ = false;
};

} // namespace tenure::model
