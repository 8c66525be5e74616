// A scenario as the SYCL interpreter (properties/sycl/interpreter.cpp) takes it.
#pragma once

#include "sycl/kit.h"
#include "tenure/properties/target.h"

namespace tenure::properties {

/// The number of the first line that the interpreter cannot run, a colon, and why.
std::optional<std::string> whyNotForSycl(const Scenario &scenario, const SyclParts &parts,
                                         const SyclClaims &claims);

/// The text of the interpreter's file. It has `kit` build the libraries. The interpreter raises
/// SIGTRAP before the step on line `stopsAt`, if there is one.
std::string planOf(const Scenario &scenario, SyclKit &kit, const SyclClaims &claims,
                   std::uint32_t stopsAt = 0);

/// A `fill` is a `queue::memset`, which takes one byte.
inline std::uint32_t filledByte(const model::Step &fill) { return fill.number & 0xFFU; }

} // namespace tenure::properties
