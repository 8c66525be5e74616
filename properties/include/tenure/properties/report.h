#pragma once

#include "tenure/properties/jobs.h"
#include "tenure/temporary_folder.h"

#include <filesystem>
#include <map>
#include <optional>

namespace tenure::properties {

/// The step that is blamed, and the latest that had a choice or an effect, with what those were.
using Story = std::map<model::Index, std::vector<std::string>>;
Story storyOf(const executor::Failure &finding, std::size_t mostSteps);

/// The rule and the message, then the steps that tell the story, by their line numbers.
std::string describe(const Report &report);

/// The rule and the message, less the names and numbers that differ between examples of one bug.
std::string symptomOf(const executor::Failure &finding);

/// Makes the folders too. If this throws, or the process is killed, the file is as it was.
void writeWhole(const std::filesystem::path &path, std::string_view text);

/// Writes the finding's scenario into `folder`, named for its rule and its text. Returns the path.
std::filesystem::path save(const Report &report, const std::filesystem::path &folder);

/// The files that `paths` name: each file itself, and the `.scenario` files below each folder.
std::vector<std::string> scenarioFiles(std::span<const std::string> paths);

/// A folder for what real libraries compile to, if `setup` needs one and names none. It goes with
/// this object.
class ScratchCache {
public:
  explicit ScratchCache(executor::Setup &setup);

private:
  std::optional<TemporaryFolder> folder_;
};

} // namespace tenure::properties
