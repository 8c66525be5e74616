// The model's check of what is alive between steps.
#include "model_state.h"

#include <algorithm>

namespace tenure::model {

void ModelState::checkRegistry(const LiveObjects &live) const {
  for (Index symbol = 0; symbol < live.definitions.size(); ++symbol) {
    const std::size_t expected = loaded_.definitions(symbol);
    if (const std::size_t found = live.definitions[symbol]; found != expected)
      violate(found < expected ? Rule::LostSymbol : Rule::StaleSymbol,
              "{} has {} definitions in the registry, but {} in loaded images",
              script().symbols[symbol].name, found, expected);
  }
  for (Index library = 0; library < script().libraries.size(); ++library) {
    using enum LibraryLife::Event;
    const bool listed = std::ranges::binary_search(live.libraries, library);
    if (const auto broken = loaded_.life(library).on(listed ? Listed : NotListed))
      violate(*broken, "library {} is {}", script().libraries[library].name,
              listed ? "registered, but not loaded" : "loaded, but not registered");
  }
}

void ModelState::checkContexts(const LiveObjects &live) {
  for (const Index index : live.contexts) {
    const auto known = contexts_.find(index);
    Life<ContextLife> life = known != contexts_.end() ? known->second.life : ended_;
    if (const auto broken = life.on(ContextLife::Event::Listed))
      violate(*broken, "context {} lives on, though nothing holds it", nameOf(index));
  }
  for (auto &[index, context] : contexts_)
    if (!std::ranges::binary_search(live.contexts, index))
      if (const auto broken = context.life.on(ContextLife::Event::NotListed))
        violate(*broken, "context {} is gone, though it is still held", nameOf(index));
  // A kernel keeps only the offload layer's context, through its program.
  std::size_t most = live.contexts.size();
  std::set<Index> outlived;
  for (const auto &[index, program] : programs_)
    if (const Index context = action(index).context; !contexts_.contains(context))
      most += outlived.insert(context).second ? 1U : 0U;
  if (live.nativeContexts > most)
    violate(Rule::Leak, "the offload layer has {} contexts, but at most {} are held",
            live.nativeContexts, most);
}

void ModelState::checkPrograms(const LiveObjects &live) const {
  const std::size_t most = exited_ ? 0 : programs_.size();
  std::size_t least = 0;
  for (const auto &[index, program] : programs_)
    least += program.users != 0 ? 1 : 0;
  for (const auto &[key, entry] : cache_)
    if (entry.life.is(ProgramLife::State::Cached) && programs_.at(entry.program).users == 0)
      ++least;
  if (live.programs > most)
    violate(
        Rule::Leak,
        "{} programs are alive, but the cache, the scenario and unfinished work hold at most {}",
        live.programs, most);
  if (live.programs < least && !exited_)
    violate(Rule::EarlyRelease, "{} programs are alive, but the cache and the scenario hold {}",
            live.programs, least);
}

void ModelState::checkCache(const LiveObjects &live) const {
  if (const auto &told = live.cache;
      told && (told->builds != counts_.builds || told->failures < counts_.failures ||
               told->reuses < counts_.reuses))
    violate(Rule::WrongAnswer,
            "the cache counts {} builds, {} failures and {} reuses, but there were {}, at least {} "
            "and at least {}",
            told->builds, told->failures, told->reuses, counts_.builds, counts_.failures,
            counts_.reuses);
  std::size_t warm = 0;
  for (const auto &[key, entry] : cache_)
    warm += entry.life.is(ProgramLife::State::Cached) ? entry.warm.size() : 0;
  if (live.warmKernels && *live.warmKernels < warm)
    violate(Rule::RedundantBuild,
            "{} kernels have been launched from cached programs, but only {} cache themselves",
            warm, *live.warmKernels);
}

std::size_t ModelState::size() const {
  return cache_.size() + programs_.size() + contexts_.size() + queues_.size() +
         allocations_.size() + events_.size() + ids_.size() + unbuiltBundles_.size() +
         programOf_.size();
}

void ModelState::check(const LiveObjects &live) {
  if (claims().listsObjects)
    checkRegistry(live);
  if (claims().buildsOnce)
    checkCache(live);
  if (claims().releasesAtOnce)
    checkPrograms(live);
  if (claims().listsObjects)
    checkContexts(live);
  if (live.reports < reportsDue_)
    violate(Rule::MissedError, "an assert failed on a dropped queue, and nobody was told");
}

} // namespace tenure::model
