#pragma once

#include "tenure/mock/chooser.h"
#include "tenure/models/script.h"

namespace tenure::scenario {

using mock::Op;
using mock::Topic;
using model::Index;

namespace limits {
inline constexpr std::size_t bytes = std::size_t{16} << 20;
inline constexpr unsigned threads = 64;
} // namespace limits

/// An unusual answer to one of the questions that a step raises: a `with` line.
struct Choice {
  Topic topic;
  Op op;
  /// Which of the step's questions on this topic and op, from 1. 0 means all of them.
  std::uint32_t occurrence;
  unsigned answer;

  friend bool operator==(const Choice &, const Choice &) = default;
};

struct Line {
  model::Step step;
  std::vector<Choice> choices;
  /// The lines of one parallel block share a number and stand in the order of their threads, which
  /// count from 1. Both are 0 outside blocks.
  std::uint32_t block = 0;
  std::uint8_t thread = 0;
  /// In the file that it was read from, if any.
  std::uint32_t number = 0;
};

/// What the generator makes, the shrinker shortens, a person writes and the executor runs.
struct Scenario {
  std::vector<Line> lines;

  /// Throws `model::InvalidStep` if a step is not valid where it stands.
  model::Script resolve() const;
  std::size_t count(Topic topic) const;
  /// A copy without the choices on `topic`.
  Scenario without(Topic topic) const;
};

/// Throws `model::InvalidStep`, as `file:line: what was expected`.
Scenario read(std::string_view text, std::string_view file);
Scenario readFile(const std::string &path);
/// A `file:line: warning: text` for each name that looks like a misspelt keyword, or like a comment
/// in another language's syntax.
std::vector<std::string> probableTypos(const Scenario &scenario, std::string_view file);

std::string write(const Scenario &scenario);
std::string write(const model::Step &step);
std::string write(const Choice &choice);

} // namespace tenure::scenario
