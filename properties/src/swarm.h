#pragma once

#include "dice.h"
#include "tenure/properties/generator.h"

#include <span>

namespace tenure::properties {

/// What one case has in it. Switching features off at random (Groce and others, "Swarm testing",
/// ISSTA 2012) lets the rest meet far more often than if all were always on.
struct Features {
  Features(scenario::Repertoire repertoire, Dice &dice)
      : basic(repertoire != scenario::Repertoire::Everything),
        uniqueNames(repertoire == scenario::Repertoire::BasicsWithUniqueNames),
        severalImages(dice.percent(40)), targets(!basic && dice.percent(30)),
        traits(!basic && dice.percent(40)), asserts(!basic && dice.percent(30)),
        linking(!basic && dice.percent(40)), support(dice.percent(50)),
        globals(!basic && dice.percent(30)), unbuildable(!basic && dice.percent(25)),
        refusals(!basic && dice.percent(40)), descriptors(!basic && dice.percent(20)) {}

  bool basic, uniqueNames;
  bool severalImages, targets, traits, asserts, linking, support, globals, unbuildable, refusals,
      descriptors;
};

/// The settings and the libraries that a case opens with. Names come from small pools, so that they
/// collide between libraries and between the images of one.
std::vector<model::Step> drawSettings(const Scope &scope, bool faults, Dice &dice);
std::vector<model::Step> drawLibraries(const Features &features, Dice &dice);
model::ImageSpec drawSource(const Features &features, Dice &dice);

} // namespace tenure::properties
