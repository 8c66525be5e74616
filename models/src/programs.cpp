// The model of building and caching programs.
#include "model_state.h"
#include "tenure/models/devices.h"

#include <algorithm>

namespace tenure::model {

using Event = ProgramLife::Event;
using State = ProgramLife::State;

bool ModelState::linkable(const ImportClosure &closure) const {
  return closure.complete &&
         std::all_of(closure.inputs.begin() + 1, closure.inputs.end(),
                     [&](LoadedImage input) { return image(input).globals.empty(); });
}

bool ModelState::buildable(std::span<const LoadedImage> inputs) const {
  const auto exported = [&](Index function) {
    return std::ranges::any_of(inputs, [&](LoadedImage input) {
      return std::ranges::count(image(input).exports, function) != 0;
    });
  };
  return std::ranges::all_of(inputs, [&](LoadedImage input) {
    return !image(input).unbuildable && std::ranges::all_of(image(input).imports, exported);
  });
}

void ModelState::advance(CacheEntry &entry, Event event) {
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

void ModelState::release(Index program, std::uint32_t ProgramState::*count) {
  ProgramState &state = programs_.at(program);
  --(state.*count);
  if (!state.held())
    unheld_.push_back(program);
}

void ModelState::uncache(CacheEntry &entry) {
  if (entry.program != none)
    release(std::exchange(entry.program, none), &ProgramState::cached);
  entry.warm.clear();
}

void ModelState::setInputs(const CacheKey &key, CacheEntry &entry,
                           std::vector<LoadedImage> inputs) {
  for (const LoadedImage input : entry.inputs)
    uses_.erase({input, key});
  entry.inputs = std::move(inputs);
  for (const LoadedImage input : entry.inputs)
    uses_.emplace(input, key);
}

ModelState::Cache::iterator ModelState::removeEntry(Cache::iterator entry) {
  uncache(entry->second);
  setInputs(entry->first, entry->second, {});
  return cache_.erase(entry);
}

Index ModelState::newProgram(std::vector<LoadedImage> inputs, std::size_t roots) {
  ProgramState &program = programs_[now_.step];
  program.inputs = std::move(inputs);
  program.roots = roots;
  for (const Index global : image(program.inputs.front()).globals)
    program.writes.push_back({global, probe::initialGlobal, 0, 0, false});
  unheld_.push_back(now_.step);
  return now_.step;
}

/// From here on the subject may have evicted any program without globals, other than `except`.
void ModelState::allowEviction(Index except) {
  for (auto &[key, entry] : cache_)
    if (entry.program != except && image(key.image).globals.empty())
      entry.life.on(Event::MayEvict);
}

/// The step has added a program. If that may be one too many, the least recently used goes.
void ModelState::evictForLimit() {
  std::size_t cached = 0;
  std::size_t unsure = 0;
  auto oldest = cache_.end();
  for (auto each = cache_.lower_bound({action().context, 0, {0, 0}});
       each != cache_.end() && each->first.context == action().context; ++each) {
    const CacheEntry &entry = each->second;
    if (entry.program == none || !image(each->first.image).globals.empty())
      continue;
    ++(entry.life.is(State::Cached) ? cached : unsure);
    if (entry.life.is(State::Cached) && entry.program != now_.step &&
        (oldest == cache_.end() || entry.lastUse < oldest->second.lastUse))
      oldest = each;
  }
  if (cached + unsure <= claims().cacheLimit || oldest == cache_.end())
    return;
  if (unsure == 0 && now_.alone)
    removeEntry(oldest);
  else
    oldest->second.life.on(Event::MayEvict);
}

/// A build has been tried again, so what was surely idle on its device must be gone.
void ModelState::evictIdle() {
  const auto idle = [&](const CacheKey &key, const CacheEntry &entry) {
    if (entry.program == none || key.device != action().device || !image(key.image).globals.empty())
      return false;
    const ProgramState &program = programs_.at(entry.program);
    return program.users + program.work == 0;
  };
  for (auto entry = cache_.begin(); entry != cache_.end();)
    entry = idle(entry->first, entry->second) ? removeEntry(entry) : std::next(entry);
}

void ModelState::clearCache() {
  while (!cache_.empty())
    removeEntry(cache_.begin());
}

/// What holds for every build, cached or not.
void ModelState::checkBuildAttempts(std::span<const LoadedImage> inputs) {
  const std::string &owner = image(inputs.front()).owner;
  if (seen().buildAttempts > 2 && now_.alone)
    violate(Rule::RedundantBuild, "{} was tried {} times in one step", owner, seen().buildAttempts);
  if (seen().buildAttempts == 1 && seen().buildMayPass() && !mayFail())
    violate(Rule::SpuriousError, "the build of {} was not tried again: {}", owner, seen().error);
  if (seen().build == BuildResult::Built && !buildable(inputs))
    violate(Rule::MissedError, "{} was built, though it cannot be", owner);
  if (seen().build != BuildResult::Built && seen().build != BuildResult::NotTried &&
      buildable(inputs))
    mustWork();
}

/// Moves `entry` on by the build that the step tried. Unless `kept`, the cache keeps no program.
void ModelState::followBuild(CacheEntry &entry, bool kept) {
  reached().mark(Situation::RebuiltAfterEviction, entry.life.is(State::Evictable));
  advance(entry, Event::BuildTried);
  uncache(entry);
  ++(seen().build == BuildResult::Built ? counts_.builds : counts_.failures);
  if (seen().build == BuildResult::Built) {
    newProgram(entry.inputs, 1);
    if (kept) {
      entry.life.on(Event::Built);
      entry.program = now_.step;
      programs_[now_.step].cached = 1;
    }
  } else if (claims().cacheLimit != 0 && seen().build != BuildResult::OutOfResources) {
    entry.life.on(seen().build == BuildResult::Rejected ? Event::BuildRejected
                                                        : Event::BuildUnexplained);
    entry.freesAtFailure = seen().frees;
    // In a block, something may have been freed between the failure and the step's end.
    if (now_.exits || seen().faults > seen().buildFaults ||
        (!now_.alone && entry.life.is(State::Unexplained)))
      entry.life.on(Event::MayForgetFailure);
  }
}

/// Checks a step that gets its program through the cache. Returns the program, if it got one.
Index ModelState::sharedProgram(const ImportClosure &closure) {
  if (!linkable(closure)) {
    mustFail(Rule::StaleSymbol, "its image cannot be linked with what is loaded");
    return none;
  }
  if (!claims().buildsOnce) // The step may build a program, or use one that it has kept.
    return newProgram(closure.inputs, 1);
  checkBuildAttempts(closure.inputs);
  const LoadedImage root = closure.inputs.front();
  const CacheKey key{action().context, action().device, root};
  CacheEntry &entry = cache_[key];
  if (entry.life.is(State::Absent))
    setInputs(key, entry, closure.inputs);
  if (entry.life.is(State::Unexplained) && !now_.alone)
    entry.life.on(Event::MayForgetFailure); // Another thread may free something at any moment.
  else if (seen().frees > entry.freesAtFailure)
    entry.life.on(Event::SomethingFreed);

  if (limited() && now_.alone)
    entry.lastUse = now_.step;
  if (seen().build == BuildResult::NotTried) {
    // A step that failed may or may not have got as far as using it.
    if (seen().outcome != Outcome::Done && limited() && image(root).globals.empty())
      entry.life.on(Event::MayEvict);
    // Only a kernel has a cache of its own, in front of this one.
    if (seen().outcome == Outcome::Done &&
        (action().step.verb == Verb::Build || action().step.is(StepInfo::EndsWithWait)))
      ++counts_.reuses;
    if (seen().outcome == Outcome::Done)
      advance(entry, Event::Reused);
    else if (entry.program == none && !mayFail())
      advance(entry, Event::FailureRecalled);
    else if (entry.life.is(State::Unexplained))
      entry.life.on(Event::MayForgetFailure);
    reached().mark(Situation::FailureRemembered, entry.program == none && !mayFail());
    return entry.program;
  }
  followBuild(entry, claims().cacheLimit != 0 || !image(root).globals.empty());
  if (seen().build != BuildResult::Built)
    return none;
  if (limited())
    evictForLimit();
  return now_.step;
}

/// Checks a step that builds a program for itself. Returns it, if the step worked.
Index ModelState::privateProgram(std::vector<LoadedImage> inputs, std::size_t roots) {
  checkBuildAttempts(inputs);
  if (!buildable(inputs)) {
    mustFail(Rule::MissedError, "its code cannot be built");
    return none;
  }
  if (!mustWork())
    return none;
  if (seen().build != BuildResult::Built)
    violate(Rule::DanglingCacheEntry, "the step needs a new program, but built none");
  return newProgram(std::move(inputs), roots);
}

} // namespace tenure::model
