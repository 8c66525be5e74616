#include "swarm.h"

#include "tenure/models/devices.h"

namespace tenure::properties {
namespace {

using model::ImageSpec;
using model::Names;
using model::Verb;

template <class Pool> Names some(const Pool &pool, unsigned percent, Dice &dice) {
  Names names;
  for (const auto &name : pool)
    if (dice.percent(percent))
      names.emplace_back(name);
  return names;
}

constexpr std::array kernels{"K", "L", "M"};
constexpr std::array functions{"F", "G"};
constexpr std::array globals{"X", "Y"};

Names someKernels(Dice &dice) {
  Names names = some(kernels, 45, dice);
  return names.empty() ? Names{dice.pick(kernels)} : names;
}

ImageSpec drawImage(const Features &features, bool descriptor, std::size_t ordinal, Dice &dice) {
  ImageSpec spec{.kernels = someKernels(dice)};
  if (features.uniqueNames)
    for (std::string &kernel : spec.kernels)
      kernel += std::to_string(ordinal + 1);
  if (features.targets && dice.percent(60))
    spec.targets = some(model::targets, 45, dice);
  spec.unbuildable = features.unbuildable && dice.percent(30);
  spec.empty = features.refusals && dice.percent(5);
  if (descriptor)
    return spec;
  if (features.traits) {
    spec.local = some(spec.kernels, 40, dice);
    spec.eliminates = some(spec.kernels, 40, dice);
    spec.miscounts = some(spec.kernels, features.refusals ? 8 : 0, dice);
  }
  if (features.asserts)
    spec.asserts = some(spec.kernels, 70, dice);
  if (features.linking) {
    spec.exports = some(functions, 35, dice);
    spec.imports = some(functions, 35, dice);
    if (features.support && dice.percent(50))
      spec.brings = {"S"};
  }
  if (features.globals)
    spec.globals = some(globals, spec.exports.empty() ? 55 : 15, dice);
  return spec;
}

model::Step declare(Verb verb, const char *name, ImageSpec spec) {
  return {
      .verb = verb, .library = name, .image = std::make_shared<const ImageSpec>(std::move(spec))};
}

} // namespace

std::vector<model::Step> drawSettings(const Scope &scope, bool faults, Dice &dice) {
  std::vector<model::Step> steps;
  if (scope.repertoire != scenario::Repertoire::Everything)
    return steps;
  const bool draws = dice.percent(25);
  const std::uint32_t drawn = dice.oneOf({0U, 1U, 1U, 2U});
  if (scope.cacheLimit || draws)
    steps.push_back({.verb = Verb::Cache, .number = scope.cacheLimit.value_or(drawn)});
  if (faults && dice.percent(20))
    steps.push_back({.verb = Verb::Capacity, .number = dice.oneOf({1U, 2U})});
  return steps;
}

std::vector<model::Step> drawLibraries(const Features &features, Dice &dice) {
  constexpr std::array names{"A", "B", "Z"};
  std::vector<model::Step> steps;
  if (features.linking && features.support)
    steps.push_back(declare(Verb::Support, "S",
                            {.exports = {dice.pick(functions)},
                             .imports = some(functions, 10, dice),
                             .targets = some(model::targets, features.targets ? 45 : 0, dice)}));
  for (const char *name : std::span(names).first(dice.oneOf({1U, 2U, 2U, 2U, 3U, 3U}))) {
    const bool descriptor = features.descriptors && dice.percent(50);
    ImageSpec first = drawImage(features, descriptor, steps.size(), dice);
    first.descriptor = descriptor;
    steps.push_back(declare(Verb::Library, name, std::move(first)));
    while (features.severalImages && steps.size() < 8 && dice.percent(45))
      steps.push_back(
          declare(Verb::Image, name, drawImage(features, descriptor, steps.size(), dice)));
  }
  return steps;
}

ImageSpec drawSource(const Features &features, Dice &dice) {
  ImageSpec spec{.kernels = {dice.pick(kernels)}};
  if (features.linking && dice.percent(60))
    (dice.percent(50) ? spec.exports : spec.imports) = {dice.pick(functions)};
  spec.unbuildable = features.unbuildable && dice.percent(15);
  return spec;
}

} // namespace tenure::properties
