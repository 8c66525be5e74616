#pragma once

#include "tenure/offload.h"

namespace tenure::mock {

/// The mock as a process's own offload layer. Like liboffload, it stops working in a forked child,
/// and at exit once the handlers and statics that came after its first `init` have run.
/// `TENURE_MOCK_DEVICES` chooses its devices.
Offload &processMock();

} // namespace tenure::mock
