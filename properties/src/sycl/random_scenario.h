#pragma once

#include "sycl/plan.h"

namespace tenure::properties {

/// The libraries of every generated scenario. They are few and fixed, because each takes seconds
/// to compile.
Scenario syclLibraries(const SyclClaims &claims);

/// A scenario that the SYCL interpreter can run: always the same one for a seed.
Scenario randomSyclScenario(std::uint64_t seed, unsigned threads, const SyclParts &parts,
                            const SyclClaims &claims);

} // namespace tenure::properties
