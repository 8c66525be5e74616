#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::scenario {

/// The words of one line, taken from left to right. What does not fit throws `model::InvalidStep`.
class Words {
public:
  explicit Words(std::string_view line);

  bool done() const { return word_.empty(); }
  /// Keywords take any letter case. `keyword` must outlive the words.
  bool at(std::string_view keyword) const;
  bool accept(std::string_view keyword);
  void require(std::string_view keyword);
  /// Takes the keyword of one of `entries`, and returns that entry's position.
  template <class Entries, class Keyword = std::identity>
  std::uint8_t oneOf(const Entries &entries, std::string_view what, Keyword keyword = {}) {
    for (std::size_t i = 0; i < entries.size(); ++i)
      if (accept(std::invoke(keyword, entries[i])))
        return static_cast<std::uint8_t>(i);
    expected(what);
  }
  /// `what` describes the word for an error, such as "a name".
  std::string name(std::string_view what);
  std::uint32_t number(std::string_view what);
  void requireEnd() const;

  [[noreturn]] void expected(std::string_view what) const;

private:
  void advance();

  std::string_view word_, rest_;
  /// The keywords that the word has been compared with. It may be a typo of one.
  mutable std::vector<std::string_view> tried_;
};

} // namespace tenure::scenario
