#pragma once

#include "tenure/scenarios/executor.h"

namespace tenure::properties {

/// Cuts steps, threads, switches, faults and reuse from a finding for as long as the same rule
/// stays broken, within a fixed number of tries.
scenario::Finding shrink(scenario::Finding finding, const scenario::Setup &setup);

} // namespace tenure::properties
