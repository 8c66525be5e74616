// What every kernel of a scenario does, whether it is light or really compiled.
//
// A call site passes (ProbeResult *, uint32_t spare, uint32_t input). The kernel says whose code it
// is, computes a value from its arguments, calls each function that its image imports, and adds 1
// to each of its image's globals. If it has an assert, that fails when `input` is odd.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tenure::model {

struct ProbeResult {
  /// The tag of the image. 0 until the kernel has run.
  std::uint32_t image = 0;
  std::uint32_t kernel = 0;
  std::uint32_t value = 0;
  /// The tags that the imported functions returned, folded together.
  std::uint32_t callees = 0;

  friend bool operator==(const ProbeResult &, const ProbeResult &) = default;
};

/// What an allocation of a scenario holds. A kernel can write its result there.
using Words = std::array<std::uint32_t, sizeof(ProbeResult) / sizeof(std::uint32_t)>;

/// How one definition of a kernel takes its arguments.
struct ProbeSignature {
  bool asserts = false;
  /// Takes the local memory size, after the result pointer.
  bool local = false;
  /// Does not take `spare`.
  bool eliminates = false;
  /// Its image claims one argument more than call sites pass.
  bool miscounts = false;
};

namespace probe {

inline constexpr std::uint32_t spare = 1000;
inline constexpr std::uint32_t localMemory = 64;
inline constexpr std::uint32_t initialGlobal = 100;

constexpr std::uint32_t input(std::size_t step, bool failing) {
  return (static_cast<std::uint32_t>(step) * 2) + (failing ? 1 : 0);
}

/// Arguments that the kernel does not take count as 0.
constexpr std::uint32_t value(std::uint32_t local, std::uint32_t spare, std::uint32_t input) {
  return (local * 7) + (spare * 5) + (input * 3);
}

constexpr std::uint32_t fold(std::uint32_t sofar, std::uint32_t next) {
  return (sofar * 31) + next;
}

/// FNV-1a, and never 0.
constexpr std::uint32_t tag(std::string_view name) {
  std::uint32_t hash = 2166136261U;
  for (const char c : name)
    hash = (hash ^ static_cast<unsigned char>(c)) * 16777619U;
  return hash != 0 ? hash : 1;
}

} // namespace probe
} // namespace tenure::model
