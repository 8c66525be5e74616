#pragma once

#include "tenure/api.h"

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tenure {

struct TENURE_API CachePolicy {
  static constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

  /// The most programs that a context keeps, not counting those that hold device globals.
  std::size_t limit = unlimited;

  /// Reads `on`, `off` or a number. Throws on anything else.
  static CachePolicy parse(std::string_view text);

  bool enabled() const { return limit != 0; }
  bool limited() const { return enabled() && limit != unlimited; }
};

/// Everything that the `TENURE_*` environment variables set.
struct TENURE_API Settings {
  std::string offload;
  std::string liboffload;
  CachePolicy cache;
  std::string diskCache;
  std::uint64_t diskCacheBytes = std::uint64_t{1} << 30;
  std::vector<std::string> toolFolders;

  struct Variable {
    const char *name;
    const char *takes;
    void (*read)(Settings &, std::string_view);
  };
  static std::span<const Variable> variables();

  /// An empty variable counts as unset. A bad value throws, naming the variable and what it takes.
  static Settings fromEnvironment();
};

} // namespace tenure
