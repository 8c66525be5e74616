#include "core/program_cache.h"

namespace tenure::core {
namespace {

/// A device global's contents live in its program, so that program is never evicted.
bool evictable(const ProgramCache::Slot &slot) { return slot.program && !slot.holdsGlobals(); }

std::uint64_t lastUse(const ProgramCache::Slot &slot) {
  return slot.program->lastUse.load(std::memory_order_relaxed);
}

} // namespace

ProgramCache::Slot *ProgramCache::find(const Key &key) {
  const auto entry = slots_.find(key);
  return entry == slots_.end() ? nullptr : &entry->second;
}

ProgramCache::Slot *ProgramCache::find(const Key &key, ProgramId id) {
  Slot *slot = find(key);
  return slot != nullptr && slot->id == id ? slot : nullptr;
}

void ProgramCache::reserve(const Key &key, ProgramId id, Images inputs) {
  std::set<std::pair<ImageId, Key>> uses;
  for (const auto &input : inputs)
    uses.emplace(input->id, key);
  Slot &slot = slots_[key];
  slot.id = id;
  slot.inputs = std::move(inputs);
  uses_.merge(uses);
}

void ProgramCache::warm(Place place, LibraryId library,
                        const std::shared_ptr<const BuiltKernel> &kernel) {
  KernelRecord &record = *kernel->definition.record;
  Slot *slot = find({place, kernel->program.image->id}, kernel->program.id);
  if (slot == nullptr || record.entries().contains({place, library}))
    return;
  slot->warmed.emplace_back(&record, KernelRecord::Entries::iterator());
  try {
    slot->warmed.back().second = record.cache(place, library, kernel);
  } catch (...) {
    slot->warmed.pop_back();
    throw;
  }
}

ProgramCache::Slots::iterator ProgramCache::remove(Slots::iterator entry,
                                                   Removed &removed) noexcept {
  const auto &[key, slot] = *entry;
  for (const auto &[record, warm] : slot.warmed)
    record->forget(warm);
  if (slot.program)
    slot.program->uncached.store(true, std::memory_order_relaxed);
  for (const auto &input : slot.inputs)
    uses_.erase({input->id, key});
  const auto next = std::next(entry);
  removed.insert(slots_.extract(entry));
  return next;
}

void ProgramCache::remove(const Key &key, Removed &removed) noexcept {
  remove(slots_.find(key), removed);
}

void ProgramCache::removeContext(ContextId context, Removed &removed) noexcept {
  for (auto entry = firstOf(context);
       entry != slots_.end() && entry->first.place.context == context;)
    entry = remove(entry, removed);
}

void ProgramCache::removeImage(ImageId image, Removed &removed) noexcept {
  // Removing a slot erases the uses of all its inputs, so no iterator survives it.
  const auto first = [&] { return uses_.lower_bound({image, {}}); };
  for (auto use = first(); use != uses_.end() && use->first == image; use = first())
    remove(use->second, removed);
}

void ProgramCache::clear(Removed &removed) noexcept {
  for (auto entry = slots_.begin(); entry != slots_.end();)
    entry = remove(entry, removed);
}

void ProgramCache::trim(ContextId context, std::size_t limit, Removed &removed) noexcept {
  std::size_t kept = 0;
  auto oldest = slots_.end();
  for (auto entry = firstOf(context);
       entry != slots_.end() && entry->first.place.context == context; ++entry) {
    if (!evictable(entry->second))
      continue;
    ++kept;
    if (oldest == slots_.end() || lastUse(entry->second) < lastUse(oldest->second))
      oldest = entry;
  }
  // This runs after every addition, so there is at most one too many.
  if (kept > limit) {
    remove(oldest, removed);
    ++counters.evictions;
  }
}

void ProgramCache::evictIdle(std::size_t device, Removed &removed) noexcept {
  for (auto entry = slots_.begin(); entry != slots_.end();) {
    const Slot &slot = entry->second;
    // A warm launch may take a reference just after this count. Its program then outlives the
    // eviction.
    const bool idle = evictable(slot) && entry->first.place.device == device &&
                      std::cmp_equal(slot.program.use_count(), 1 + slot.warmed.size());
    counters.evictions += idle ? 1 : 0;
    entry = idle ? remove(entry, removed) : std::next(entry);
  }
}

void ProgramCache::describe(Snapshot &snapshot) const {
  using State = Snapshot::Program::State;
  snapshot.programs.reserve(slots_.size());
  for (const auto &[key, slot] : slots_) {
    const State unready = slot.failure ? State::Failed : State::Building;
    Snapshot::Program &program = snapshot.programs.emplace_back(
        Snapshot::Program{slot.program ? State::Ready : unready,
                          key.place.context,
                          key.place.device,
                          key.image,
                          {},
                          slot.id,
                          slot.program ? slot.program->handle.get() : ProgramHandle{},
                          slot.holdsGlobals()});
    for (const auto &input : std::span(slot.inputs).subspan(1))
      program.linkedWith.push_back(input->id);
  }
  snapshot.counters = counters;
}

} // namespace tenure::core
