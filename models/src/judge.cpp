#include "tenure/models/judge.h"

#include "world.h"

#include <algorithm>
#include <numeric>

namespace tenure::model {
namespace {

/// Merging states is most of a block's cost. Past this the judge's own time could pass for a hang.
constexpr std::size_t maxComparisons = 2'000'000;

/// Keeps the worlds that `test` does not rule out. If there are none, says why the first failed.
template <class Test>
std::optional<Violation> filter(std::vector<World> &worlds, const Test &test) {
  std::optional<Violation> first;
  std::size_t kept = 0;
  for (World &world : worlds) {
    try {
      test(world);
    } catch (Violation &violation) {
      if (!first)
        first = std::move(violation);
      continue;
    }
    const auto end = worlds.begin() + static_cast<std::ptrdiff_t>(kept);
    if (std::find(worlds.begin(), end, world) != end)
      continue;
    if (&*end != &world)
      *end = std::move(world);
    ++kept;
  }
  worlds.erase(worlds.begin() + static_cast<std::ptrdiff_t>(kept), worlds.end());
  return worlds.empty() ? first : std::nullopt;
}

/// Whether it matters where in the order a step stands. The rest are left to `World::settle`.
bool isOrdered(Verb verb) {
  return verb != Verb::Wait && verb != Verb::Poll && !letsGo(verb) && verb < Verb::Exit &&
         !isDeclaration(verb);
}

} // namespace

Judge::Judge(const Script &script, std::span<const Observation> seen, std::uint32_t cacheLimit,
             Situations &reached)
    : script_(script), seen_(seen), reached_(reached) {
  worlds_.emplace_back(script, seen, cacheLimit, reached);
}

Judge::~Judge() = default;

std::optional<Violation> Judge::steps(Index begin, Index end) {
  if (script_.actions[begin].thread == 0)
    return filter(worlds_, [&](World &world) {
      world.apply(begin, {});
      world.settle({&begin, 1}, {});
    });
  std::vector<Index> block(end - begin);
  std::iota(block.begin(), block.end(), begin);
  Round round{.alone = false, .pressed = worlds_.front().limited()};
  for (const Index step : block) {
    round.pressed = round.pressed || seen_[step].mayHaveEvicted();
    round.exits = round.exits || script_.actions[step].step.verb == Verb::Exit;
  }
  if (std::optional<Violation> violation = linearize(block, round))
    return violation;
  return filter(worlds_, [&](World &world) { world.settle(block, round); });
}

/// Wing and Gong's search, breadth first, so that orders that reach the same state are merged.
std::optional<Violation> Judge::linearize(std::span<const Index> steps, const Round &round) {
  std::vector<std::vector<Index>> threads(script_.actions[steps.back()].thread);
  std::size_t total = 0;
  for (const Index step : steps)
    if (isOrdered(script_.actions[step].step.verb)) {
      threads[script_.actions[step].thread - 1].push_back(step);
      ++total;
    }
  // How many steps of each thread are done, and the states that this can have led to.
  using Layer = std::map<std::vector<std::size_t>, std::vector<World>>;
  Layer layer;
  layer[std::vector<std::size_t>(threads.size())] = std::move(worlds_);
  for (std::size_t comparisons = 0; total != 0; --total) {
    Layer next;
    std::optional<Violation> why;

    for (auto &[done, worlds] : layer) {
      const std::vector<std::size_t> ready = readyThreads(threads, done);
      reached_.mark(Situation::StepsOverlap, ready.size() > 1);
      for (const std::size_t thread : ready) {
        const Index step = threads[thread][done[thread]];
        std::vector<World> after = thread == ready.back() ? std::exchange(worlds, {}) : worlds;
        if (auto violation = filter(after, [&](World &world) { world.apply(step, round); })) {
          violation->step = violation->step.value_or(step);
          why = why ? why : violation;
          continue;
        }
        std::vector<std::size_t> then = done;
        ++then[thread];
        std::vector<World> &known = next[then];
        comparisons += after.size() * (known.size() + after.size());
        if (comparisons > maxComparisons)
          throw TooManyOrders("the steps of a parallel block overlap in too many ways to judge");
        for (World &world : after)
          if (std::ranges::find(known, world) == known.end())
            known.push_back(std::move(world));
      }
    }
    if (next.empty())
      return why;
    layer = std::move(next);
  }
  worlds_ = std::move(layer.begin()->second);
  return std::nullopt;
}

/// The threads whose next step began before every other thread's next step ended.
std::vector<std::size_t> Judge::readyThreads(std::span<const std::vector<Index>> threads,
                                             std::span<const std::size_t> done) const {
  std::vector<std::size_t> ready;
  std::uint64_t firstEnd = UINT64_MAX;
  for (std::size_t thread = 0; thread < threads.size(); ++thread)
    if (done[thread] < threads[thread].size()) {
      ready.push_back(thread);
      firstEnd = std::min(firstEnd, seen_[threads[thread][done[thread]]].ended);
    }
  std::erase_if(ready, [&](std::size_t thread) {
    return seen_[threads[thread][done[thread]]].began > firstEnd;
  });
  return ready;
}

void Judge::forgetCache() { std::ranges::for_each(worlds_, &World::forgetCache); }

std::size_t Judge::size() const { return worlds_.front().size(); }

std::optional<Violation> Judge::census(const Census &census) {
  return filter(worlds_, [&](World &world) { world.check(census); });
}

} // namespace tenure::model
