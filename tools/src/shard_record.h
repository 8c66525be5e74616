// The file in which a search says how far it has got: for itself, if it is stopped, and for
// `merge`.
#pragma once

#include "tenure/properties/jobs.h"
#include "tenure/report/json.h"

#include <filesystem>

namespace tenure::tool {

using report::Json;

struct ShardRecord {
  /// A search has one phase, or one on light libraries and one on real ones.
  struct Phase {
    std::uint64_t done = 0, cases = 0;
    double seconds = 0;
  };

  /// The options that decide which cases are run. The shards of one campaign agree on them.
  Json campaign;
  properties::Shard shard;
  /// The version of the generator that ran last. Another draws other cases from the same seed.
  unsigned generator = properties::generatorVersion;
  bool finished = false;
  /// The last is the one under way.
  std::vector<Phase> phases{1};
  executor::Totals totals;
  /// Those that need no further example.
  std::vector<std::string> symptoms;
  std::vector<report::Finding> findings;

  static std::string fileName(properties::Shard shard);
  /// Returns false if a running search has this shard's record in `folder`. The claim ends when
  /// this process next closes that folder, so list it first.
  static bool claim(const std::filesystem::path &folder, properties::Shard shard);
  static bool isOne(const std::filesystem::path &path);
  /// Throws an `Error` that names the file if it is not a record of this version.
  static ShardRecord read(const std::filesystem::path &path);
  void write(const std::filesystem::path &folder) const;
};

/// How many cases reached each rare situation, by its name.
Json situationsOf(const executor::Totals &totals);

} // namespace tenure::tool
