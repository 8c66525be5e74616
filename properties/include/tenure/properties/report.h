#pragma once

#include "tenure/properties/jobs.h"
#include "tenure/report/finding.h"
#include "tenure/temporary_folder.h"

#include <optional>

namespace tenure::properties {

/// The search's result as the commands report it. `subject` is the library that it was found in,
/// for the replay command. Its rows are those of `timelineOf` its moments.
report::Finding findingOf(const Report &report, const std::string &subject = "");
std::string describe(const Report &report);

/// The rule and the message, less the names and numbers that differ between examples of one bug.
std::string symptomOf(const executor::Failure &finding);

/// The files that `paths` name: each file itself, and the files with `extension` below each folder.
std::vector<std::string> filesIn(std::span<const std::string> paths,
                                 std::string_view extension = ".scenario");

/// A folder for what real libraries compile to, if `setup` needs one and names none. It goes with
/// this object.
class ScratchCache {
public:
  explicit ScratchCache(executor::Setup &setup);

private:
  std::optional<TemporaryFolder> folder_;
};

} // namespace tenure::properties
