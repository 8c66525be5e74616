#include "words.h"

#include "tenure/fat_binary.h"
#include "tenure/models/script.h"
#include "tenure/scenarios/suggestion.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

namespace tenure::scenario {
namespace {

/// How many bytes of blank `text` starts with. Web pages and word processors add no-break spaces.
std::size_t blank(std::string_view text) {
  if (text.starts_with("\xC2\xA0"))
    return 2;
  return text.starts_with(' ') || text.starts_with('\t') || text.starts_with('\f') ? 1 : 0;
}

bool same(llvm::StringRef word, llvm::StringRef keyword) {
  return word.equals_insensitive(keyword);
}

} // namespace

std::string suggestion(std::string_view typed, std::span<const std::string_view> known) {
  const auto limit = static_cast<unsigned>(std::clamp<std::size_t>(typed.size() / 3, 1, 3));
  unsigned least = limit + 1;
  std::string_view nearest;
  for (const std::string_view word : known) {
    unsigned distance = llvm::StringRef(typed).edit_distance_insensitive(word, true, limit + 1);
    if (distance == 2 &&
        std::ranges::is_permutation(typed, word)) // Two letters have changed places.
      distance = 1;
    if (distance < least)
      std::tie(least, nearest) = std::pair(distance, word);
  }
  return nearest.empty() || nearest == typed ? "" : fmt::format("did you mean '{}'?", nearest);
}

Words::Words(std::string_view line) : rest_(line.substr(0, line.find('#'))) { advance(); }

void Words::advance() {
  tried_.clear();
  while (const std::size_t size = blank(rest_))
    rest_.remove_prefix(size);
  std::size_t size = 0;
  while (size < rest_.size() && blank(rest_.substr(size)) == 0)
    ++size;
  word_ = rest_.substr(0, size);
  rest_.remove_prefix(size);
}

void Words::expected(std::string_view what) const {
  constexpr std::size_t shown = 60;
  if (done())
    throw model::InvalidStep(fmt::format("expected {}, but the line ends", what));
  if (std::ranges::any_of(word_, [](unsigned char c) { return std::iscntrl(c) != 0; }))
    throw model::InvalidStep(
        fmt::format("expected {}, but found control characters, such as colour codes", what));
  const bool misplaced =
      std::ranges::any_of(tried_, [&](std::string_view keyword) { return same(word_, keyword); });
  const std::string hint = misplaced ? "" : suggestion(word_.substr(0, shown), tried_);
  throw model::InvalidStep(fmt::format("expected {}, not '{}{}'{}{}", what, word_.substr(0, shown),
                                       word_.size() > shown ? "..." : "", hint.empty() ? "" : "; ",
                                       hint));
}

bool Words::at(std::string_view keyword) const {
  tried_.push_back(keyword);
  return same(word_, keyword);
}

bool Words::accept(std::string_view keyword) {
  const bool found = at(keyword);
  if (found)
    advance();
  return found;
}

void Words::require(std::string_view keyword) {
  if (!accept(keyword))
    expected(fmt::format("'{}'", keyword));
}

std::string Words::name(std::string_view what) {
  const auto isPunctuation = [](char c) {
    return static_cast<unsigned char>(c) < ' ' ||
           std::string_view(",;\"'\x7F").find(c) != std::string_view::npos;
  };
  if (done())
    expected(what);
  if (std::ranges::any_of(word_, isPunctuation))
    expected(fmt::format("{} with no commas, semicolons, quotes or control characters", what));
  // As a symbol it gains a prefix, and each byte that is no letter or digit takes three.
  const auto escaped = std::ranges::count_if(
      word_, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0; });
  if (word_.size() + (2 * static_cast<std::size_t>(escaped)) + 16 > tenure::limits::symbolName)
    expected(fmt::format("{} within the limit of 64 KiB", what));
  std::string name(word_);
  advance();
  return name;
}

std::uint32_t Words::number(std::string_view what) {
  std::uint32_t value = 0;
  if (llvm::StringRef(word_).getAsInteger(10, value))
    expected(what);
  advance();
  return value;
}

void Words::requireEnd() const {
  if (!done())
    expected("the end of the line");
}

} // namespace tenure::scenario
