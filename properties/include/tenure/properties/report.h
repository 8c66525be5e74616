#pragma once

#include "tenure/properties/jobs.h"
#include "tenure/report/finding.h"
#include "tenure/temporary_folder.h"

#include <optional>

namespace tenure::properties {

/// The search's result as the commands report it. `subject` is the library that it was found in,
/// for the replay command. Its rows are those of `timelineOf` its entries.
report::Finding findingOf(const Report &report, const std::string &subject = "");
std::string describe(const Report &report);

/// The rule and the message, less the names and numbers that differ between examples of one bug.
std::string symptomOf(const executor::Failure &finding);

/// Such as the `._NAME` that macOS adds to an archive, or an editor's lock file. A folder's hidden
/// files are not replayed.
bool isHidden(const std::filesystem::path &file);

/// The files that `paths` name: each file itself, and the files with `extension` below each folder.
std::vector<std::string> filesIn(std::span<const std::string> paths,
                                 std::string_view extension = ".scenario");

/// If `setup` compiles libraries: a folder that `TMPDIR` names while this object lives, so that a
/// killed case leaves nothing behind. It is also the disk cache, unless `setup` names one.
class ScratchCache {
public:
  explicit ScratchCache(executor::Setup &setup);
  ~ScratchCache();

private:
  std::string &diskCache_;
  std::string outerFolder_;
  std::optional<TemporaryFolder> folder_;
};

} // namespace tenure::properties
