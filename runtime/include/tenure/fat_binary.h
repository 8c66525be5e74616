#pragma once

#include "tenure/target.h"

#include <cstddef>
#include <optional>
#include <vector>

namespace tenure {

namespace limits {
inline constexpr std::size_t images = 100'000;
inline constexpr std::size_t symbols = 1'000'000;
inline constexpr std::size_t symbolName = std::size_t{64} * 1024;
/// The bytes of names and metadata that are read.
inline constexpr std::size_t text = std::size_t{1} << 30;
/// Of a kernel that has eliminated or implicit arguments.
inline constexpr std::size_t arguments = 64;
} // namespace limits

/// What one image says about its definition of a kernel.
struct KernelTraits {
  /// How many arguments a call site passes, if the image says.
  std::optional<std::uint32_t> arguments;
  /// Bit N is set if the compiler removed the call site's argument N.
  std::uint64_t eliminated = 0;
  /// Where among the remaining arguments the kernel takes its local memory size, a `uint32_t`.
  std::optional<std::uint32_t> localMemoryArgument;
  /// The kernel takes an `AssertRecord *` as its last argument.
  bool asserts = false;

  friend bool operator==(const KernelTraits &, const KernelTraits &) = default;
};

/// Where a kernel reports a failed assert. It starts as zeros.
struct AssertRecord {
  std::uint32_t failed;
  char message[252];
};

struct KernelInfo {
  std::string name;
  KernelTraits traits;

  friend bool operator==(const KernelInfo &, const KernelInfo &) = default;
};

enum class ImageFormat : std::uint8_t { Other, Elf, Ptx, SpirV, Bitcode };

TENURE_API std::string_view name(ImageFormat format);
TENURE_API ImageFormat formatOf(std::string_view code);
/// What `code` itself says it is for. The triple is empty if it does not say.
TENURE_API Target targetOf(std::string_view code);

/// One image of a fat binary. The names are copies; `code` points into the binary.
struct DeviceImage {
  Target target;
  std::string_view code;
  std::vector<KernelInfo> kernels;
  /// An image that exports or imports device functions is an object file, linked before use.
  std::vector<std::string> exports;
  std::vector<std::string> imports;
  std::vector<std::string> globals;
  /// If not empty, this is a support image of that name, shared by the libraries that bring it.
  std::string deviceLibrary;
  /// False for an image of OpenMP, CUDA or HIP, which the runtime passes over.
  bool forSycl = true;

  friend bool operator==(const DeviceImage &, const DeviceImage &) = default;
};

struct FatBinary {
  /// The library's name for diagnostics, if the binary gives one.
  std::string name;
  std::vector<DeviceImage> images;
};

/// Reads `OffloadBinary`s of version 1 or 2 that stand one after another at an 8-byte boundary.
/// Any bytes are safe to pass: what is wrong with them is thrown as `InvalidBinary`.
TENURE_API FatBinary readContainer(std::string_view bytes);
TENURE_API std::string writeContainer(const FatBinary &binary);

/// Reads what `__sycl_register_lib` is given: a container, or LLVM 22's descriptor. A descriptor
/// comes with no size, so its pointers are checked for null and order only.
TENURE_API FatBinary readRegistration(const void *start, std::size_t size);

/// The fat binaries in the bytes of a file: a bare container, an object, an archive, a shared
/// library or a program.
struct FileContents {
  std::vector<FatBinary> binaries;
  /// What the images point into, where that is not the file's own bytes.
  std::vector<std::vector<char>> storage;
};
TENURE_API FileContents readFile(std::string_view bytes);

} // namespace tenure
