#pragma once

#include "host_plugin.h"
#include "tenure/target.h"

#include <initializer_list>
#include <optional>
#include <span>
#include <vector>

namespace tenure::compiler {

using Words = std::vector<std::string>;

inline Words &operator+=(Words &words, const Words &more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

/// The arguments of `c++`, less those that are tenure's own.
struct CommandLine {
  /// An option with its value, or an input.
  struct Item {
    enum class Kind : std::uint8_t { Option, Source, Input };
    Kind kind;
    Words words;
    /// Of an input: what `-x` was in force.
    std::string language = "none";
  };

  /// Throws if a response file or a target is wrong.
  explicit CommandLine(std::span<const char *const> arguments);

  bool has(std::initializer_list<std::string_view> options) const;
  /// Whether some option begins with `prefix`.
  bool hasPrefix(std::string_view prefix) const;
  std::optional<std::string> valueOf(std::string_view option) const;
  Words options() const;
  /// Those that can change what a source means.
  Words deviceOptions() const;
  /// Those that begin with one of `prefixes`.
  Words optionsWith(std::initializer_list<std::string_view> prefixes) const;
  DebugLevel debugLevel() const;

  std::vector<Item> items;
  std::optional<std::string> output;
  /// `--instrument`: the accesses of the host, and of kernels on the mock, are to be checked.
  bool instruments = false;
  /// Empty if none was named.
  std::vector<Target> targets;
  /// `-fsycl-keep-targets`: of the objects' targets, a link takes only these, unless there are
  /// none.
  std::vector<Target> keptTargets;
};

/// The target of code for the mock.
Target mockTarget();
/// As `-fsycl-targets` spells it.
inline std::string nameOf(const Target &target) {
  return target == mockTarget() ? "mock" : target.name();
}

} // namespace tenure::compiler
