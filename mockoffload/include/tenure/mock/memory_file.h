#pragma once

#include "tenure/error.h"

#include <array>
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
  /// The path has the process's number, since a debugger would take `/proc/self` to mean itself.
  std::string path() const {
    std::array<char, 16> process{};
    const bool known = readlink("/proc/self", process.data(), process.size() - 1) > 0;
    return std::string("/proc/") + (known ? process.data() : "self") + "/fd/" +
           std::to_string(descriptor_);
  }

private:
  int descriptor_;
};

} // namespace tenure::mock
