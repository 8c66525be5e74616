#include "core/registry.h"

#include "base/text.h"
#include "core/program.h"

#include <boost/unordered/unordered_flat_set.hpp>

#include <algorithm>

namespace tenure::core {
namespace {

template <class Index> void leave(Index &index, const std::string &name, const Image &image) {
  const auto entry = index.find(name);
  if (entry == index.end())
    return;
  entry->second.erase(image.id);
  if (entry->second.empty())
    index.erase(entry);
}

/// The hash and the equality of records, which are those of their own names.
struct ByName {
  using is_transparent = void;

  static std::string_view of(std::string_view name) { return name; }
  static std::string_view of(const std::shared_ptr<KernelRecord> &record) { return record->name; }

  std::size_t operator()(const auto &key) const { return std::hash<std::string_view>()(of(key)); }
  bool operator()(const auto &one, const auto &other) const { return of(one) == of(other); }
};

} // namespace

/// A table of nodes would miss the processor's caches several times for each name of a large
/// library.
struct Registry::Kernels
    : boost::unordered_flat_set<std::shared_ptr<KernelRecord>, ByName, ByName> {};

Registry::Registry() : kernels_(std::make_unique<Kernels>()) {}

Registry::~Registry() = default;

LibraryId Registry::add(const void *address, FatBinary binary) {
  const auto [entry, added] = libraries_.try_emplace(address);
  if (!added)
    fail(Errc::InvalidArgument, entry->second.name, " is already registered");
  Library &library = entry->second;
  library.id = LibraryId{++lastId_};
  library.name = std::move(binary.name);
  try {
    library.images.reserve(binary.images.size());
    for (DeviceImage &image : binary.images)
      if (image.forSycl)
        addImage(library, image);
  } catch (...) {
    remove(address); // It copes with a library that is only partly here.
    throw;
  }
  return library.id;
}

void Registry::addImage(Library &library, DeviceImage &source) {
  if (source.code.empty())
    fail(Errc::InvalidBinary, library.name, " has an image with no code");
  if (!source.deviceLibrary.empty() && !(source.kernels.empty() && source.globals.empty()))
    fail(Errc::InvalidBinary, "device library ", source.deviceLibrary, " has kernels or globals");
  if (const std::shared_ptr<Image> shared = sameDeviceLibrary(source)) {
    ++images_.at(shared->id).libraries;
    library.images.push_back(shared);
    return;
  }
  const auto image = std::make_shared<Image>();
  image->id = ImageId{++lastId_};
  image->library = library.id;
  image->origin = source.deviceLibrary.empty() ? library.name : source.deviceLibrary;
  image->target = std::move(source.target);
  image->format = formatOf(source.code);
  image->exports = std::move(source.exports);
  image->imports = std::move(source.imports);
  image->globals = std::move(source.globals);
  image->deviceLibrary = std::move(source.deviceLibrary);
  image->code = image->deviceLibrary.empty() ? source.code : (image->ownCode = source.code);
  image->registered = true;
  image->kernels.reserve(source.kernels.size());
  image->definitions.reserve(source.kernels.size());
  if (source.kernels.size() > kernels_->bucket_count()) // One step, in place of several doublings.
    kernels_->reserve(kernels_->size() + source.kernels.size());
  images_.try_emplace(image->id, image, 1);
  library.images.push_back(image);

  for (KernelInfo &kernel : source.kernels)
    addKernel(*image, kernel);
  for (const std::string &name : image->exports)
    exports_[name].emplace(image->id, image.get());
  for (const std::string &name : image->globals)
    globals_[name].emplace(image->id, image.get());
  if (!image->deviceLibrary.empty())
    deviceLibraries_[image->deviceLibrary].emplace(image->id, image.get());
}

void Registry::addKernel(Image &image, KernelInfo &kernel) {
  std::shared_ptr<KernelRecord> record = this->kernel(kernel.name);
  if (!record) {
    record = std::make_shared<KernelRecord>(std::move(kernel.name), kernels_->size());
    kernels_->insert(record);
  } else if (record->definitions.rbegin()->image == &image) {
    fail(Errc::InvalidBinary, "an image of ", image.origin, " lists kernel ", record->name,
         " twice");
  }
  image.kernels.push_back({record, kernel.traits});
  record->definitions.push_back(image.definitions.emplace_back(image));
}

std::shared_ptr<Image> Registry::sameDeviceLibrary(const DeviceImage &source) const {
  for (const auto &[id, image] : find(deviceLibraries_, source.deviceLibrary))
    if (image->target == source.target && image->code == source.code)
      return share(*image);
  return nullptr;
}

Images Registry::remove(const void *address) noexcept {
  const auto entry = libraries_.find(address);
  if (entry == libraries_.end())
    return {};
  Images images = std::move(entry->second.images);
  libraries_.erase(entry);
  for (std::shared_ptr<Image> &image : images) {
    const auto held = images_.find(image->id);
    if (--held->second.libraries != 0) {
      image = nullptr;
      continue;
    }
    images_.erase(held);
    removeSymbols(*image);
    image->registered = false;
    image->code = {};
  }
  std::erase(images, nullptr);
  return images;
}

void Registry::removeSymbols(const Image &image) noexcept {
  for (const Image::Kernel &kernel : image.kernels) {
    kernel.record->definitions.erase(image.id);
    if (kernel.record->definitions.empty())
      kernels_->erase(kernel.record);
  }
  for (const std::string &name : image.exports)
    leave(exports_, name, image);
  for (const std::string &name : image.globals)
    leave(globals_, name, image);
  leave(deviceLibraries_, image.deviceLibrary, image);
}

std::optional<LibraryId> Registry::library(const void *address) const {
  const auto entry = libraries_.find(address);
  return entry == libraries_.end() ? std::nullopt : std::optional(entry->second.id);
}

const void *Registry::anyAddress() const {
  return libraries_.empty() ? nullptr : libraries_.begin()->first;
}

std::shared_ptr<KernelRecord> Registry::kernel(std::string_view name) const {
  const auto entry = kernels_->find(name);
  return entry == kernels_->end() ? nullptr : *entry;
}

std::vector<std::shared_ptr<KernelRecord>> Registry::kernels() const {
  return {kernels_->begin(), kernels_->end()};
}

const Registry::ImagesById &Registry::find(const Index &index, const std::string &name) const {
  const auto entry = index.find(name);
  return entry == index.end() ? noImages_ : entry->second;
}

void Registry::describe(Snapshot &snapshot) const {
  using Kind = Snapshot::Symbol::Kind;
  snapshot.libraries.reserve(libraries_.size());
  snapshot.images.reserve(images_.size());
  snapshot.symbols.reserve(kernels_->size() + exports_.size() + globals_.size());
  snapshot.definitions.reserve(snapshot.symbols.capacity() + images_.size());
  for (const auto &[address, library] : libraries_)
    snapshot.libraries.push_back({library.id, library.name});
  std::ranges::sort(snapshot.libraries, {}, &Snapshot::Library::id);
  for (const auto &[id, held] : images_)
    snapshot.images.push_back(
        {id, held.image->library, held.image->target, held.image->deviceLibrary});
  for (const std::shared_ptr<KernelRecord> &record : *kernels_) {
    for (const auto &[key, kernel] : record->entries())
      snapshot.warmKernels.push_back(
          {snapshot.symbols.size(), key.first.context, key.first.device, kernel->program.id});
    snapshot.symbols.push_back(
        {Kind::Kernel, record->name, snapshot.definitions.size(), record->definitions.size()});
    for (const KernelRecord::Definition &definition : record->definitions) {
      const Image &image = *definition.image;
      const auto site = image.callSites.find(definition.index());
      snapshot.definitions.push_back({image.id, image.kernels[definition.index()].traits,
                                      site != image.callSites.end() ? site->second : ""});
    }
  }
  const auto list = [&](Kind kind, const Index &index) {
    for (const auto &[name, images] : index) {
      snapshot.symbols.push_back({kind, name, snapshot.definitions.size(), images.size()});
      for (const auto &[id, image] : images)
        snapshot.definitions.push_back({image->id, {}, {}});
    }
  };
  list(Kind::Export, exports_);
  list(Kind::Global, globals_);
}

} // namespace tenure::core
