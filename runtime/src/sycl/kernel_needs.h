// What kernels ask of a device and of a launch, from the notes that `tenure-c++` puts in a library.
#pragma once

#include "sycl/tenure/device.h"
#include "tenure/kernel.h"

namespace sycl::detail {

/// A kernel's attributes, as one target's compilation saw them.
struct KernelAttributes {
  /// Why `target` cannot run the kernel. Empty if it can.
  std::string objection(const device &target) const;

  tenure::Target code;
  /// Along the device's axes. Zeros if any size will do.
  std::array<size_t, 3> groupSize{};
  size_t dimensions = 0;
  std::uint32_t subGroupSize = 0;
  /// Bit N is for the `aspect` N.
  std::uint64_t aspects = 0;
};

struct KernelNeeds {
  /// Those of the code that `target` runs.
  const KernelAttributes &on(const device &target) const;

  std::vector<KernelAttributes> byTarget;
  /// The keys of the specialization constants that its library's device code reads.
  std::vector<std::uint64_t> constants;
};

/// Null for a kernel that has no attribute and no `kernel_handler`.
std::shared_ptr<const KernelNeeds> needsOf(const tenure::CallSite &site);

} // namespace sycl::detail
