#pragma once

#include "executor_state.h"
#include "scenario_chooser.h"
#include "tenure/mock/mock.h"

namespace tenure::executor {

/// The four devices that scenarios name, for one case, all backed by a real GPU.
///
/// Which images each takes, and how many, is as on the mock, so that one scenario means the same on
/// both. Every handle, launch, copy and wait is the driver's. `choices` is told which
/// addresses the driver reused and when its work was seen complete.
std::unique_ptr<mock::Mock> devicesOnGpu(ExecutorState &state, ScenarioChooser &choices,
                                         std::size_t capacity);

} // namespace tenure::executor
