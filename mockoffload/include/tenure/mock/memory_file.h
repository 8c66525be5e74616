#pragma once

#include "tenure/error.h"

#include <sys/mman.h>
#include <unistd.h>

namespace tenure::mock {

/// Bytes that `dlopen` can load.
class MemoryFile {
public:
  explicit MemoryFile(std::string_view bytes) : descriptor_(memfd_create("image", MFD_CLOEXEC)) {
    if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes)) {
      close(descriptor_);
      throw Error(Errc::OutOfResources, "no file for the image");
    }
  }
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor_); }

  /// The loader tells libraries apart by name, so the file must stay open while it is loaded.
  std::string path() const { return "/proc/self/fd/" + std::to_string(descriptor_); }

private:
  int descriptor_;
};

} // namespace tenure::mock
