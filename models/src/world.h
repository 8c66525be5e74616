#pragma once

#include "catalogue.h"
#include "tenure/models/observation.h"
#include "tenure/models/violate.h"

#include <map>
#include <set>

namespace tenure::model {

/// What is true of all the steps that are judged together: one step, or a parallel block.
struct Round {
  bool alone = true;
  /// Some step of the block may evict, at any moment of it.
  bool pressed = false;
  /// The runtime shuts down at some moment of the block.
  bool exits = false;
};

/// One state that a correct runtime could be in. Its methods throw a `Violation` when what was
/// seen cannot follow from it.
///
/// A round has two halves. `apply` takes effect at one moment, and the judge tries it in every
/// order. `settle` then judges what does not: waits, the values of globals, and drops.
class World {
public:
  World(const Script &script, std::span<const Observation> seen, std::uint32_t cacheLimit,
        Situations &reached);

  void apply(Index step, const Round &round);
  void settle(std::span<const Index> steps, const Round &round);
  void check(const Census &census);
  void forgetCache();

  std::size_t size() const { return cache_.size() + programs_.size() + objects_.size(); }
  bool limited() const { return cacheLimit_ != 0 && cacheLimit_ != noLimit; }

  friend bool operator==(const World &, const World &) = default;

private:
  struct Key {
    Index context;
    std::uint8_t device;
    Instance image;
    friend auto operator<=>(const Key &, const Key &) = default;
  };
  struct Entry {
    Life<ProgramLife> life;
    std::vector<Instance> inputs;
    Index program = none;
    std::uint64_t freesAtFailure = 0;
    /// The kernels, with the library that asked, that have been launched from `program`.
    std::set<std::pair<Index, Index>> warm;
    friend bool operator==(const Entry &, const Entry &) = default;
  };
  using Cache = std::map<Key, Entry>;
  /// A value that a global may have been given, and how many kernels had added to it by then.
  struct Write {
    Index global;
    std::uint32_t value;
    std::uint32_t surelyBefore, perhapsBefore;
    /// Its wait failed, so it may take effect at any time.
    bool lingers;
    friend bool operator==(const Write &, const Write &) = default;
  };
  /// Known by the step that built it.
  struct Program {
    /// In link order. The first `roots` are those whose kernels can be asked for.
    std::vector<Instance> inputs;
    std::size_t roots = 1;
    /// The cache entry, the scenario's bundles and kernels, and unfinished work.
    std::uint32_t cached = 0, users = 0, work = 0;
    std::uint32_t kernelsStarted = 0, kernelsFinished = 0;
    std::vector<Write> writes;
    friend bool operator==(const Program &, const Program &) = default;
  };
  /// What an allocation holds once the work queued on it so far is done.
  struct Contents {
    std::optional<std::uint32_t> value;
    /// Its context's count of races when it got the value. Any later race may have changed it.
    std::uint32_t races = 0;
    friend bool operator==(const Contents &, const Contents &) = default;
  };
  struct Work {
    Index step;
    /// That of a launch, or of a copy to or from a global.
    Index program = none;
    /// With image 0 unless it is a launch.
    ProbeResult expected;
    bool failsUnreported = false;
    /// Of an `await`: a launch or a callback that must have run before it.
    Index awaited = none;
    /// Of a `fetch`.
    Contents fetched;
    friend bool operator==(const Work &, const Work &) = default;
  };
  struct Object {
    Life<ContextLife> context;
    /// Of a context: its handle, queues, bundles and allocations. Of a queue: its handle and
    /// events.
    std::uint32_t holders = 0;
    /// Of a context: failed asserts that only its end can report.
    std::uint32_t owedReports = 0;
    /// Of a context: how often work on its memory has been queued in no sure order with other work.
    std::uint32_t races = 0;
    Life<QueueLife> queue;
    /// Of a queue: the first launch with a failed assert that a step which reports none saw finish.
    Index untold = none;
    /// Of a queue: for each other queue, the latest of its events that this one awaits.
    std::map<Index, Index> follows;
    /// Of an allocation, with the unfinished steps on it that no later one is sure to follow.
    Contents contents;
    std::vector<Index> accesses;
    /// Of a queue, or a context's from its dropped queues. Sorted by step.
    std::vector<Work> work;
    /// Of a kernel id: the `since` of its name.
    Index since = none;
    /// Of an unbuilt bundle.
    Closure closure;
    /// Of a built bundle or a kernel.
    Index program = none;
    friend bool operator==(const Object &, const Object &) = default;
  };
  /// A span that compares equal to any other, for the defaulted comparison.
  struct Seen : std::span<const Observation> {
    friend bool operator==(const Seen &, const Seen &) { return true; }
  };

