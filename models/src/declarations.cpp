// How a script declares its libraries, images and symbols.
#include "mistake.h"
#include "tenure/models/devices.h"

namespace tenure::model {
namespace {

std::string_view knownTarget(std::string_view name) {
  const auto *target = std::ranges::find(targets, name);
  if (target == targets.end())
    mistake("expected x86_64, sm_80, sm_86, sm_90, gfx90a, gfx1100 or spirv64, not {}", name);
  return *target;
}

bool hasMetadata(const ImageSpec &spec) {
  return !spec.asserts.empty() || !spec.local.empty() || !spec.eliminates.empty() ||
         !spec.miscounts.empty() || !spec.globals.empty() || !spec.brings.empty();
}

bool isDamaged(const ImageSpec &spec) { return spec.empty || spec.listedTwice || spec.badCode; }

} // namespace

const Image::Kernel *Image::kernel(Index symbol) const {
  const auto found = std::ranges::lower_bound(kernels, symbol, {}, &Kernel::symbol);
  return found == kernels.end() || found->symbol != symbol ? nullptr : &*found;
}

Index Script::symbol(SymbolKind kind, const std::string &name, bool declares) {
  auto &names = symbolNames_[static_cast<std::size_t>(kind)];
  if (const auto known = names.find(name); known != names.end())
    return known->second;
  if (!declares)
    mistake("expected the name of a {}, but nothing above declares {}",
            kind == SymbolKind::Kernel ? "kernel" : "global", name);
  symbols.push_back({kind, name});
  return names[name] = static_cast<Index>(symbols.size() - 1);
}

std::vector<Index> Script::addImages(const ImageSpec &spec, const std::string &owner,
                                     std::size_t ordinal) {
  const auto list = [&](SymbolKind kind, const Names &names) {
    std::vector<Index> indices;
    indices.reserve(names.size());
    for (const std::string &name : names)
      indices.push_back(symbol(kind, name, true));
    if (indices.size() > 1)
      checkDistinct(indices, "a name");
    return indices;
  };
  if (spec.listedTwice && spec.kernels.empty())
    mistake("'listed-twice' needs a kernel to list");
  if (spec.badCode && !(spec.exports.empty() && spec.imports.empty()))
    mistake("'bad-code' cannot export or import, because no device is asked about an object file");
  Image image{.owner = owner,
              .unbuildable = spec.unbuildable,
              .empty = spec.empty,
              .listedTwice = spec.listedTwice,
              .badCode = spec.badCode};
  for (const Index kernel : list(SymbolKind::Kernel, spec.kernels))
    image.kernels.push_back({kernel, {}});
  std::ranges::sort(image.kernels, {}, &Image::Kernel::symbol);
  const auto give = [&](const Names &names, bool ProbeSignature::*trait) {
    for (const std::string &name : names) {
      const Image::Kernel *found = image.kernel(symbol(SymbolKind::Kernel, name, true));
      if (found == nullptr)
        mistake("expected one of this image's kernels, not {}", name);
      image.kernels[static_cast<std::size_t>(found - image.kernels.data())].traits.*trait = true;
    }
  };
  give(spec.asserts, &ProbeSignature::asserts);
  give(spec.local, &ProbeSignature::local);
  give(spec.eliminates, &ProbeSignature::eliminates);
  give(spec.miscounts, &ProbeSignature::miscounts);
  image.exports = list(SymbolKind::Function, spec.exports);
  image.imports = list(SymbolKind::Function, spec.imports);
  image.globals = list(SymbolKind::Global, spec.globals);

  std::vector<Index> added;
  for (std::size_t i = 0; i < std::max<std::size_t>(spec.targets.size(), 1); ++i) {
    const std::string_view name = spec.targets.empty() ? hostTarget : spec.targets[i];

    if (std::ranges::count(spec.targets, name) > 1)
      mistake("{} is listed twice", name);
    image.target = knownTarget(name);
    image.tag = probe::tag(fmt::format("{} {} {}", owner, ordinal, name));
    added.push_back(static_cast<Index>(images.size()));
    images.push_back(image);
  }
  return added;
}

Script::NamedLibrary &Script::library(const std::string &name) {
  const auto found = libraryNames_.find(name);
  if (found == libraryNames_.end() || found->second.library == none)
    mistake("expected the name of a library, but nothing above declares library {}", name);
  return found->second;
}

void Script::declare(const Step &step) {
  if (!info(step.verb).has(Operand::Images)) {
    if (!actions.empty() && !actions.back().step.is(StepInfo::Declaration))
      mistake("a setting must come before the first step that does something");
    (step.verb == Verb::Cache ? cacheLimit.emplace() : capacity) = step.number;
    return;
  }
  const ImageSpec &spec = *step.image;
  if (step.verb != Verb::Image && !libraryNames_.try_emplace(step.library).second)
    mistake("{} is already declared", step.library);
  if (step.verb == Verb::Support) {
    if (!spec.kernels.empty() || hasMetadata(spec) || spec.descriptor || isDamaged(spec))
      mistake("a support image takes only 'exports', 'imports', 'for' and 'unbuildable'");
    for (const Index image :
         libraryNames_[step.library].supportImages = addImages(spec, step.library, 0))
      images[image].support = true;
    return;
  }
  if (step.verb == Verb::Library) {
    libraryNames_[step.library].library = static_cast<Index>(libraries.size());
    libraries.push_back({step.library, {}, spec.descriptor});
  }
  const NamedLibrary &name = library(step.library);
  Library &owner = libraries[name.library];
  if (name.state.everLoaded)
    mistake("{} has already been loaded, so it cannot gain an image", step.library);
  if (spec.descriptor && !owner.descriptor)
    mistake("'descriptor' belongs on the 'library' line");
  if (owner.descriptor && (hasMetadata(spec) || !spec.exports.empty() || !spec.imports.empty()))
    mistake("a descriptor carries only kernels and targets");
  for (const Index image : addImages(spec, step.library, owner.images.size()))
    owner.images.push_back(image);
  for (const std::string &brought : spec.brings) {
    const auto support = libraryNames_.find(brought);
    if (support == libraryNames_.end() || support->second.supportImages.empty())
      mistake("expected the name of a support image, but nothing above declares support {}",
              brought);
    for (const Index image : support->second.supportImages)
      if (std::ranges::count(owner.images, image) == 0)
        owner.images.push_back(image);
  }
}

Index Script::addSource(const Step &step) {
  const ImageSpec &spec = *step.image;
  if (hasMetadata(spec) || !spec.targets.empty() || spec.descriptor || isDamaged(spec))
    mistake("source text takes only 'kernels', 'exports', 'imports' and 'unbuildable'");
  return addImages(spec, step.made, 0).front();
}

void Script::expectRan(const Step &step) const {
  if (!step.symbol.empty())
    knownTarget(step.symbol);
  if (!libraryNames_.contains(step.library) && !objectNames_.contains(step.library))
    mistake("expected a library, or a compiled or adopted object, but nothing above declares {}",
            step.library);
}

} // namespace tenure::model
