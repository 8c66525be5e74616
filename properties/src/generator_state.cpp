#include "generator_state.h"

#include "tenure/models/devices.h"

#include <algorithm>
#include <climits>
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
                                                            {Links, features.linking ? 45 : 15},
                                                            {Adoption, 15},
                                                            {Globals, features.globals ? 100 : 0},
                                                            {Allocations, 35},
                                                            {Callbacks, 25},
                                                            {Events, 30},
                                                            {Defaults, 20},
                                                            {Queries, 25},
                                                            {Graph, features.graph ? 100 : 0},
                                                            {Buffers, features.buffers ? 100 : 0},
                                                            {Exits, 15},
                                                            {Forks, 3},
                                                            {Recovery, 50}});
  std::array<bool, static_cast<std::size_t>(Count)> on{};
  static_assert(percents.size() == on.size(), "each group needs its chance");
  for (const auto &[group, percent] : percents)
    on[static_cast<std::size_t>(group)] =
        group == Graph || group == Buffers ? percent != 0 : rng.percent(percent);

  static_assert(std::ranges::all_of(model::stepTable,
                                    [](const model::StepInfo &row) {
                                      return row.acts() == (row.weights[0].weight != 0);
                                    }),
                "each step that acts needs a weight");
  std::array<unsigned, model::stepTable.size()> weights{};
  for (std::size_t verb = 0; verb < weights.size(); ++verb)
    if (const model::StepInfo &row = model::stepTable[verb];
        !features.basic || features.extras.has(static_cast<Verb>(verb)))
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
  auto weights = drawWeights(features, rng);
  if (features.large) { // Most of it is to be alive at once.
    weights[static_cast<std::size_t>(Verb::Load)] *= 3;
    weights[static_cast<std::size_t>(Verb::Exit)] = 0;
  }
  std::partial_sum(weights.begin(), weights.end(), weightsSoFar_.begin());
  repeats_ = !features.basic && rng.percent(30);
  racesAtStart_ = !features.basic && rng.percent(12);
  racesAtExit_ = !features.basic && rng.percent(12);
  contends_ = threads > 1 && rng.percent(60);

  using enum model::ObjectKind;
  // clang-format off
  constexpr auto pool = std::to_array<std::pair<std::string_view, Kind>>({
      {"C", Context}, {"D", Context}, {"Q", Queue}, {"R", Queue}, {"T", Queue},
      {"I", Id}, {"J", Id}, {"U", ObjectBundle}, {"V", ObjectBundle},
      {"E", ExecutableBundle}, {"W", ExecutableBundle}, {"H", Kernel}, {"N", Kernel},
      {"P", Memory}, {"O", Memory}, {"Ev", Event}, {"Ew", Event},
      {"C3", Context}, {"P3", Memory}, {"Ex", Event}, {"U3", ObjectBundle}});
  constexpr auto largePool = std::to_array<std::pair<std::string_view, Kind>>({
      {"C4", Context}, {"C5", Context}, {"C6", Context}, {"C7", Context}, {"C8", Context},
      {"Q4", Queue}, {"Q5", Queue}, {"Q6", Queue}, {"Q7", Queue}, {"Q8", Queue}, {"Q9", Queue},
      {"I3", Id}, {"I4", Id}, {"H3", Kernel}, {"H4", Kernel}, {"H5", Kernel},
      {"P4", Memory}, {"P5", Memory}, {"P6", Memory}, {"P7", Memory}, {"P8", Memory},
      {"E4", Event}, {"E5", Event}, {"E6", Event}, {"E7", Event}, {"E8", Event}});
  // clang-format on
  objects_.reserve(pool.size());
  for (const auto &[name, kind] : pool)
    objects_.push_back({.name = name, .kind = kind});
  for (const auto &[name, kind] : std::span(largePool).first(features.large ? largePool.size() : 0))
    objects_.push_back({.name = name, .kind = kind});
  if (features.graph) {
    for (const std::string_view name : {"Ga", "Gb", "Gc"})
      objects_.push_back({.name = name, .kind = GraphQueue});
    for (const std::string_view name : {"Ta", "Tb", "Tc", "Td", "Te", "Tf", "Tg", "Th", "Ti", "Tj"})
      objects_.push_back({.name = name, .kind = Command});
  }
  if (features.buffers) {
    for (const std::string_view name : {"Ba", "Bb", "Bc", "Bd"})
      objects_.push_back({.name = name, .kind = Buffer});
    for (const std::string_view name : {"Aa", "Ab"})
      objects_.push_back({.name = name, .kind = HostAccessor});
    for (const std::string_view name : {"Tk", "Tl", "Tm", "Tn", "To", "Tp", "Tq", "Tr"})
      objects_.push_back({.name = name, .kind = Command});
  }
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
           !(used.pageable && step.verb == Verb::Compute) &&
           (used.kind != Kind::Memory ||
            used.context == withName(objects_, step.uses.back()).context);
  };
  return follows && blockRules_.check(step.verb, place) == nullptr &&
         std::ranges::all_of(step.uses, mayUse) &&
         (step.verb != Verb::Move || // A slice has the `context` of its buffer.
          withName(objects_, step.uses[1]).context != withName(objects_, step.uses[2]).context) &&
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
          .kernel = step.image ? step.image->kernels.front() : step.symbol,
          .pageable = step.verb == Verb::Allocate && step.number == model::pageableMemory};
  if (step.verb == Verb::Default) { // It is one context, however often it is asked for.
    const std::uint8_t named = step.devices.front();
    made.context = UINT_MAX - named;
    for (std::size_t other = 0; other < model::devices.size(); ++other)
      if (other != named && model::devices[other].platform == model::devices[named].platform) {
        made.devices.push_back(static_cast<std::uint8_t>(other));
        made.context = std::max(made.context, UINT_MAX - static_cast<unsigned>(other));
      }
  }
  if (from != nullptr && made.devices.empty() && !from->devices.empty())
    made.devices = {from->devices.front()};
  if (from != nullptr && made.kernel.empty())
    made.kernel = from->kernel;
}

void GeneratorState::apply(const scenario::Line &line) {
  const model::Step &step = line.step;
  const StepPosition place{line.block, line.thread};
  stepsInThread_ =
      place.block == place_.block && place.thread == place_.thread ? stepsInThread_ + 1 : 1;
  if (step.verb == Verb::Exit && !beforeExit_ && !recent_.empty())
    beforeExit_ = recent_.back();
  if (place.block == 0 || place.block != place_.block)
    recent_.clear();
  recent_.push_back(step);
  place_ = place;
  blocks_ = std::max(blocks_, line.block);
  ++steps_;
  if (repeats_ && step.verb == Verb::Launch)
    repeated_ = step;
  blockRules_.add(step.verb, place);
  applyToObjects(step, place);
  if (!step.library.empty())
    withName(libraries_, step.library).state.use(step.verb, place);
}

} // namespace tenure::properties
