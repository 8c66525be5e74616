// The versions of liboffload, and how to tell them apart. They export the same names under the same
// symbol version, so a mismatch links. The loader's auditor uses this too, and has no C++ library.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>

namespace tenure::liboffload {

enum class Api : std::uint8_t { Llvm22, Llvm23, Trunk };

struct Version {
  Api api;
  /// As in `--api`, and the folder in lib/tenure.
  const char *name;
  const char *title;
  /// The first number in its soname.
  unsigned major;
  const char *soname;
  /// Functions that it has, and the version before it lacks.
  std::array<const char *, 3> marks;
};

// clang-format off
inline constexpr auto versions = std::to_array<Version>({
    {Api::Llvm22, "22", "LLVM 22's", 22, "libLLVMOffload.so.22.1",
     {"olMemRegister", "olMemUnregister", "olGetMemInfo"}},
    {Api::Llvm23, "23", "LLVM 23's", 23, "libLLVMOffload.so.23.1",
     {"olQueryQueue", "olMemAllocAligned", "olMemPrefetch"}},
    {Api::Trunk, "trunk", "trunk's", 24, "libLLVMOffload.so.24.0",
     {"olCreateContext", "olDestroyContext", "olMemAllocHost"}}});
// clang-format on

inline constexpr const char *knownVersions = "22, 23 and trunk (24)";

constexpr const Version &versionOf(Api api) { return versions[static_cast<std::size_t>(api)]; }

/// The number after `libLLVMOffload.so.` in a path or a soname, or 0.
inline unsigned majorIn(const char *path) {
  constexpr char stem[] = "libLLVMOffload.so.";
  const char *slash = std::strrchr(path, '/');
  const char *name = slash != nullptr ? slash + 1 : path;
  return std::strncmp(name, stem, sizeof stem - 1) == 0
             ? static_cast<unsigned>(std::strtoul(name + sizeof stem - 1, nullptr, 10))
             : 0;
}

/// Null if tenure does not know it.
constexpr const Version *versionNumbered(unsigned major) noexcept {
  for (const Version &version : versions)
    if (version.major == major)
      return &version;
  return nullptr;
}

} // namespace tenure::liboffload
