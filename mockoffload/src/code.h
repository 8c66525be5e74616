#pragma once

#include "tenure/offload.h"

#include <functional>
#include <set>

namespace tenure::mock {

/// An image that a mock device has loaded.
class Code {
public:
  /// Checks a launch, and returns what running it later will do. The `Code` must outlive both.
  using Kernel = std::function<Result<std::function<void()>>(const Launch &)>;

  virtual ~Code() = default;
  /// Empty if there is no such symbol.
  virtual Kernel kernel(const char *name) = 0;
  virtual std::span<std::byte> global(const char *name) = 0;
};

/// What `isValidBinary` says on a device for `device`.
bool isValid(const Target &device, std::string_view image);

/// Throws the `Error` that such a device would give.
std::unique_ptr<Code> load(const Target &device, std::string_view image);

std::unique_ptr<Code> loadLight(std::string_view units);
std::unique_ptr<Code> loadNative(std::string_view sharedObject, unsigned subGroupSize);
/// If the module cannot be translated, it loads as GPU code.
std::unique_ptr<Code> loadSpirV(std::string_view module);
/// Its launches fail, with `advice` on what to do instead.
std::unique_ptr<Code> loadGpuCode(std::string_view image, std::string_view advice);
std::set<std::string> spirVKernels(std::string_view module);

} // namespace tenure::mock
