// What the model knows of each kind of object. An object is known by the step that made it.
#pragma once

#include "loaded_images.h"
#include "pending_work.h"

#include <map>
#include <set>

namespace tenure::model {

struct ContextState {
  Life<ContextLife> life;
  /// The scenario's handles, and the context's queues, bundles and allocations. The runtime is one
  /// more holder of a default context, until exit.
  std::uint32_t holders = 0;
  /// Of a default context, as the subject gives it.
  std::uint64_t identity = 0;
  /// Failed asserts on its dropped queues, which must be reported by the time that it ends.
  std::uint32_t reportsDue = 0;
  /// How often work on its memory has been queued in no sure order with other work.
  std::uint32_t races = 0;
  /// What its dropped queues left.
  WorkList work;
  bool operator==(const ContextState &) const = default;
};

struct QueueState {
  Life<QueueLife> life;
  /// The scenario's handle, and the queue's events.
  std::uint32_t holders = 0;
  /// The first launch whose assert failed and whose end was seen by a step that reported nothing.
  Index unreported = none;
  /// For each other queue, the latest of its events that this one awaits.
  std::map<Index, Index> follows;
  WorkList work;
  bool operator==(const QueueState &) const = default;
};

/// What the subject has been shown of an event. A wait for one may take in its queue's later work,
/// unless the whole queue was seen to finish.
enum class EventState : std::uint8_t { Pending, Over, QueueDrained };

struct AllocationState {
  Contents contents;
  /// The unfinished steps on it that no later one is sure to follow.
  std::vector<Index> accesses;
  bool operator==(const AllocationState &) const = default;
};

/// A value that a global may have been given.
struct GlobalWrite {
  Index global;
  std::uint32_t value;
  /// At least and at most this many of the program's kernels had run by then.
  std::uint32_t surelyBefore, perhapsBefore;
  /// Its wait failed, so it may take effect at any time.
  bool pending;
  bool operator==(const GlobalWrite &) const = default;
};

/// Known by the step that built it.
struct ProgramState {
  /// In link order. The first `roots` are those whose kernels can be asked for.
  std::vector<LoadedImage> inputs;
  std::size_t roots = 1;
  /// Its holders: the cache, the scenario's bundles and kernels, and unfinished work.
  std::uint32_t cached = 0, users = 0, work = 0;
  std::uint32_t kernelsStarted = 0, kernelsFinished = 0;
  std::vector<GlobalWrite> writes;

  bool held() const { return cached + users + work != 0; }
  bool operator==(const ProgramState &) const = default;
};

struct CacheKey {
  Index context;
  std::uint8_t device;
  LoadedImage image;
  auto operator<=>(const CacheKey &) const = default;
};

struct CacheEntry {
  Life<ProgramLife> life;
  std::vector<LoadedImage> inputs;
  Index program = none;
  /// How many things its context had freed when its build failed.
  std::uint64_t freesAtFailure = 0;
  /// The latest step outside a block that used it.
  Index lastUse = 0;
  /// The kernels, with the library that asked, that have been launched from `program`.
  std::set<std::pair<Index, Index>> warm;
  bool operator==(const CacheEntry &) const = default;
};

} // namespace tenure::model
