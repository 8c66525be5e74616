#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tenure::toolchain {

/// Tool outputs by content, in a folder that several processes may share. It never fails a build:
/// an entry that cannot be read whole is a miss, and one that cannot be written is not kept.
class DiskCache {
public:
  DiskCache(std::string folder, std::uint64_t limit) : folder_(std::move(folder)), limit_(limit) {}

  /// The key for an output that depends on exactly `parts`.
  static std::string key(std::span<const std::string_view> parts);

  std::optional<std::string> find(const std::string &key) const;
  void store(const std::string &key, std::string_view bytes) const;

private:
  std::string path(const std::string &key) const;

  std::string folder_;
  std::uint64_t limit_;
};

} // namespace tenure::toolchain
