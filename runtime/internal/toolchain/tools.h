#pragma once

#include "tenure/error.h"
#include "tenure/settings.h"
#include "tenure/temporary_folder.h"
#include "toolchain/disk_cache.h"

namespace tenure::toolchain {

/// One run of `tool arguments... inputs... -o output`.
struct Job {
  std::string tool;
  std::vector<std::string> arguments;
  std::span<const std::string> inputs;
  /// The inputs' file name extension, by which most tools tell what they are.
  std::string_view extension;
  /// What it means if the tool fails.
  Errc failure;
  /// What else the output depends on. Without a value, the output is not cached.
  std::optional<std::string> dependsOn = "";
};

/// Empty if the file cannot be read.
std::string contents(const std::string &path);
void writeFile(const std::string &path, std::string_view bytes);
/// This process's environment, for a tool that is to keep its temporary files in `folder`.
std::vector<std::string> environmentWith(const TemporaryFolder &folder);

/// Finds build tools and starts them, with no shell, on files in a private folder.
class Tools {
public:
  explicit Tools(const Settings &settings);

  /// The output's bytes.
  std::string run(const Job &job) const;
  bool caches() const { return cache_.has_value(); }

  /// The tool's path. Throws `ToolNotFound`.
  std::string find(const std::string &tool) const;

private:
  std::vector<std::string> folders_;
  std::optional<DiskCache> cache_;
};

} // namespace tenure::toolchain
