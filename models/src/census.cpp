// The model's check of what is alive between steps.
#include "world.h"

#include <algorithm>

namespace tenure::model {

void World::checkRegistry(const Census &census) const {
  for (Index symbol = 0; symbol < census.definitions.size(); ++symbol) {
    const std::size_t expected = catalogue_.definitions(symbol);
    if (const std::size_t found = census.definitions[symbol]; found != expected)
      violate(found < expected ? Rule::LostSymbol : Rule::StaleSymbol,
              "{} has {} definitions in the registry, but {} in loaded images",
              script_->symbols[symbol].name, found, expected);
  }
  for (Index library = 0; library < script_->libraries.size(); ++library) {
    using enum LibraryLife::Event;
    const bool listed = std::ranges::binary_search(census.libraries, library);
    if (const auto broken = catalogue_.life(library).on(listed ? Listed : NotListed))
      violate(*broken, "library {} is {}", script_->libraries[library].name,
              listed ? "registered, but not loaded" : "loaded, but not registered");
  }
}

void World::checkContexts(const Census &census) {
  for (const Index index : census.contexts) {
    const auto known = objects_.find(index);
    Life<ContextLife> life = known != objects_.end() ? known->second.context : ended_;
    if (const auto broken = life.on(ContextLife::Event::Listed))
      violate(*broken, "context {} lives on, though nothing holds it", nameOf(index));
  }
  for (auto &[index, object] : objects_)
    if (script_->actions[index].made == ObjectKind::Context &&
        !std::ranges::binary_search(census.contexts, index))
      if (const auto broken = object.context.on(ContextLife::Event::NotListed))
        violate(*broken, "context {} is gone, though it is still held", nameOf(index));
  // A kernel keeps only the offload layer's context, through its program.
  std::size_t most = census.contexts.size();
  std::set<Index> outlived;
  for (const auto &[index, program] : programs_)
    if (const Index context = script_->actions[index].context; !objects_.contains(context))
      most += outlived.insert(context).second ? 1U : 0U;
  if (census.nativeContexts > most)
    violate(Rule::Leak, "the offload layer has {} contexts, but at most {} are held",
            census.nativeContexts, most);
}

void World::checkPrograms(const Census &census) const {
  const std::size_t most = exited_ ? 0 : programs_.size();
  std::size_t least = 0;
  for (const auto &[index, program] : programs_)
    least += program.users != 0 ? 1 : 0;
  for (const auto &[key, entry] : cache_)
    if (entry.life.is(ProgramLife::State::Cached) && programs_.at(entry.program).users == 0)
      ++least;
  if (census.programs > most)
    violate(
        Rule::Leak,
        "{} programs are alive, but the cache, the scenario and unfinished work hold at most {}",
        census.programs, most);
  if (census.programs < least && !exited_)
    violate(Rule::EarlyRelease, "{} programs are alive, but the cache and the scenario hold {}",
            census.programs, least);
}

void World::check(const Census &census) {
  if (census.onlyPrograms)
    return checkPrograms(census);
  checkRegistry(census);
  checkPrograms(census);
  checkContexts(census);
  if (census.reports < owedReports_)
    violate(Rule::MissedError, "an assert failed on a dropped queue, and nobody was told");
}

} // namespace tenure::model
