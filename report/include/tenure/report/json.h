#pragma once

#include "tenure/report/finding.h"

#include <nlohmann/json.hpp>

namespace tenure::report {

using Json = nlohmann::ordered_json;

/// Indented, with a final newline. Bytes that are not UTF-8, as in a file's name, are replaced.
std::string text(const Json &json);
/// Writes `text(json)` to standard output.
void print(const Json &json);
bool hasPrinted();

/// Null for a value that is zero or empty, or for an optional that has none.
template <class Value> Json orNull(const Value &value) {
  return value == Value{} ? Json() : Json(value);
}
template <class Value> Json orNull(const std::optional<Value> &value) {
  return value ? Json(*value) : Json();
}

Json toJson(std::span<const Finding> findings);
/// Reads findings with reproducers, as this or an earlier release wrote them. Throws if it cannot.
std::vector<Finding> findingsFrom(const Json &list);

} // namespace tenure::report
