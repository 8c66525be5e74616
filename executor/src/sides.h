// The executor moves between the harness's side and the subject's all the time.
#pragma once

#include "tenure/scheduler/hooks.h"

namespace tenure::executor {

using scheduler::handOver;
using scheduler::inSubject;
using scheduler::On;
using scheduler::Side;
using scheduler::takeOver;

} // namespace tenure::executor