  // steps.cpp
  void load();
  void unload();
  void makeContext();
  void makeId();
  void launchNamed(Index since);
  void launchHeld();
  void launch(Index program);
  void copyGlobal();
  void makeBundle();
  void build();
  void link();
  void makeKernel();
  void adopt();
  Object &makeObject(Index program = none);
  void addWork(Work work);

  // work.cpp
  bool enqueued();
  void accessMemory();
  void call();
  void makeEvent();
  void await();
  void settleEvent();
  void settleFree();
  void finishHostWork(const Work &work, bool mustHaveRun);
  bool precedes(Index earlier, Index later) const {
    return seen_[earlier].ended <= seen_[later].began;
  }
  /// The queue that `object` is, or is an event of.
  Index queueOf(Index object) const;

  // verdicts.cpp
  bool disturbed() const;
  bool mustWork();
  void mustFail(Rule otherwise, std::string_view because);
  void mustNotWait() const;
  bool usable();
  std::optional<Instance> mustFind(bool stale = false);
  void checkResult(const Work &work, bool mustHaveRun) const;
  std::string describe(std::uint32_t tag) const;

  // programs.cpp
  bool linkable(const Closure &closure) const;
  bool buildable(std::span<const Instance> inputs) const;
  Index sharedProgram(const Closure &closure);
  void followBuild(Entry &entry, bool kept);
  Index privateProgram(std::vector<Instance> inputs, std::size_t roots);
  void judgeBuildAttempts(std::span<const Instance> inputs);
  Index newProgram(std::vector<Instance> inputs, std::size_t roots);
  void judge(Entry &entry, ProgramLife::Event event);
  void uncache(Entry &entry);
  void setInputs(const Key &key, Entry &entry, std::vector<Instance> inputs);
  Cache::iterator removeEntry(Cache::iterator entry);
  void press(Index spared);
  void evictIdle();
  void release(Index program, std::uint32_t Program::*count);

  // settling.cpp
  void settleWait();
  void settleGlobals(std::span<const Index> steps);
  void checkRead(const Program &program) const;
  void exit();
  void settleDrop();
  void releaseQueue(Index queue);
  void releaseContext(Index context);
  void finish(const Work &work, bool mustHaveRun);
  void finishBefore(Object &queue, Index step, bool mustHaveRun);

  // census.cpp
  void checkRegistry(const Census &census) const;
  void checkContexts(const Census &census);
  void checkPrograms(const Census &census) const;

  void focus(Index step, const Round &round);
  const Action &action() const { return script_->actions[now_.step]; }
  const Observation &seen() const { return seen_[now_.step]; }
  const Image &image(Instance instance) const { return script_->images[instance.image]; }
  const std::string &nameOf(Index object) const { return script_->actions[object].step.made; }

  const Script *script_;
  Seen seen_;
  Situations *reached_;
  std::uint32_t cacheLimit_;
  /// The step being judged. It is no part of the state.
  struct Now : Round {
    Index step = none;
    friend bool operator==(const Now &, const Now &) { return true; }
  } now_;

  Catalogue catalogue_;
  Cache cache_;
  /// The entries that each image is an input of.
  std::set<std::pair<Instance, Key>> uses_;
  std::map<Index, Program> programs_;
  std::map<Index, Object> objects_;
  /// The program that each `write` and `read` of this round went to.
  std::map<Index, Index> copies_;
  /// Programs whose last holder went in this round.
  std::vector<Index> unheld_;
  /// The life of the latest context to end, which stands for all that have.
  Life<ContextLife> ended_;
  std::uint32_t owedReports_ = 0;
  bool exited_ = false;
  bool everDisturbed_ = false;
};

} // namespace tenure::model
