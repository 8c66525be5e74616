#pragma once

#include "core/kernel_record.h"

namespace tenure::core {

/// One device image. Bundles and programs hold it past its unregistration, for its names and
/// metadata, which it owns. It may also be made at run time, and then is never registered.
struct Image {
  struct Kernel {
    std::shared_ptr<KernelRecord> record;
    KernelTraits traits;
  };

  ImageId id{};
  LibraryId library = LibraryId::Any;
  /// The library's name, or where else the image came from.
  std::string origin;
  Target target;
  ImageFormat format = ImageFormat::Other;
  std::vector<Kernel> kernels;
  std::vector<std::string> exports, imports, globals;
  std::string deviceLibrary;
  /// A device library outlives the library that first brought it, so it keeps a copy.
  std::string ownCode;

  // The rest is guarded by the runtime's lock.
  bool registered = false;
  /// Empty unless `registered`: this is the library's memory.
  std::string_view code;
  /// What `isValidBinary` said, by device.
  std::map<std::size_t, bool> valid;
  /// One for each of `kernels`, if the image is a library's.
  std::vector<KernelRecord::Definition> definitions;
  /// Where its own library first submitted a kernel, by index into `kernels`.
  std::map<std::size_t, std::string> callSites;

  bool isObjectFile() const { return !exports.empty() || !imports.empty(); }
};

using Images = std::vector<std::shared_ptr<Image>>;

} // namespace tenure::core
