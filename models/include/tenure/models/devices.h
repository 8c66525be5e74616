// The devices and targets that scenarios can name.
#pragma once

#include <array>
#include <string_view>

namespace tenure::model {

struct Device {
  std::string_view name;
  std::string_view platform;
  std::string_view target;
};

inline constexpr std::array<Device, 4> devices{{{"gpu0", "NVIDIA", "sm_90"},
                                                {"gpu1", "NVIDIA", "sm_86"},
                                                {"gpu2", "AMD", "gfx90a"},
                                                {"gpu3", "Intel", "spirv64"}}};

/// Runs on every mock device, and is what an image is for unless it says otherwise.
inline constexpr std::string_view hostTarget = "x86_64";

inline constexpr auto targets = std::to_array<std::string_view>(
    {hostTarget, "sm_80", "sm_86", "sm_90", "gfx90a", "gfx1100", "spirv64"});

/// How well code for one of `targets` suits `device`: 0 if it does not run there, more is better.
constexpr int suitability(std::string_view target, const Device &device) {
  if (target == device.target)
    return 3;
  if (target == "sm_80" && device.target == "sm_86")
    return 2;
  return target == hostTarget ? 1 : 0;
}

} // namespace tenure::model
