// Code that is built ahead of time, so that a GPU's machine needs no compiler.
#pragma once

#include "tenure/toolchain.h"

#include <filesystem>

namespace tenure::executor {

/// The `lib` folder beside the running program's own.
std::filesystem::path libraryFolder();

struct DeviceCode {
  std::string_view name;
  std::string source;
  /// If not, it stays an object file.
  bool linked = true;

  /// Where the bundle keeps it. The name changes with the source.
  std::filesystem::path file(const Target &target) const;
  std::string compile(const Target &target, const Settings &settings) const;
  /// From its file if there is one, and else compiled now.
  std::string get(const Target &target, const Settings &settings) const;
};

/// What stands in for every image of a scenario on a GPU.
DeviceCode probeCode();

/// The bytes of a shared library that registers `container`. It needs no compiler.
std::string fillBlankLibrary(std::string_view container);

} // namespace tenure::executor
