#pragma once

#include "tenure/fat_binary.h"
#include "tenure/settings.h"

#include <memory>

namespace tenure {

/// Device code as C++ text. Four macros are defined for it:
///
///     TENURE_IMPORT int twice(int);
///     TENURE_EXPORT int thrice(int x) { return 3 * x; }
///     TENURE_GLOBAL(int, calls, 0);
///     TENURE_KERNEL(scale, int *data; int by;) { *data *= by; }
///
/// A kernel's arguments are its fields, and its symbol is `kernelSymbol("scale")`. The functions of
/// tenure/work_item.h, such as `tenure::on_device::globalId(0)`, are declared too.
struct Source {
  std::string text;
  /// Passed to the compiler, one argument each.
  std::vector<std::string> options;
};

TENURE_API std::string kernelSymbol(std::string_view name);

/// An object file for a device, still to be linked.
struct DeviceObject {
  std::string code;
  std::vector<std::string> kernels;
};

/// The compiler and linkers that liboffload does not have. Safe to call from any thread. A failure
/// is an `Error` that carries the tool's log, or that names the tool if it is missing.
class TENURE_API Toolchain {
public:
  Toolchain() = default;
  Toolchain(const Toolchain &) = delete;
  Toolchain &operator=(const Toolchain &) = delete;
  virtual ~Toolchain() = default;

  virtual DeviceObject compile(const Source &source, const Target &target) = 0;
  /// Makes an image that a device can load. Of two exports of one name, the first is used.
  virtual std::string link(std::span<const std::string> objects, const Target &target) = 0;
};

/// clang, `ld.lld`, `ptxas`, `nvlink` and `spirv-link`, behind the disk cache if there is one.
TENURE_API std::shared_ptr<Toolchain> systemToolchain(const Settings &settings);

/// The bytes of a shared library that registers `container` as it loads and unregisters it as it
/// unloads. It exports the container as `tenureFatBinary`.
TENURE_API std::string wrapInSharedLibrary(std::string_view container, const Settings &settings);

} // namespace tenure
