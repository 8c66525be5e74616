// What the mock's devices say of themselves, and the launches that this rules out.
#pragma once

#include "addresses.h"
#include "tenure/offload.h"
#include "tenure/work_item.h"

#include <utility>

namespace tenure::mock {

inline constexpr std::uint32_t largestGroup = 1024, mostLocalMemory = 64 << 10;

/// The number that PCI has for the maker of the GPU that a device poses as.
inline std::uint32_t vendorIdOf(const Target &device) {
  if (device.family() == Family::Nvidia)
    return 0x10DE;
  return device.family() == Family::Amd ? 0x1002 : 0x8086;
}

inline DeviceFacts facts(const Target &device) {
  return {.vendor = "tenure",
          .driverVersion = "mock",
          .vendorId = vendorIdOf(device),
          .computeUnits = 1,
          .megahertz = 1000,
          .groupSize = largestGroup,
          .groupSizes = {largestGroup, largestGroup, largestGroup},
          .subGroupSize = device.subGroupSize(),
          .memory = DeviceMemory::deviceMemory,
          .largestAllocation = DeviceMemory::deviceMemory,
          .localMemory = mostLocalMemory};
}

/// AMD's plugin fills by words whenever the sizes allow, and aborts if the address does not.
inline Status checkFill(const Target &device, const void *to, std::size_t pattern,
                        std::size_t size) {
  if (4 % pattern == 0 && size % 4 == 0 && reinterpret_cast<std::uintptr_t>(to) % 4 != 0 &&
      device.family() == Family::Amd)
    return {Errc::InvalidArgument, "a fill by words is not aligned"};
  return {};
}

/// On an Intel device it also gives the launch the local memory that SPIR-V code has built in.
inline Status checkShape(const Target &device, Launch &launch) {
  if (device.family() == Family::SpirV &&
      std::exchange(launch.localMemory, on_device::spirVLocalMemory) != 0)
    return {Errc::Unsupported, "Level Zero has no dynamic local memory"};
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
