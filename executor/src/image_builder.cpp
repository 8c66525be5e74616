#include "image_builder.h"

#include "probe_code.h"
#include "tenure/error.h"
#include "tenure/executor/prebuilt.h"
#include "tenure/mock/light_image.h"

namespace tenure::executor {
namespace {

Target host() { return Target::named("x86_64"); }

std::string forTarget(const Target &target, std::string code, bool objectFile = false) {
  return target.family() == Family::X86 ? std::move(code) : mock::poseAs(target, code, objectFile);
}

} // namespace

ImageBuilder::ImageBuilder(bool real, const Settings &settings, RunLog &log)
    : settings_(settings), log_(log), system_(real ? systemToolchain(settings) : nullptr) {}

std::string ImageBuilder::code(const model::Script &script, const model::Image &image) {
  log_.tick();
  const Target target = Target::named(image.target);
  if (image.empty)
    return "";
  if (image.badCode) // Whatever its metadata says, this is for a GPU that no scenario has.
    return mock::poseAs(Target::named("gfx1100"), lightCode(script, image));
  if (!system_ || image.unbuildable)
    return mock::poseAs(target, lightCode(script, image), image.isObjectFile());
  const std::array object{system_->compile(source(script, image), host()).code};
  return image.isObjectFile() ? forTarget(target, object[0], /*objectFile=*/true)
                              : forTarget(target, system_->link(object, host()));
}

Source ImageBuilder::source(const model::Script &script, const model::Image &image) const {
  return {system_ ? sourceCode(script, image) : lightCode(script, image), {}};
}

std::string ImageBuilder::container(const model::Script &script, const model::Library &library) {
  FatBinary binary{library.name, {}};
  std::vector<std::string> codes;
  codes.reserve(library.images.size());
  for (const model::Index image : library.images)
    binary.images.emplace_back(metadata(script, script.images[image])).code =
        codes.emplace_back(code(script, script.images[image]));
  return writeContainer(binary);
}

std::string ImageBuilder::sharedLibrary(const model::Script &script,
                                        const model::Library &library) {
  const std::string binary = container(script, library);
  return system_ ? wrapInSharedLibrary(binary, settings_) : fillBlankLibrary(binary);
}

DeviceObject ImageBuilder::compile(const Source &source, const Target &target) {
  if (system_)
    return system_->compile(source, target);
  const mock::LightObjectFile unit = mock::readUnits(source.text).at(0);
  if (unit.unbuildable)
    throw Error(Errc::CompileFailure, "the image does not build");
  DeviceObject object{mock::poseAs(target, source.text, /*objectFile=*/true), {}};
  for (const mock::LightObjectFile::Kernel &kernel : unit.kernels)
    object.kernels.push_back(kernel.symbol);
  return object;
}

std::string ImageBuilder::link(std::span<const std::string> objects, const Target &target) {
  std::string light;
  std::vector<std::string> real;
  for (const std::string &object : objects) {
    const std::string_view body = mock::posedBody(object).value_or(object);
    if (formatOf(body) == ImageFormat::Elf)
      real.emplace_back(body);
    else
      light += body;
  }
  return light.empty() ? forTarget(target, system_->link(real, host()))
                       : mock::poseAs(target, light);
}

} // namespace tenure::executor
