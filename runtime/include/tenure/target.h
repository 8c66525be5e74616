#pragma once

#include "tenure/api.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace tenure {

/// An instruction set, and so a family of devices and the tools that build for it.
enum class Family : std::uint8_t { Unknown, X86, Nvidia, Amd, SpirV };

/// What an image was compiled for.
struct TENURE_API Target {
  std::string triple;
  std::string arch; ///< Such as `sm_90` or `gfx90a`; empty for x86-64 and SPIR-V.

  /// The `arch` of x86-64 code that stands in, on the mock, for the GPU code of its library.
  static constexpr std::string_view mockArch = "mock";

  /// Reads `x86_64`, `sm_NN`, `gfxNNN` or `spirv64`. Throws on anything else.
  static Target named(std::string_view name);

  /// The spelling that `named` reads, or the triple where there is none.
  std::string name() const;
  Family family() const;
  /// The NN of `sm_NN`; 0 for other architectures.
  unsigned computeCapability() const;
  /// How many work-items of code built for this target make a sub-group.
  unsigned subGroupSize() const;

  friend bool operator==(const Target &, const Target &) = default;
};

} // namespace tenure
