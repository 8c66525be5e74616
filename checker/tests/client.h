// What the clients share: one way to write calls for any version of liboffload, and a kernel.
#pragma once

#include <offload/OffloadAPI.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <utility>

// Macros, so that a call's innermost frame is the client's own line.
// NOLINTBEGIN(readability-identifier-naming,bugprone-macro-parentheses)
#if TENURE_LIBOFFLOAD_VERSION >= 23
#define olInit() olInit(nullptr)
#define olCreateEvent(queue, event) olCreateEvent(queue, OL_EVENT_FLAGS_NONE, event)
#define olLaunchKernel(queue, device, kernel, bytes, size, shape)                                  \
  olLaunchKernel(queue, device, kernel, shape, nullptr, 1, std::array<void *, 1>{bytes}.data(),    \
                 std::array{size}.data())
#endif
#if TENURE_LIBOFFLOAD_VERSION >= 24
#define TENURE_ON_TRUNK
// With brackets round its name, a function takes another context.
#define olCreateQueue(...) olCreateQueue(context, __VA_ARGS__)
#define olCreateProgram(...) olCreateProgram(context, __VA_ARGS__)
#define olMemAlloc(...) olMemAlloc(context, __VA_ARGS__)
#define olMemFree(memory) olMemFree(context, memory)
#endif
// NOLINTEND(readability-identifier-naming,bugprone-macro-parentheses)

namespace tenure::client {

/// Runs a case of client.cpp, or its corrected twin.
void run(std::string_view name, bool corrected);

/// The kernel of hw-ci/src/kernels.h that adds `term` to `*sum`.
inline constexpr const char *kernelName = "_ZTS3add";
struct Arguments {
  void *sum;
  unsigned term = 35;
};

inline constexpr ol_kernel_launch_size_args_t oneItem{1, {1, 1, 1}, {1, 1, 1}, 0};

inline void require(bool holds, const char *what) {
  if (!holds) {
    std::fprintf(stderr, "client: %s\n", what);
    std::_Exit(9);
  }
}

inline void ok(ol_result_t result) {
  require(result == OL_SUCCESS, result != nullptr ? result->Details : "");
}

/// The file in CLIENT_IMAGE. Without one, PTX that the mock takes, and whose launches it skips.
inline std::string_view image() {
  alignas(8) static std::array<char, 1 << 16> bytes;
  const char *path = std::getenv("CLIENT_IMAGE");
  if (path == nullptr)
    return ".version 7.0\n.target sm_70\n.entry _ZTS3add() {}\n";
  std::FILE *file = std::fopen(path, "rb");
  require(file != nullptr, "cannot read CLIENT_IMAGE");
  const std::size_t size = std::fread(bytes.data(), 1, bytes.size(), file);
  std::fclose(file);
  return {bytes.data(), size};
}

} // namespace tenure::client
