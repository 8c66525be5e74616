#pragma once

#include "executor_state.h"

namespace tenure::executor {

/// Runs one case in a child process, for a subject that cannot be reset. It is as if it had run
/// here: `strategy` hears all that the child's copy did, and this process dies as the child does.
void runInOwnProcess(ExecutorState &state, Strategy &strategy,
                     const std::function<void(Strategy &)> &runCase);

} // namespace tenure::executor
