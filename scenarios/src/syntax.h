// The grammar of scenario files, in the one table that both the reader and the writer follow.
#pragma once

#include "tenure/scenarios/scenario.h"

#include <span>

namespace tenure::scenario::syntax {

/// The field of a step that a word fills.
enum class Slot : std::uint8_t {
  None,
  Made,
  Use,
  Uses,
  Symbol,
  Library,
  Device,
  Devices,
  Number,
  Policy,
  MemoryKind,
  Flag,
  Image
};

/// A keyword, then a slot. Either may be missing.
struct Part {
  std::string_view keyword;
  Slot slot = Slot::None;
  bool optional = false;
};

struct Form {
  model::Verb verb;
  std::vector<Part> parts;
};

/// In the order of `Verb`.
std::span<const Form> forms();

/// The first word after `with`. A switch's answer follows as `to N`.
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
});

} // namespace tenure::scenario::syntax
