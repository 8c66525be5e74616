#pragma once

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <optional>

namespace tenure::tool {

using Json = nlohmann::ordered_json;

/// Names from files need not be UTF-8, which JSON must be.
inline std::string text(const Json &json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

/// Null for a value that is zero or empty, or for an optional that has none.
template <class Value> Json orNull(const Value &value) {
  return value == Value{} ? Json() : Json(value);
}
template <class Value> Json orNull(const std::optional<Value> &value) {
  return value ? Json(*value) : Json();
}

inline void print(const Json &json) { fmt::print("{}", text(json)); }

} // namespace tenure::tool
