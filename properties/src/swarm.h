#pragma once

#include "tenure/properties/generator.h"

#include "tenure/scheduler/rng.h"

#include <span>

namespace tenure::properties {

using scheduler::Rng;

/// What one case has in it. Switching features off at random (Groce and others, "Swarm testing",
/// ISSTA 2012) lets the rest meet far more often than if all were always on.
struct Features {
  /// Unless `mayBeLarge`, the libraries are few and small.
  Features(executor::StepSet stepSet, bool mayBeLarge, Rng &rng)
      : basic(executor::isBasic(stepSet)),
        uniqueNames(stepSet == executor::StepSet::BasicWithUniqueNames),
        large(mayBeLarge && rng.percent(3)), severalImages(rng.percent(40)),
        targets(!basic && rng.percent(30)), traits(!basic && rng.percent(40)),
        asserts(!basic && rng.percent(30)), linking(!basic && !large && rng.percent(40)),
        support(rng.percent(50)), globals(!basic && rng.percent(30)),
        unbuildable(!basic && rng.percent(25)), refusals(!basic && rng.percent(40)),
        descriptors(!basic && rng.percent(20)),
        graph(stepSet == executor::StepSet::WithGraph && !large && rng.percent(70)),
        buffers(graph && rng.percent(60)) {}

  bool basic, uniqueNames;
  executor::ExtraSteps extras;
  /// So many libraries, names, objects and steps that a runtime's tables grow, and their slots
  /// collide. Such a case links nothing, because a program for a GPU has at most 8 kernels.
  bool large;
  bool severalImages, targets, traits, asserts, linking, support, globals, unbuildable, refusals,
      descriptors, graph, buffers;
};

/// The settings and the libraries that a case opens with. Names come from small pools, so that they
/// collide between libraries and between the images of one.
std::vector<model::Step> drawSettings(const Scope &scope, bool faults, Rng &rng);
std::vector<model::Step> drawLibraries(const Features &features, Rng &rng);
model::ImageSpec drawSource(const Features &features, Rng &rng);

} // namespace tenure::properties
