#include "tenure/models/devices.h"
#include "tenure/scenarios/scenario.h"
#include "tenure/scenarios/suggestion.h"
#include "words.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tenure::scenario {
namespace {

bool looksLikeComment(std::string_view name) {
  return name.find("//") != std::string_view::npos || name.find("/*") != std::string_view::npos ||
         name.starts_with("--") || name.starts_with("<!--") || name.starts_with('%');
}

/// Why `name`, in one of an image's lists, looks like a mistake. Empty if it does not.
std::string doubtAbout(std::string_view name, bool first) {
  if (looksLikeComment(name))
    return "did you mean '#', which starts a comment?";
  if (std::ranges::any_of(model::targets, [&](auto target) { return Words(name).at(target); }))
    return fmt::format("did you mean 'for {}'?", name);
  // A keyword cannot come first in a list, and a numbered name such as `kernel2` is no typo.
  if (first || name.find_first_of("0123456789") != std::string_view::npos)
    return "";
  std::vector<std::string_view> keywords;
  for (const auto &[keyword, names] : model::imageLists)
    if (names != &model::ImageSpec::targets) // `foo` is near `for`, whose typo the target shows.
      keywords.push_back(keyword);
  for (const auto &[keyword, flag] : model::imageFlags)
    keywords.push_back(keyword);
  return suggestion(name, keywords);
}

} // namespace

std::vector<std::string> probableTypos(const Scenario &scenario, std::string_view file) {
  std::set<std::string_view> used; // A name that a step goes on to use was meant as one.
  for (const Line &line : scenario.lines)
    used.insert(line.step.symbol);
  std::vector<std::string> warnings;
  for (const Line &line : scenario.lines) {
    if (!line.step.image)
      continue;
    for (const auto &[keyword, list] : model::imageLists) {
      if (list == &model::ImageSpec::targets)
        continue;
      const model::Names &names = (*line.step.image).*list;
      for (const std::string &name : names) {
        const std::string doubt = doubtAbout(name, &name == &names.front());
        if (doubt.empty() || used.contains(name))
          continue;
        warnings.push_back(fmt::format("{}:{}: warning: '{:.60}' is read as one of the '{}'; {}",
                                       file, line.number, name, keyword, doubt));
        if (looksLikeComment(name))
          break;
      }
    }
  }
  return warnings;
}

} // namespace tenure::scenario
