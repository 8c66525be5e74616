#pragma once

#include "tenure/offload.h"
#include "tenure/settings.h"

namespace tenure::process {

/// Opens and initialises the offload layer that `settings` names. If it names none: liboffload if
/// that has a GPU, and else the mock.
/// `atExit` is then called as the process exits, while the driver is still whole.
std::shared_ptr<Offload> startOffload(const Settings &settings, void (*atExit)());

} // namespace tenure::process
