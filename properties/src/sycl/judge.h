// What the SYCL interpreter has observed (properties/sycl/files.h), as the model takes it.
#pragma once

#include "tenure/properties/target.h"

#include <istream>

namespace tenure::properties {

/// The first rule that the model finds broken. The finding has its kind, and in its reproducer the
/// line to blame. Throws `Error` if the runtime lists too few devices for the scenario.
std::optional<report::Finding> judgeSyclRun(const Scenario &steps, std::istream &observations);

} // namespace tenure::properties
