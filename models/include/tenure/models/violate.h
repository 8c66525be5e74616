#pragma once

#include "tenure/models/rule.h"

#include <fmt/core.h>

namespace tenure::model {

template <class... Parts>
[[noreturn]] void violate(Rule rule, fmt::format_string<Parts...> format, Parts &&...parts) {
  throw Violation{rule, fmt::format(format, std::forward<Parts>(parts)...), {}};
}

/// The same, for another step than the one being judged.
template <class... Parts>
[[noreturn]] void blameStep(std::size_t step, Rule rule, fmt::format_string<Parts...> format,
                            Parts &&...parts) {
  // NOLINTNEXTLINE(bugprone-std-exception-baseclass): a violation is a result, and not an error.
  throw Violation{rule, fmt::format(format, std::forward<Parts>(parts)...), step};
}

} // namespace tenure::model
