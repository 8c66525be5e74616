#pragma once

#include "core/program.h"
#include "tenure/settings.h"

#include <optional>
#include <set>

namespace tenure::core {

/// The programs of every context, one for each image, context and device. Guarded by the runtime's
/// lock. Images and contexts are named by id, and neither points in here, so either can go first.
class ProgramCache {
public:
  struct Key {
    Place place;
    ImageId image;

    friend auto operator<=>(const Key &, const Key &) = default;
  };

  /// A cache entry. With neither a program nor a failure, it is still being built.
  struct Slot {
    /// Tells this build from a later one with the same key.
    ProgramId id{};
    /// The image, then those linked into it. The slot goes with any of them.
    Images inputs;
    std::shared_ptr<Program> program;
    std::optional<Error> failure;
    /// For a failure that the driver did not classify: the context's count of frees at the time.
    std::optional<std::uint64_t> failedAtFrees;
    /// The entries for `program` in kernels' own caches, which only this slot removes. `inputs`
    /// keeps those kernels alive.
    std::vector<std::pair<KernelRecord *, KernelRecord::Entries::iterator>> warmed;

    bool holdsGlobals() const { return !inputs.front()->globals.empty(); }
  };

  /// Slots that have been removed. Declare it before taking the lock, so that programs are
  /// destroyed after the lock is released. Moving a slot into it does not allocate.
  using Removed = std::multimap<Key, Slot>;

  Slot *find(const Key &key);
  /// The slot at `key`, if it is still that of the program `id`.
  Slot *find(const Key &key, ProgramId id);
  void reserve(const Key &key, ProgramId id, Images inputs);
  /// Puts `kernel` into its record's own cache, if its program is still cached.
  void warm(Place place, LibraryId library, const std::shared_ptr<const BuiltKernel> &kernel);

  void remove(const Key &key, Removed &removed) noexcept;
  void removeContext(ContextId context, Removed &removed) noexcept;
  void removeImage(ImageId image, Removed &removed) noexcept;
  void clear(Removed &removed) noexcept;
  /// Evicts the least recently used program of `context` if it has more than `limit`.
  void trim(ContextId context, std::size_t limit, Removed &removed) noexcept;
  /// Evicts the programs on `device` that nothing else holds, in every context.
  void evictIdle(std::size_t device, Removed &removed) noexcept;

  void describe(Snapshot &snapshot) const;

  CacheCounters counters;

private:
  using Slots = std::map<Key, Slot>;

  Slots::iterator remove(Slots::iterator entry, Removed &removed) noexcept;
  Slots::iterator firstOf(ContextId context) { return slots_.lower_bound({{context, 0}, {}}); }

  Slots slots_;
  /// Which slots each image is an input of.
  std::set<std::pair<ImageId, Key>> uses_;
};

} // namespace tenure::core
