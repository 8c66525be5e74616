#pragma once

#include "tenure/models/rule.h"

#include <fmt/core.h>

namespace tenure::model {

template <class... Parts>
[[noreturn]] void violate(Rule rule, fmt::format_string<Parts...> format, Parts &&...parts) {
  throw Violation{rule, fmt::format(format, std::forward<Parts>(parts)...), {}};
}

} // namespace tenure::model
