#pragma once

#include "tenure/models/script.h"

#include <fmt/core.h>

#include <algorithm>

namespace tenure::model {

template <class... Parts>
[[noreturn]] void mistake(fmt::format_string<Parts...> format, Parts &&...parts) {
  throw InvalidStep(fmt::format(format, std::forward<Parts>(parts)...));
}

inline void checkDistinct(std::vector<Index> indices, std::string_view what) {
  std::ranges::sort(indices);
  if (std::ranges::adjacent_find(indices) != indices.end())
    mistake("{} is listed twice", what);
}

} // namespace tenure::model
