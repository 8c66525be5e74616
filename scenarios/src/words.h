#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::scenario {

/// The words of one line, taken from left to right. What does not fit throws `model::Mistake`.
class Words {
public:
  explicit Words(std::string_view line);

  bool done() const { return word_.empty(); }
  /// Keywords take any letter case. `keyword` must outlive the words.
  bool at(std::string_view keyword) const;
  bool accept(std::string_view keyword);
  void require(std::string_view keyword);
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
