#pragma once

#include "tenure/offload.h"
#include "tenure/settings.h"

namespace tenure::process {

/// Opens and initialises the offload layer that `settings` names. If it names none: liboffload if
/// that has a GPU, and else the mock.
std::shared_ptr<Offload> startOffload(const Settings &settings);

} // namespace tenure::process
