#pragma once

#include "tenure/scenarios/scenario.h"

#include <functional>

namespace tenure::properties {

using Edit = std::function<void(scenario::Scenario &)>;

/// Ways to make `scenario` smaller or simpler, those that remove most first.
std::vector<Edit> editsOf(const scenario::Scenario &scenario);

/// Applies `edit`, and then removes the steps that are no longer valid.
scenario::Scenario edited(scenario::Scenario scenario, const Edit &edit);

} // namespace tenure::properties
