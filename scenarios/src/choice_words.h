// The words of `with` lines, for the reader and the writer.
#pragma once

#include "tenure/scenarios/scenario.h"

namespace tenure::scenario {

/// The first word after `with`. A switch's answer follows as `to N`, a stale value's as `value N`,
/// and that of a reuse may follow as `address N`.
struct ChoiceWord {
  std::string_view keyword;
  Topic topic;
  unsigned answer;
};

inline constexpr auto choiceWords = std::to_array<ChoiceWord>({
    {"switch", Topic::Switch, 0},
    {"reuse", Topic::Reuse, 1},
    {"completion", Topic::Completion, 1},
    {"loader-lock", Topic::Loader, 1},
    {"out-of-resources", Topic::Fault, static_cast<unsigned>(mock::Fault::OutOfResources)},
    {"unknown-error", Topic::Fault, static_cast<unsigned>(mock::Fault::Unknown)},
    {"lasting-failure", Topic::Fault, static_cast<unsigned>(mock::Fault::Lasting)},
    {"lost-device", Topic::Fault, static_cast<unsigned>(mock::Fault::LostDevice)},
    {"stale", Topic::Stale, 0},
});

} // namespace tenure::scenario
