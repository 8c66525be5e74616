#pragma once

#include <span>
#include <string>
#include <string_view>

namespace tenure::scenario {

/// "did you mean 'WORD'?" with the nearest of `known`, if `typed` looks like a typo of it; else
/// empty.
std::string suggestion(std::string_view typed, std::span<const std::string_view> known);

} // namespace tenure::scenario
