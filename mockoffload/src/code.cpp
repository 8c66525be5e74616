// Which images each kind of GPU takes, as measured on NVIDIA and as liboffload's plugins check.
#include "code.h"

#include "tenure/fat_binary.h"
#include "tenure/mock/light_image.h"
#include "tenure/mock/mock.h"

#include <elf.h>

namespace tenure::mock {
namespace {

constexpr std::array foreign =
    std::to_array("the mock cannot run GPU code: build for x86_64 instead");

/// Real GPU code, which loads but cannot run here.
class ForeignCode final : public Code {
  Kernel kernel(const char * /*name*/) override {
    return [](const Launch &) -> Result<std::function<void()>> {
      return Status{Errc::Unsupported, foreign.data()};
    };
  }
  std::span<std::byte> global(const char * /*name*/) override { return {}; }
};

} // namespace

bool Mock::cannotRun(Status status) { return status.details == foreign.data(); }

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
    return formatOf(*body) == ImageFormat::Elf ? loadNative(*body) : loadLight(*body);
  if (targetOf(image).family() == Family::X86)
    return loadNative(image);
  return std::make_unique<ForeignCode>();
}

} // namespace tenure::mock
