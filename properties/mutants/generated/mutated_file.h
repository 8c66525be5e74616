#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenure::mutant {

/// Offsets into a file: from `begin`, up to but without `end`.
struct Range {
  unsigned begin, end;
};

/// Text to put around a range. A `$` in it stands for the mutant's number.
struct Wrapping {
  Range range;
  std::string before, after = {};
};

/// A source, and the mutants to put into it. They only insert text, and no line break, so they can
/// be nested and every line keeps its number.
class MutatedFile {
public:
  MutatedFile(std::string name, std::string text)
      : name_(std::move(name)), text_(std::move(text)) {}

  /// Does nothing if it has this mutant, as when a header is read again. Of two wrappings of one
  /// range, that of the mutant which was added first is outside.
  void add(std::string_view rule, Range subject, const std::string &function,
           std::vector<Wrapping> wrappings);

  /// Returns the text with all its mutants, which it numbers from `list.size()`. For each it adds a
  /// line to `list`: the line's number, a tab, and a name that most edits of the file do not
  /// change.
  std::string rewrite(std::vector<std::string> &list) const;

private:
  struct Mutant {
    std::string_view rule;
    Range subject;
    std::string function;
    std::vector<Wrapping> wrappings;
  };

  std::string excerpt(Range range) const;

  std::string name_, text_;
  std::vector<Mutant> mutants_;
};

} // namespace tenure::mutant
