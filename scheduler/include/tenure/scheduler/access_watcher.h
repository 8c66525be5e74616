// How a library that knows of devices' memory sees the accesses of instrumented host code, both
// under the scheduler and when that code runs alone.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tenure::scheduler {

enum class HostAccess : std::uint8_t { Read, Write, Atomic };

/// Comes before the access. `site` is a return address in the code that makes it.
using AccessWatcher = void (*)(const void *site, const volatile void *address, std::size_t size,
                               HostAccess access);

/// The name of the function that takes an `AccessWatcher`.
inline constexpr const char *watchAccessesSymbol = "tenureWatchAccesses";

} // namespace tenure::scheduler
