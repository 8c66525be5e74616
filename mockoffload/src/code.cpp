// Which images each kind of GPU takes, as measured on NVIDIA and as liboffload's plugins check.
#include "code.h"

#include "tenure/fat_binary.h"
#include "tenure/mock/light_image.h"

#include <elf.h>

namespace tenure::mock {

bool isValid(const Target &device, std::string_view image) {
  const ImageFormat format = formatOf(image);
  if (format == ImageFormat::Bitcode)
    return device.family() != Family::SpirV;
  if (format == ImageFormat::Elf && image[offsetof(Elf64_Ehdr, e_type)] == ET_REL)
    return false;
  const Target target = targetOf(image);
  if (format == ImageFormat::Ptx || target.family() != device.family())
    return target.family() == Family::X86;
  if (device.family() != Family::Nvidia)
    return target.arch == device.arch;
  // A cubin runs on later minor versions of its own major one.
  const unsigned wanted = target.computeCapability();
  return wanted / 10 == device.computeCapability() / 10 && wanted <= device.computeCapability();
}

std::unique_ptr<Code> load(const Target &device, std::string_view image) {
  const ImageFormat format = formatOf(image);
  const bool jitted = format == ImageFormat::Ptx && device.family() == Family::Nvidia &&
                      targetOf(image).computeCapability() <= device.computeCapability();
  if (format == ImageFormat::Bitcode || !(jitted || isValid(device, image)))
    throw Error(Errc::InvalidBinary, "the device cannot load this image");
  if (const std::optional<std::string_view> body = posedBody(image))
    return formatOf(*body) == ImageFormat::Elf ? loadNative(*body, device.subGroupSize())
                                               : loadLight(*body);
  if (targetOf(image).family() == Family::X86)
    return loadNative(image, device.subGroupSize());
  if (format == ImageFormat::SpirV)
    return loadSpirV(image);
  return loadGpuCode(image, "build for x86_64 instead");
}

} // namespace tenure::mock
