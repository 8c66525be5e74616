#pragma once

#include "tenure/executor/executor.h"

namespace tenure::properties {

/// What a smaller scenario must still break.
enum class ShrinkGoal : std::uint8_t { TheRule, AnyRule };

/// Cuts steps, threads, switches, faults and reuse from a finding for as long as the same rule
/// stays broken, within a fixed number of tries.
executor::Failure shrink(executor::Failure finding, const executor::Setup &setup,
                         ShrinkGoal keep = ShrinkGoal::TheRule);

} // namespace tenure::properties
