#pragma once

#include "tenure/properties/jobs.h"

namespace tenure::properties {

/// One exact, detailed run in a child process.
Outcome runOnce(const Scenario &scenario, executor::Setup setup);

/// Replays a finding, shrinks it if it repeats, and replays the result as its file would be read.
Report confirm(executor::Failure finding, const executor::Setup &setup);

Found foundOf(const Report &report, const executor::Setup &setup, bool wantsKind);
/// For a failure that has ended its case. A case goes on by itself past any other.
bool isSuppressed(const executor::Failure &failure, const executor::Setup &setup);

Scenario withoutExpectations(Scenario scenario);
/// With `if-idle` on each `free`, so that no cut step or failed wait makes one the caller's fault.
Scenario withCarefulFrees(Scenario scenario);

} // namespace tenure::properties
