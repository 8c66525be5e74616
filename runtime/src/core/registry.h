#pragma once

#include "core/image.h"

#include <unordered_map>

namespace tenure::core {

/// The registered libraries and images, and their symbols by name. Guarded by the runtime's lock.
class Registry {
public:
  /// The images that have one name, oldest first.
  using ImagesById = std::map<ImageId, Image *>;

  /// No image of `library` has a lower id, and every image of an older one has.
  static ImageId firstImageOf(LibraryId library) {
    return ImageId{static_cast<std::uint64_t>(library)};
  }

  Registry();
  ~Registry();

  /// Adds all of `binary`, or throws and adds nothing.
  LibraryId add(const void *address, FatBinary binary);
  /// Returns the images that went with the library. Does not allocate.
  Images remove(const void *address) noexcept;

  std::optional<LibraryId> library(const void *address) const;
  /// The address of some registered library, or null.
  const void *anyAddress() const;

  /// Null if no image has the name.
  std::shared_ptr<KernelRecord> kernel(std::string_view name) const;
  std::vector<std::shared_ptr<KernelRecord>> kernels() const;
  const ImagesById &exporters(const std::string &name) const { return find(exports_, name); }
  const ImagesById &holders(const std::string &global) const { return find(globals_, global); }
  const std::shared_ptr<Image> &share(const Image &image) const {
    return images_.at(image.id).image;
  }

  void describe(Snapshot &snapshot) const;

private:
  struct Kernels;
  struct Library {
    LibraryId id;
    std::string name;
    Images images;
  };
  struct Held {
    std::shared_ptr<Image> image;
    /// More than 1 only for a device library.
    std::size_t libraries;
  };
  using Index = std::unordered_map<std::string, ImagesById>;

  const ImagesById &find(const Index &index, const std::string &name) const;
  void addImage(Library &library, DeviceImage &source);
  void addKernel(Image &image, KernelInfo &kernel);
  void removeSymbols(const Image &image) noexcept;
  std::shared_ptr<Image> sameDeviceLibrary(const DeviceImage &source) const;

  /// The address is only how the C entry points name a library; its identity is the id.
  std::unordered_map<const void *, Library> libraries_;
  std::map<ImageId, Held> images_;
  const std::unique_ptr<Kernels> kernels_;
  Index exports_, globals_, deviceLibraries_;
  const ImagesById noImages_;
  std::uint64_t lastId_ = 0;
};

} // namespace tenure::core
