#pragma once

#include "tenure/properties/jobs.h"
#include "tenure/report/timeline.h"

namespace tenure::properties {

/// A detailed run of `scenario`, for the report page.
report::Timeline timelineOf(const Scenario &scenario,
                            std::span<const executor::RunLogEntry> entries);

} // namespace tenure::properties
