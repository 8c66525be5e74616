#pragma once

#include "tenure/mock/memory_file.h"

#include <memory>
#include <optional>
#include <span>

namespace tenure::mock {

/// An x86-64 image that the dynamic loader has mapped. Each load has its own code and globals.
class LoadedImage {
public:
  /// Throws the `Error` that a device would give.
  explicit LoadedImage(std::string_view image);
  LoadedImage(const LoadedImage &) = delete;
  LoadedImage &operator=(const LoadedImage &) = delete;
  ~LoadedImage();

  /// Empty and null if the image has no symbol of that name and ELF type.
  std::span<std::byte> find(const char *name, int type) const;
  /// Leaves it mapped until the process ends, so that nothing else gets its addresses.
  void keepMapped() { keptMapped_ = true; }

private:
  /// One of the two is what it was loaded from.
  std::string path_;
  std::optional<MemoryFile> memory_;
  void *library_ = nullptr;
  bool keptMapped_ = false;
};

} // namespace tenure::mock
