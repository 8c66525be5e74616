// What the mock's devices say of themselves, and the launches that this rules out.
#pragma once

#include "addresses.h"
#include "tenure/models/devices.h"
#include "tenure/offload.h"

namespace tenure::mock {

inline constexpr std::uint32_t largestGroup = 1024, mostLocalMemory = 64 << 10;

inline DeviceFacts facts() {
  return {.vendor = "tenure",
          .driverVersion = "mock",
          .computeUnits = 1,
          .megahertz = 1000,
          .groupSize = largestGroup,
          .groupSizes = {largestGroup, largestGroup, largestGroup},
          .subGroupSize = Target::named(model::hostTarget).subGroupSize(),
          .memory = Blocks::deviceMemory,
          .largestAllocation = Blocks::deviceMemory,
          .localMemory = mostLocalMemory};
}

inline Status checkShape(const Launch &launch) {

  const auto &[x, y, z] = launch.groupSize;
  if (std::ranges::count(launch.groups, 0) + std::ranges::count(launch.groupSize, 0) != 0)
    return {Errc::InvalidArgument, "the launch has no work-items"};
  if (std::max({x, y, z}) > largestGroup || x * y * z > largestGroup)
    return {Errc::InvalidArgument, "the launch's groups are too large"};
  if (launch.localMemory > mostLocalMemory)
    return {Errc::OutOfResources, "the launch wants too much local memory"};
  return {};
}

} // namespace tenure::mock
