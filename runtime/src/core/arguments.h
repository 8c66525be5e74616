#pragma once

#include "core/program.h"

namespace tenure::core {

/// A call site's arguments as one definition of the kernel takes them: without those that its
/// compiler eliminated, and with the implicit ones. It points into itself and into the launch.
class KernelArguments {
public:
  /// Whether they differ from the call site's.
  static bool rewrites(const KernelTraits &traits) {
    return traits.eliminated != 0 || traits.localMemoryArgument || traits.asserts;
  }
  /// Throws if the call site contradicts the image.
  static void check(const BuiltKernel &kernel, const Launch &launch, std::string_view location);

  KernelArguments(const KernelTraits &traits, const Launch &launch, AssertRecord *record);
  KernelArguments(const KernelArguments &) = delete;
  KernelArguments &operator=(const KernelArguments &) = delete;

  const Launch &launch() const { return launch_; }

private:
  Launch launch_;
  std::uint32_t localMemory_;
  AssertRecord *record_;
  std::array<Argument, limits::arguments + 2> arguments_;
};

} // namespace tenure::core
