#pragma once

#include "tenure/fat_binary.h"

#include <span>

namespace tenure::compiler {

/// An image before code generation: its metadata, and its code as bitcode.
struct LinkedImage {
  DeviceImage image;
  std::string bitcode;
  bool needsAsan = false;
};

/// Links the bitcode of a library's objects. Kernels that need another library, and with
/// `exporting` the `SYCL_EXTERNAL` functions, get images of their own, so that the other kernels
/// load with no linker. Throws if the code uses what a device does not have.
std::vector<LinkedImage> linkDevice(std::span<const std::string_view> objects, const Target &target,
                                    bool exporting, bool instruments);

} // namespace tenure::compiler
