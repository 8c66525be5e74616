#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace tenure::tool {

using Json = nlohmann::ordered_json;

/// Names from files need not be UTF-8, which JSON must be.
inline std::string text(const Json &json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

inline void print(const Json &json) { fmt::print("{}", text(json)); }

} // namespace tenure::tool
