#pragma once

#include "tenure/properties/jobs.h"

namespace tenure::properties {

/// One exact, narrated run in a child process.
Outcome runOnce(const Scenario &scenario, scenario::Setup setup);

/// Replays a finding, shrinks it if it repeats, and replays the result as its file would be read.
Report confirm(scenario::Finding finding, const scenario::Setup &setup);

Scenario withoutExpectations(Scenario scenario);
/// With `if-idle` on each `free`, so that no cut step or failed wait makes one the caller's fault.
Scenario withCarefulFrees(Scenario scenario);

} // namespace tenure::properties
