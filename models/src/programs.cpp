// The model of building and caching programs.
#include "tenure/models/devices.h"
#include "world.h"

#include <algorithm>

namespace tenure::model {

using Event = ProgramLife::Event;
using State = ProgramLife::State;

bool World::linkable(const Closure &closure) const {
  return closure.complete &&
         std::all_of(closure.inputs.begin() + 1, closure.inputs.end(),
                     [&](Instance input) { return image(input).globals.empty(); });
}

bool World::buildable(std::span<const Instance> inputs) const {
  const auto exported = [&](Index function) {
    return std::ranges::any_of(inputs, [&](Instance input) {
      return std::ranges::count(image(input).exports, function) != 0;
    });
  };
  return std::ranges::all_of(inputs, [&](Instance input) {
    return !image(input).unbuildable && std::ranges::all_of(image(input).imports, exported);
  });
}

void World::judge(Entry &entry, Event event) {
  const std::optional<Rule> broken = entry.life.on(event);
  if (!broken)
    return;
  const std::string program =
      fmt::format("the program of {} for {} on {}", image(entry.inputs.front()).owner,
                  nameOf(action().context), devices[action().device].name);
  if (event == Event::BuildTried)
    violate(*broken, "{} was built again, though the first result still holds", program);
  if (event == Event::Reused)
    violate(*broken, "{} was used, though no build has made it", program);
  violate(seen().outcome == Outcome::NotFound ? Rule::LostSymbol : *broken,
          "{} was not even tried: {}", program, seen().error);
}

void World::release(Index program, std::uint32_t Program::*count) {
  Program &held = programs_.at(program);
  --(held.*count);
  if (held.cached + held.users + held.work == 0)
    unheld_.push_back(program);
}

void World::uncache(Entry &entry) {
  if (entry.program != none)
    release(std::exchange(entry.program, none), &Program::cached);
  entry.warm.clear();
}

void World::setInputs(const Key &key, Entry &entry, std::vector<Instance> inputs) {
  for (const Instance input : entry.inputs)
    uses_.erase({input, key});
  entry.inputs = std::move(inputs);
  for (const Instance input : entry.inputs)
    uses_.emplace(input, key);
}

World::Cache::iterator World::removeEntry(Cache::iterator entry) {
  uncache(entry->second);
  setInputs(entry->first, entry->second, {});
  return cache_.erase(entry);
}

Index World::newProgram(std::vector<Instance> inputs, std::size_t roots) {
  Program &program = programs_[now_.step];
  program.inputs = std::move(inputs);
  program.roots = roots;
  for (const Index global : image(program.inputs.front()).globals)
    program.writes.push_back({global, probe::initialGlobal, 0, 0, false});
  unheld_.push_back(now_.step);
  return now_.step;
}

/// From here on the subject may have evicted any program but `spared` and those with globals.
void World::press(Index spared) {
  for (auto &[key, entry] : cache_)
    if (entry.program != spared && image(key.image).globals.empty())
      entry.life.on(Event::MayEvict);
}

/// A build has been tried again, so what was surely idle on its device must be gone.
void World::evictIdle() {
  const auto idle = [&](const Key &key, const Entry &entry) {
    if (entry.program == none || key.device != action().device || !image(key.image).globals.empty())
      return false;
    const Program &program = programs_.at(entry.program);
    return program.users + program.work == 0;
  };
  for (auto entry = cache_.begin(); entry != cache_.end();)
    entry = idle(entry->first, entry->second) ? removeEntry(entry) : std::next(entry);
}

void World::forgetCache() {
  cacheLimit_ = 0;
  while (!cache_.empty())
    removeEntry(cache_.begin());
}

/// What holds for every build, cached or not.
void World::judgeBuildAttempts(std::span<const Instance> inputs) {
  const std::string &owner = image(inputs.front()).owner;
  if (seen().buildAttempts > 2 && now_.alone)
    violate(Rule::RedundantBuild, "{} was tried {} times in one step", owner, seen().buildAttempts);
  if (seen().buildAttempts == 1 && seen().buildMayPass() && !disturbed())
    violate(Rule::SpuriousError, "the build of {} was not tried again: {}", owner, seen().error);
  if (seen().build == BuildEnd::Built && !buildable(inputs))
    violate(Rule::MissedError, "{} was built, though it cannot be", owner);
  if (seen().build != BuildEnd::Built && seen().build != BuildEnd::NotTried && buildable(inputs))
    mustWork();
}

/// Moves `entry` on by the build that the step tried. Unless `kept`, the cache keeps no program.
void World::followBuild(Entry &entry, bool kept) {
  reached_->mark(Situation::RebuiltAfterEviction, entry.life.is(State::Evictable));
  judge(entry, Event::BuildTried);
  uncache(entry);
  if (seen().build == BuildEnd::Built) {
    newProgram(entry.inputs, 1);
    if (kept) {
      entry.life.on(Event::Built);
      entry.program = now_.step;
      programs_[now_.step].cached = 1;
    }
  } else if (cacheLimit_ != 0 && seen().build != BuildEnd::OutOfResources) {
    entry.life.on(seen().build == BuildEnd::Rejected ? Event::BuildRejected
                                                     : Event::BuildUnexplained);
    entry.freesAtFailure = seen().frees;
    // In a block, something may have been freed between the failure and the step's end.
    if (now_.exits || seen().faults > seen().buildFaults ||
        (!now_.alone && entry.life.is(State::Unexplained)))
      entry.life.on(Event::MayForgetFailure);
  }
}

/// Judges a step that gets its program through the cache. Returns the program, if it got one.
Index World::sharedProgram(const Closure &closure) {
  if (!linkable(closure)) {
    mustFail(Rule::StaleSymbol, "its image cannot be linked with what is loaded");
    return none;
  }
  judgeBuildAttempts(closure.inputs);
  const Instance root = closure.inputs.front();
  const Key key{action().context, action().device, root};
  Entry &entry = cache_[key];
  if (entry.life.is(State::Absent))
    setInputs(key, entry, closure.inputs);
  if (entry.life.is(State::Unexplained) && !now_.alone)
    entry.life.on(Event::MayForgetFailure); // Another thread may free something at any moment.
  else if (seen().frees > entry.freesAtFailure)
    entry.life.on(Event::SomethingFreed);

  if (seen().build == BuildEnd::NotTried) {
    if (seen().outcome == Outcome::Done)
      judge(entry, Event::Reused);
    else if (entry.program == none && !disturbed())
      judge(entry, Event::FailureRecalled);
    else if (entry.life.is(State::Unexplained))
      entry.life.on(Event::MayForgetFailure);
    reached_->mark(Situation::FailureRemembered, entry.program == none && !disturbed());
    return entry.program;
  }
  followBuild(entry, cacheLimit_ != 0 || !image(root).globals.empty());
  if (seen().build != BuildEnd::Built)
    return none;
  const auto counts = [&](const auto &each) {
    return each.first.context == action().context && each.second.program != none &&
           image(each.first.image).globals.empty();
  };
  if (limited() && std::ranges::count_if(cache_, counts) > cacheLimit_)
    press(now_.step);
  return now_.step;
}

/// Judges a step that builds a program for itself. Returns it, if the step worked.
Index World::privateProgram(std::vector<Instance> inputs, std::size_t roots) {
  judgeBuildAttempts(inputs);
  if (!buildable(inputs)) {
    mustFail(Rule::MissedError, "its code cannot be built");
    return none;
  }
  if (!mustWork())
    return none;
  if (seen().build != BuildEnd::Built)
    violate(Rule::DanglingCacheEntry, "the step needs a new program, but built none");
  return newProgram(std::move(inputs), roots);
}

} // namespace tenure::model
