#include "tenure/models/model.h"

#include "model_state.h"

#include <algorithm>
#include <numeric>

namespace tenure::model {
namespace {

/// Merging states is most of a block's cost. Past this the model's own time could look like a hang.
constexpr std::size_t maxComparisons = 2'000'000;

/// Keeps the states that `test` does not rule out. If there are none, says why the first failed.
template <class Test>
std::optional<Violation> filter(std::vector<ModelState> &states, const Test &test) {
  std::optional<Violation> first;
  std::size_t kept = 0;
  for (ModelState &state : states) {
    try {
      test(state);
    } catch (Violation &violation) {
      if (!first)
        first = std::move(violation);
      continue;
    }
    const auto end = states.begin() + static_cast<std::ptrdiff_t>(kept);
    if (std::find(states.begin(), end, state) != end)
      continue;
    if (&*end != &state)
      *end = std::move(state);
    ++kept;
  }
  states.erase(states.begin() + static_cast<std::ptrdiff_t>(kept), states.end());
  return states.empty() ? first : std::nullopt;
}

} // namespace

Model::Model(const ModelInput &input) : input_(input) { states_.emplace_back(input_); }

Model::~Model() = default;

/// After a failure, a subject that does not claim to recover may build and release as it likes.
void Model::lapseClaims() {
  Claims &claims = input_.claims;
  claims.buildsOnce = claims.warmLaunches = claims.releasesAtOnce = false;
  std::ranges::for_each(states_, &ModelState::clearCache);
}

std::optional<Violation> Model::checkSteps(Index begin, Index end) {
  try {
    commands_.checkBatch(begin, end);
    buffers_.checkBatch(begin, end);
  } catch (Violation &violation) {
    return std::move(violation);
  }
  if (!input_.claims.recoversFromFaults &&
      std::ranges::any_of(input_.seen.subspan(begin, end - begin), &Observation::faults))
    lapseClaims();
  if (input_.script.actions[begin].thread == 0)
    return filter(states_, [&](ModelState &state) {
      state.apply(begin, {});
      state.endBatch({&begin, 1}, {});
    });
  std::vector<Index> block(end - begin);
  std::iota(block.begin(), block.end(), begin);
  Batch batch{.alone = false, .mayEvict = states_.front().limited()};
  for (const Index step : block) {
    batch.mayEvict = batch.mayEvict || input_.seen[step].mayHaveEvicted();
    batch.exits = batch.exits || input_.script.actions[step].step.verb == Verb::Exit;
  }
  if (std::optional<Violation> violation = linearize(block, batch))
    return violation;
  return filter(states_, [&](ModelState &state) { state.endBatch(block, batch); });
}

/// Wing and Gong's search, breadth first, so that orders that reach the same state are merged.
std::optional<Violation> Model::linearize(std::span<const Index> steps, const Batch &batch) {
  std::vector<std::vector<Index>> threads(input_.script.actions[steps.back()].thread);
  std::size_t total = 0;
  for (const Index step : steps)
    if (const Action &action = input_.script.actions[step];
        action.step.acts() && !action.step.is(StepInfo::Unordered)) {
      threads[action.thread - 1].push_back(step);
      ++total;
    }
  // How many steps of each thread are done, and the states that this can have led to.
  using Layer = std::map<std::vector<std::size_t>, std::vector<ModelState>>;
  Layer layer;
  layer[std::vector<std::size_t>(threads.size())] = std::move(states_);
  for (std::size_t comparisons = 0; total != 0; --total) {
    Layer next;
    std::optional<Violation> why;

    for (auto &[done, states] : layer) {
      const std::vector<std::size_t> ready = readyThreads(threads, done);
      input_.reached.mark(Situation::StepsOverlap, ready.size() > 1);
      for (const std::size_t thread : ready) {
        const Index step = threads[thread][done[thread]];
        std::vector<ModelState> after = thread == ready.back() ? std::exchange(states, {}) : states;
        if (auto violation = filter(after, [&](ModelState &state) { state.apply(step, batch); })) {
          violation->step = violation->step.value_or(step);
          why = why ? why : violation;
          continue;
        }
        std::vector<std::size_t> then = done;
        ++then[thread];
        std::vector<ModelState> &known = next[then];
        comparisons += after.size() * (known.size() + after.size());
        if (comparisons > maxComparisons)
          throw TooManyOrders("the steps of a parallel block overlap in too many ways to judge");
        for (ModelState &state : after)
          if (std::ranges::find(known, state) == known.end())
            known.push_back(std::move(state));
      }
    }
    if (next.empty())
      return why;
    layer = std::move(next);
  }
  states_ = std::move(layer.begin()->second);
  return std::nullopt;
}

/// The threads whose next step began before every other thread's next step ended.
std::vector<std::size_t> Model::readyThreads(std::span<const std::vector<Index>> threads,
                                             std::span<const std::size_t> done) const {
  std::vector<std::size_t> ready;
  std::uint64_t firstEnd = UINT64_MAX;
  for (std::size_t thread = 0; thread < threads.size(); ++thread)
    if (done[thread] < threads[thread].size()) {
      ready.push_back(thread);
      firstEnd = std::min(firstEnd, input_.seen[threads[thread][done[thread]]].ended);
    }
  std::erase_if(ready, [&](std::size_t thread) {
    return input_.seen[threads[thread][done[thread]]].began > firstEnd;
  });
  return ready;
}

std::size_t Model::size() const { return states_.front().size(); }

std::optional<Violation> Model::checkLiveObjects(const LiveObjects &live) {
  return filter(states_, [&](ModelState &state) { state.check(live); });
}

} // namespace tenure::model
