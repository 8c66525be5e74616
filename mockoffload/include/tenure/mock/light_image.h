// Images that cost microseconds to make and load. A light kernel has no code: the mock checks its
// arguments and does what `models/probe.h` describes.
#pragma once

#include "tenure/fat_binary.h"
#include "tenure/models/probe.h"
#include "tenure/offload.h"

#include <optional>
#include <vector>

namespace tenure::mock {

/// What one object file would hold. The names are the symbols' own.
struct LightObjectFile {
  struct Kernel {
    std::string symbol;
    std::uint32_t tag;
    model::ProbeSignature traits;
  };

  std::uint32_t tag = 0;
  std::vector<Kernel> kernels;
  std::vector<std::string> exports, imports, globals;
  /// The device calls it valid, and then fails to build it.
  bool unbuildable = false;
};

struct ProbeArguments {
  model::ProbeResult *result = nullptr;
  std::uint32_t local = 0, spare = 0, input = 0;
  AssertRecord *asserts = nullptr;
};

/// Nothing unless `given` is exactly what a kernel with `traits` takes.
std::optional<ProbeArguments> unpack(std::span<const Argument> given, model::ProbeSignature traits);

/// Units written one after another are those units, linked.
std::string writeUnit(const LightObjectFile &unit);
std::vector<LightObjectFile> readUnits(std::string_view text);

/// An image that starts with the file header of `target`'s own, and so is taken or refused like
/// one, but whose `body` is light units or x86-64 code.
std::string poseAs(const Target &target, std::string_view body, bool objectFile = false);
/// The body of such an image; nothing for any other.
std::optional<std::string_view> posedBody(std::string_view image);

} // namespace tenure::mock
