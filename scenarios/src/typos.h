#pragma once

#include "tenure/scenarios/scenario.h"

namespace tenure::scenario {

/// Finds the names that were probably not meant as names: misspelt keywords, and comments in
/// another language's syntax. Each result is `file:line: warning: text`.
std::vector<std::string> probableTypos(const Scenario &scenario, std::string_view file);

} // namespace tenure::scenario
