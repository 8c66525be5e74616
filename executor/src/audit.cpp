#include "audit.h"

#include "probe_code.h"
#include "tenure/models/violate.h"

#include <algorithm>

namespace tenure::executor {
namespace {

using model::Rule;
using model::violate;

bool isRegistered(const Snapshot &snapshot, ImageId image) {
  return std::ranges::binary_search(snapshot.images, image, {}, &Snapshot::Image::id);
}

} // namespace

Audit::Audit(const model::Script &script, const mock::Ledger &ledger, CachePolicy cache)
    : script_(script), ledger_(ledger), cache_(cache) {
  linkNames_.reserve(script.symbols.size());
  for (const model::Symbol &symbol : script.symbols) {
    const auto index = static_cast<model::Index>(linkNames_.size());
    symbols_[linkNames_.emplace_back(executor::linkName(symbol))] = index;
  }
}

std::string Audit::contextName(ContextId id) const {
  const auto known = contexts_.find(id);
  return known == contexts_.end() ? "that was never made"
                                  : script_.actions[known->second].step.made;
}

model::Index Audit::symbolOf(const Snapshot::Symbol &symbol) const {
  const auto known = symbols_.find(symbol.name);
  if (known == symbols_.end())
    violate(Rule::StaleSymbol, "the registry has a name that no library has: {:?}", symbol.name);
  return known->second;
}

void Audit::checkPrograms(const Snapshot &snapshot) const {
  using State = Snapshot::Program::State;
  std::size_t counted = 0;
  ContextId counting{};
  for (const Snapshot::Program &program : snapshot.programs) {
    const auto dangles = [&](std::string_view because) {
      violate(Rule::DanglingCacheEntry, "a program is still cached for context {}, {}",
              contextName(program.context), because);
    };
    const auto registered = [&](ImageId image) { return isRegistered(snapshot, image); };
    if (!std::ranges::binary_search(snapshot.contexts, program.context))
      dangles("which has ended");
    if (!registered(program.image))
      dangles("though its image is unregistered");
    if (!std::ranges::all_of(program.linkedWith, registered))
      dangles("though an image that it was linked with is unregistered");
    if (program.state == State::Building)
      dangles("as being built, though nobody is building it");
    if (program.state == State::Ready && !ledger_.isLive(program.handle))
      dangles("though it has been destroyed");
    if (std::exchange(counting, program.context) != program.context)
      counted = 0;
    if (program.state == State::Ready && !program.holdsGlobals && ++counted > cache_.limit)
      violate(Rule::Leak, "context {} caches more programs than the limit of {}",
              contextName(program.context), cache_.limit);
  }
}

void Audit::checkWarmKernels(const Snapshot &snapshot) const {
  if (snapshot.warmKernels.empty())
    return;
  std::vector<std::tuple<ProgramId, ContextId, std::size_t>> cached;
  cached.reserve(snapshot.programs.size());
  for (const Snapshot::Program &program : snapshot.programs)
    cached.emplace_back(program.id, program.context, program.device);
  std::ranges::sort(cached);
  for (const Snapshot::WarmKernel &kernel : snapshot.warmKernels) {
    if (std::ranges::binary_search(cached,
                                   std::tuple(kernel.program, kernel.context, kernel.device)))
      continue;
    violate(Rule::DanglingCacheEntry, "kernel {} is still cached for context {}, {}",
            script_.symbols[symbolOf(snapshot.symbols[kernel.symbol])].name,
            contextName(kernel.context),
            std::ranges::binary_search(snapshot.contexts, kernel.context) ? "whose program is gone"
                                                                          : "which has ended");
  }
}

/// What the snapshot says of a library's name must be what the scenario declared.
void Audit::checkLibraryNames(const Snapshot &snapshot) const {
  for (const Snapshot::Library &library : snapshot.libraries)
    if (const model::Library &declared = script_.libraries[libraries_.at(library.id)];
        declared.descriptor ? library.name.empty() : library.name != declared.name)
      violate(Rule::WrongAnswer, "library {} is listed as {:?}", declared.name, library.name);
}

/// A program that has left the cache, while its context and its images stay, was evicted.
void Audit::checkEvictions(const Snapshot &snapshot) {
  const auto registered = [&](ImageId image) { return isRegistered(snapshot, image); };
  std::uint64_t gone = 0;
  std::uint64_t evicted = 0;
  auto next = snapshot.programs.begin();
  for (const Snapshot::Program &old : programs_) {
    const auto key = [](const Snapshot::Program &program) {
      return std::tuple(program.context, program.device, program.image);
    };
    next = std::ranges::lower_bound(next, snapshot.programs.end(), key(old), {}, key);
    if (old.state != Snapshot::Program::State::Ready ||
        (next != snapshot.programs.end() && next->id == old.id))
      continue;
    ++gone;
    evicted += std::ranges::binary_search(snapshot.contexts, old.context) &&
                       registered(old.image) && std::ranges::all_of(old.linkedWith, registered)
                   ? 1U
                   : 0U;
  }
  const std::uint64_t counted = snapshot.counters.evictions - counters_.evictions;
  // Exit empties the cache, and is no eviction.
  if ((counted < evicted && !snapshot.programs.empty()) ||
      counted > gone + snapshot.counters.builds - counters_.builds)
    violate(Rule::WrongAnswer, "the cache counts {} new evictions, but {} programs were evicted",
            counted, evicted);
  programs_ = snapshot.programs;
  counters_ = snapshot.counters;
}

void Audit::check(const Snapshot &snapshot, model::LiveObjects &live) {
  checkPrograms(snapshot);
  checkWarmKernels(snapshot);
  live.definitions.assign(script_.symbols.size(), 0);
  for (const Snapshot::Symbol &symbol : snapshot.symbols) {
    const model::Index index = symbolOf(symbol);
    const auto stale = [&](const Snapshot::Definition &each) {
      return !isRegistered(snapshot, each.image);
    };
    if (symbol.definitionCount == 0 ||
        std::ranges::any_of(
            std::span(snapshot.definitions).subspan(symbol.firstDefinition, symbol.definitionCount),
            stale))
      violate(Rule::StaleSymbol, "the registry keeps {} with no registered image behind it",
              script_.symbols[index].name);
    live.definitions[index] += symbol.definitionCount;
  }
  live.libraries.clear();
  for (const Snapshot::Library &library : snapshot.libraries) {
    if (!libraries_.contains(library.id))
      violate(Rule::StaleSymbol, "library {} is registered, though its load failed", library.name);
    live.libraries.push_back(libraries_.at(library.id));
  }
  live.contexts.clear();
  for (const ContextId id : snapshot.contexts) {
    if (!contexts_.contains(id))
      violate(Rule::Leak, "a context lives on, though its creation failed");
    live.contexts.push_back(contexts_.at(id));
  }
  checkLibraryNames(snapshot);
  checkEvictions(snapshot);
  live.cache = {snapshot.counters.builds, snapshot.counters.failures, snapshot.counters.reuses};
  live.warmKernels = snapshot.warmKernels.size();
  std::ranges::sort(live.libraries);
  std::ranges::sort(live.contexts);
}

} // namespace tenure::executor
