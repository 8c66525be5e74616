#pragma once

#include "tenure/error.h"

#include <charconv>
#include <concepts>
#include <optional>

namespace tenure {

/// Strings and whole numbers, one after another.
template <class... Parts> std::string concat(const Parts &...parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part &part) {
    if constexpr (std::integral<Part>)
      text += std::to_string(part);
    else
      text += part;
  };
  (append(parts), ...);
  return text;
}

template <class... Parts> [[noreturn]] void fail(Errc code, const Parts &...parts) {
  throw Error(code, concat(parts...));
}

/// All of `text` as a number, if it is one.
template <std::unsigned_integral Number>
std::optional<Number> parseNumber(std::string_view text, int base = 10) {
  Number value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

/// Removes and returns what stands before the first `separator`, or all that is left.
inline std::string_view takeUntil(std::string_view &text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

} // namespace tenure
