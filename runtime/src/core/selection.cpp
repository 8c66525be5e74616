#include "core/selection.h"

#include "base/text.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <unordered_set>

namespace tenure::core {
namespace {

/// How well an image may suit a device, if the driver takes it. Greater is better.
enum class Fit : std::uint8_t { None, Bitcode, HostCode, Portable, Native, ForTheMock };

Fit fit(const Image &image, const Target &device) {
  // A device that takes this is the mock, which loads the GPU code beside it but cannot run that.
  if (image.target.arch == Target::mockArch)
    return Fit::ForTheMock;
  if (image.target.family() != device.family())
    return image.target.family() == Family::X86 ? Fit::HostCode : Fit::None;
  if (image.format == ImageFormat::Bitcode) // liboffload 22 calls it valid, then fails to build it.
    return Fit::Bitcode;
  if (image.format != ImageFormat::Ptx)
    return Fit::Native;
  const bool tooNew =
      !device.arch.empty() && image.target.computeCapability() > device.computeCapability();
  return tooNew ? Fit::None : Fit::Portable;
}

/// Whether code for `target`, of the device's own family or x86-64, will run there once linked.
bool willRun(const Target &target, const DeviceInfo &device) {
  if (target.family() != device.target.family())
    return target.family() == device.compileTarget.family();
  if (target.family() != Family::Nvidia || device.target.arch.empty())
    return target.arch.substr(0, target.arch.find(':')) == device.target.arch ||
           device.target.arch.empty();
  // A cubin runs on later minor versions of its own major one.
  const unsigned has = device.target.computeCapability();
  return target.computeCapability() / 10 == has / 10 && target.computeCapability() <= has;
}

/// What is known of whether the device takes `image`. liboffload 22 cannot be asked about two
/// kinds: it calls all PTX invalid, yet builds it, and it calls every ELF object file invalid.
std::optional<bool> validity(const Image &image, const DeviceInfo &info, std::size_t device) {
  if (image.format == ImageFormat::Ptx)
    return true;
  if (image.format == ImageFormat::Elf && image.isObjectFile())
    return willRun(image.target, info);
  const auto known = image.valid.find(device);
  return known == image.valid.end() ? std::nullopt : std::optional(known->second);
}

/// Gives `visit` the images that define `wanted`, oldest first, until it returns false.
void eachDefinition(const Registry &registry, const SymbolQuery &wanted,
                    llvm::function_ref<bool(Image &)> visit) {
  const auto among = [&](const auto &all, const auto &imageOf) {
    for (auto next = all.lower_bound(Registry::firstImageOf(wanted.library)); next != all.end();
         ++next)
      if (Image &image = *imageOf(*next);
          (wanted.library != LibraryId::Any && image.library != wanted.library) || !visit(image))
        return;
  };
  if (wanted.kernel != nullptr)
    among(wanted.kernel->definitions, [](const auto &definition) { return definition.image; });
  else
    among(registry.holders(wanted.global), [](const auto &entry) { return entry.second; });
}

Image *bestNotRefused(const Registry &registry, const SymbolQuery &wanted, const DeviceInfo &info,
                      std::size_t device) {
  const auto rank = [&](const Image &image) {
    return std::pair(fit(image, info.target), image.target.computeCapability());
  };
  Image *best = nullptr;
  eachDefinition(registry, wanted, [&](Image &image) {
    if (best != nullptr && image.library != best->library)
      return false;
    if (fit(image, info.target) != Fit::None && validity(image, info, device).value_or(true) &&
        (best == nullptr || rank(image) > rank(*best)))
      best = &image;
    return true;
  });
  return best;
}

[[noreturn]] void refuse(const Registry &registry, const SymbolQuery &wanted,
                         const DeviceInfo &device) {
  const std::string symbol = wanted.kernel != nullptr ? concat("kernel ", wanted.kernel->name)
                                                      : concat("global ", wanted.global);
  std::string targets;
  eachDefinition(registry, wanted, [&](const Image &image) {
    targets += concat(" ", image.target.name());
    return true;
  });
  if (targets.empty())
    fail(Errc::NotFound, symbol, " is not in ",
         wanted.library == LibraryId::Any ? "any registered image"
                                          : "a registered image of its library");
  fail(Errc::NotFound, "no image of ", symbol, " suits ", device.name, "; it was built for",
       targets);
}

const Image *exporterFor(const Registry &registry, const Image &importer, const std::string &name) {
  const Registry::ImagesById &exporters = registry.exporters(name);
  if (importer.deviceLibrary.empty())
    for (auto own = exporters.lower_bound(Registry::firstImageOf(importer.library));
         own != exporters.end() && own->second->library == importer.library; ++own)
      if (own->second->target == importer.target && own->second->deviceLibrary.empty())
        return own->second;
  for (const auto &[id, image] : exporters)
    if (image->target == importer.target)
      return image;
  return nullptr;
}

} // namespace

Image &select(RuntimeState &runtime, RuntimeState::Lock &lock, const SymbolQuery &wanted,
              const NativeContext &context, std::size_t device) {
  const DeviceInfo &info = context.device(device);
  while (true) {
    Image *best = bestNotRefused(runtime.registry, wanted, info, device);
    if (best == nullptr)
      refuse(runtime.registry, wanted, info);
    if (validity(*best, info, device).has_value())
      return *best;
    const std::shared_ptr<Image> asked = runtime.registry.share(*best);
    const std::string code(asked->code);
    lock.unlock();
    const bool valid = check(context.driver->enter()->isValidBinary(info.handle, code),
                             "ask whether an image suits the device");
    lock.lock();
    asked->valid.emplace(device, valid);
  }
}

LinkPlan linkPlanFor(const Registry &registry, const Image &image) {
  LinkPlan plan{{registry.share(image)}, {}};
  std::unordered_set<std::string_view> provided(image.exports.begin(), image.exports.end());
  for (std::size_t next = 0; next < plan.inputs.size(); ++next) {
    const Image &importer = *plan.inputs[next];
    for (const std::string &name : importer.imports) {
      if (provided.contains(name))
        continue;
      if (const Image *exporter = exporterFor(registry, importer, name)) {
        plan.inputs.push_back(registry.share(*exporter));
        provided.insert(exporter->exports.begin(), exporter->exports.end());
      } else if (plan.missing.empty()) {
        plan.missing = name;
      }
    }
  }
  return plan;
}

void LinkPlan::checkLinkable() const {
  const Image &image = *inputs.front();
  if (!missing.empty())
    fail(Errc::LinkFailure, "cannot link ", image.origin, ": no registered image for ",
         image.target.name(), " exports ", missing);
  for (const auto &input : std::span(inputs).subspan(1))
    if (!input->globals.empty())
      fail(Errc::LinkFailure, "cannot link ", image.origin, " with ", input->origin,
           ": that would make a second instance of device global ", input->globals.front());
}

std::vector<std::string> copyCode(const Images &images) {
  std::vector<std::string> code;
  code.reserve(images.size());
  for (const auto &image : images)
    code.emplace_back(image->code);
  return code;
}

} // namespace tenure::core
