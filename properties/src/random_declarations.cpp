#include "swarm.h"

#include "tenure/models/devices.h"

namespace tenure::properties {
namespace {

using model::ImageSpec;
using model::Names;
using model::Verb;

template <class Pool> Names some(const Pool &pool, unsigned percent, Rng &rng) {
  Names names;
  for (const auto &name : pool)
    if (rng.percent(percent))
      names.emplace_back(name);
  return names;
}

constexpr std::array kernels{"K", "L", "M"};
constexpr std::array functions{"F", "G"};
constexpr std::array globals{"X", "Y"};

Names someKernels(Rng &rng) {
  Names names = some(kernels, 45, rng);
  return names.empty() ? Names{rng.pick(kernels)} : names;
}

/// Up to 8 neighbours out of 64, so that names still collide.
Names manyKernels(Rng &rng) {
  Names names;
  const unsigned first = rng.below(57);
  for (unsigned count = 5 + rng.below(4); count != 0; --count)
    names.push_back("K" + std::to_string(first + count));
  return names;
}

ImageSpec drawImage(const Features &features, bool descriptor, std::size_t ordinal, Rng &rng) {
  ImageSpec spec{.kernels = features.large ? manyKernels(rng) : someKernels(rng)};
  if (features.uniqueNames)
    for (std::string &kernel : spec.kernels)
      kernel += (features.large ? "_" : "") + std::to_string(ordinal + 1);
  if (features.targets && rng.percent(60))
    spec.targets = some(model::targets, 45, rng);
  spec.unbuildable = features.unbuildable && rng.percent(30);
  spec.empty = features.refusals && rng.percent(3);
  spec.listedTwice = features.refusals && rng.percent(3);
  spec.badCode = features.refusals && rng.percent(10);
  if (descriptor)
    return spec;
  if (features.traits) {
    spec.local = some(spec.kernels, 40, rng);
    spec.eliminates = some(spec.kernels, 40, rng);
    spec.miscounts = some(spec.kernels, features.refusals ? 8 : 0, rng);
  }
  if (features.asserts)
    spec.asserts = some(spec.kernels, 70, rng);
  if (features.linking && !spec.badCode) {
    spec.exports = some(functions, 35, rng);
    spec.imports = some(functions, 35, rng);
    if (features.support && rng.percent(50))
      spec.brings = {"S"};
  }
  if (features.globals)
    spec.globals = some(globals, spec.exports.empty() ? 55 : 15, rng);
  return spec;
}

model::Step declare(Verb verb, const char *name, ImageSpec spec) {
  return {
      .verb = verb, .library = name, .image = std::make_shared<const ImageSpec>(std::move(spec))};
}

} // namespace

std::vector<model::Step> drawSettings(const Scope &scope, bool faults, Rng &rng) {
  std::vector<model::Step> steps;
  if (executor::isBasic(scope.stepSet))
    return steps;
  const bool draws = rng.percent(25);
  const std::uint32_t drawn = rng.oneOf({0U, 1U, 1U, 2U});
  if (scope.cacheLimit || draws)
    steps.push_back({.verb = Verb::Cache, .number = scope.cacheLimit.value_or(drawn)});
  if (faults && rng.percent(20))
    steps.push_back({.verb = Verb::Capacity, .number = rng.oneOf({1U, 2U})});
  return steps;
}

std::vector<model::Step> drawLibraries(const Features &features, Rng &rng) {
  constexpr std::array names{"A", "B", "Z", "A2", "B2", "Z2", "A3", "B3", "Z3", "A4", "B4", "Z4"};
  const std::size_t count = features.large ? names.size() : rng.oneOf({1U, 2U, 2U, 2U, 3U, 3U});
  std::vector<model::Step> steps;
  if (features.linking && features.support)
    steps.push_back(declare(Verb::Support, "S",
                            {.exports = {rng.pick(functions)},
                             .imports = some(functions, 10, rng),
                             .targets = some(model::targets, features.targets ? 45 : 0, rng)}));
  for (const char *name : std::span(names).first(count)) {
    const bool descriptor = features.descriptors && rng.percent(50);
    ImageSpec first = drawImage(features, descriptor, steps.size(), rng);
    first.descriptor = descriptor;
    steps.push_back(declare(Verb::Library, name, std::move(first)));
    while (features.severalImages && steps.size() < (features.large ? 24 : 8) && rng.percent(45))
      steps.push_back(
          declare(Verb::Image, name, drawImage(features, descriptor, steps.size(), rng)));
  }
  return steps;
}

ImageSpec drawSource(const Features &features, Rng &rng) {
  ImageSpec spec{.kernels = {rng.pick(kernels)}};
  if (features.linking && rng.percent(60))
    (rng.percent(50) ? spec.exports : spec.imports) = {rng.pick(functions)};
  spec.unbuildable = features.unbuildable && rng.percent(15);
  return spec;
}

} // namespace tenure::properties
