#pragma once

#include "tenure/checker/timeline.h"
#include "tenure/properties/jobs.h"

namespace tenure::properties {

/// A narrated run of `scenario`, for the report page.
checker::Timeline timelineOf(const Scenario &scenario, std::span<const executor::Moment> moments);
/// The run of a finding, with the steps that tell its story.
checker::Timeline timelineOf(const Report &report);

} // namespace tenure::properties
