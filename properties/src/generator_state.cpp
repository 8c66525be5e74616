#include "generator_state.h"

#include <algorithm>
#include <numeric>

namespace tenure::properties {

using model::Verb;

namespace {

/// Switches each group of steps on or off, and returns the weight that this gives each step.
auto drawWeights(const Features &features, Rng &rng) {
  using enum model::StepGroup;
  // A fork is rare because it costs as much as a whole case.
  const auto percents =
      std::to_array<std::pair<model::StepGroup, unsigned>>({{Core, 100},
                                                            {Unloads, 90},
                                                            {Waits, 80},
                                                            {Drops, 75},
                                                            {Ids, 25},
                                                            {Bundles, 35},
                                                            {Links, features.linking ? 35 : 10},
                                                            {Adoption, 15},
                                                            {Globals, features.globals ? 100 : 0},
                                                            {Allocations, 25},
                                                            {Callbacks, 25},
                                                            {Events, 30},
                                                            {Exits, 15},
                                                            {Forks, 3},
                                                            {Recovery, 50}});
  std::array<bool, static_cast<std::size_t>(Count)> on{};
  static_assert(percents.size() == on.size(), "each group needs its chance");
  for (const auto &[group, percent] : percents)
    on[static_cast<std::size_t>(group)] = rng.percent(percent);

  static_assert(std::ranges::all_of(model::stepTable,
                                    [](const model::StepInfo &row) {
                                      return row.acts() == (row.weights[0].weight != 0);
                                    }),
                "each step that acts needs a weight");
  std::array<unsigned, model::stepTable.size()> weights{};
  for (std::size_t verb = 0; verb < weights.size(); ++verb)
    if (const model::StepInfo &row = model::stepTable[verb];
        !features.basic || row.is(model::StepInfo::Basic))
      for (const auto &[group, weight] : row.weights)
        if (weight != 0 && on[static_cast<std::size_t>(group)])
          weights[verb] = weight;
  return weights;
}

/// The one of `all` that has `name`. Most names differ in their first letter, which is quick to
/// test.
template <class All> auto &withName(All &all, std::string_view name) {
  return *std::ranges::find_if(
      all, [&](const auto &each) { return each.name[0] == name[0] && each.name == name; });
}

} // namespace

GeneratorState::GeneratorState(const Features &features, std::span<const model::Step> declarations,
                               unsigned threads, Rng &rng)
    : features_(features), threads_(threads), severalDevices_(features.targets || rng.percent(50)),
      callSites_(rng.percent(70)) {
  const auto weights = drawWeights(features, rng);
  std::partial_sum(weights.begin(), weights.end(), weightsSoFar_.begin());
  repeats_ = !features.basic && rng.percent(30);
  racesAtStart_ = !features.basic && rng.percent(12);
  racesAtExit_ = !features.basic && rng.percent(12);

  using enum model::ObjectKind;
  // clang-format off
  constexpr auto pool = std::to_array<std::pair<std::string_view, Kind>>({
      {"C", Context}, {"D", Context}, {"Q", Queue}, {"R", Queue}, {"T", Queue},
      {"I", Id}, {"J", Id}, {"U", ObjectBundle}, {"V", ObjectBundle},
      {"E", ExecutableBundle}, {"W", ExecutableBundle}, {"H", Kernel}, {"N", Kernel},
      {"P", Memory}, {"O", Memory}, {"Ev", Event}, {"Ew", Event}});
  // clang-format on
  objects_.reserve(pool.size());
  for (const auto &[name, kind] : pool)
    objects_.push_back({.name = name, .kind = kind});
  for (const model::Step &step : declarations) {
    if (step.verb == Verb::Library)
      libraries_.push_back({.name = step.library});
    if (step.verb != Verb::Library && step.verb != Verb::Image)
      continue;
    Library &last = libraries_.back();
    last.kernels.insert(last.kernels.end(), step.image->kernels.begin(), step.image->kernels.end());
    last.globals.insert(last.globals.end(), step.image->globals.begin(), step.image->globals.end());
  }
}

bool GeneratorState::allows(const scenario::Line &line) const {
  const model::Step &step = line.step;
  const StepPosition place{line.block, line.thread};
  const bool follows = line.block == place_.block ? line.thread >= place_.thread
                                                  : line.block == 0 || line.block > blocks_;
  const auto mayUse = [&](const std::string &name) {
    const Object &used = withName(objects_, name);
    return used.state && used.state->checkUse(step.verb, place) == nullptr &&
           (used.kind != Kind::Memory ||
            used.context == withName(objects_, step.uses.back()).context);
  };
  return follows && blockRules_.check(step.verb, place) == nullptr &&
         std::ranges::all_of(step.uses, mayUse) &&
         (step.made.empty() || withName(objects_, step.made).freeAt(place)) &&
         (step.library.empty() ||
          withName(libraries_, step.library).state.checkUse(step.verb, place) == nullptr);
}

void GeneratorState::applyToObjects(const model::Step &step, StepPosition place) {
  for (const std::string &name : step.uses)
    withName(objects_, name).state->use(step.verb, place);
  if (step.made.empty())
    return;
  Object &made = withName(objects_, step.made);
  const Object *from = step.uses.empty() ? nullptr : &withName(objects_, step.uses[0]);
  made = {.name = made.name,
          .kind = made.kind,
          .state = model::ObjectNameRules(place),
          .context = from != nullptr ? from->context : steps_,
          .devices = step.devices,
          .kernel = step.image ? step.image->kernels.front() : step.symbol};
  if (from != nullptr && made.devices.empty())
    made.devices = {from->devices.front()};
  if (from != nullptr && made.kernel.empty())
    made.kernel = from->kernel;
}

void GeneratorState::apply(const scenario::Line &line) {
  const model::Step &step = line.step;
  const StepPosition place{line.block, line.thread};
  stepsInThread_ =
      place.block == place_.block && place.thread == place_.thread ? stepsInThread_ + 1 : 1;
  place_ = place;
  blocks_ = std::max(blocks_, line.block);
  ++steps_;
  latest_ = step.verb;
  if (repeats_ && step.verb == Verb::Launch)
    repeated_ = step;
  blockRules_.add(step.verb, place);
  applyToObjects(step, place);
  if (!step.library.empty())
    withName(libraries_, step.library).state.use(step.verb, place);
}

} // namespace tenure::properties
