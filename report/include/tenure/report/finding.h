// A broken rule as every command reports it, however it was found.
#pragma once

#include "tenure/models/rule.h"

#include <filesystem>
#include <vector>

namespace tenure::report {

/// Orders the rows of a `Timeline`.
using Position = std::uint64_t;

struct Frame {
  /// `FILE+0xOFFSET`. The other fields are empty or zero if the file has no debug information.
  std::string place;
  std::string function, file;
  std::uint32_t line = 0;
};

/// Something that happened on the way to a finding, and where in the source it happened.
struct Event {
  /// Such as "queue#2 was destroyed".
  std::string title;
  /// The offload function that did it, if any.
  std::string call;
  /// The thread, and the line in the trace; 0 if unknown.
  std::uint32_t thread = 0;
  std::uint64_t line = 0;
  /// Innermost first.
  std::vector<Frame> stack;
  std::optional<Position> row;
};

/// A line of a reproducer that helps to explain its finding.
struct Excerpt {
  std::string number, text;
  /// The choices that were made there, and what the line did.
  std::vector<std::string> notes;
  std::optional<Position> row;
};

/// A file with which `tenure replay` repeats a finding. Its format must allow `#` comments.
struct Reproducer {
  std::string text;
  std::string extension = ".scenario";
  /// Where it is saved; empty until then.
  std::string file;
  /// The line to blame, or 0.
  std::uint32_t line = 0;
  std::size_t steps = 0, switches = 0;
  /// How many steps it had before shrinking; 0 if it was not shrunk.
  std::size_t shrunkFrom = 0;
  /// False if replaying it did not break the same rule.
  bool repeats = true;
  /// The options of the replay command, as shell words with a space after each.
  std::string options;
  /// The program and its arguments, which follow the file and `--` in the replay command.
  std::vector<std::string> program;
  /// For a finding on a GPU: the whole case as it ran there, and whether the mock misses it.
  std::string seenOnGpu;
  bool needsGpu = false;
};

struct Finding {
  model::Rule rule{};
  std::string message;
  std::vector<Event> events;
  std::vector<Excerpt> excerpts;
  std::optional<Reproducer> reproducer;
  /// What may keep it from repeating.
  std::vector<std::string> notes;
  /// What the failing run printed, such as a sanitizer's report.
  std::string output;
  /// Equal for two findings of one bug; empty if it was not worked out.
  std::string kind;
  /// 0 if it is not known.
  std::uint64_t process = 0;
  /// How often the rule was broken from the same places.
  std::uint64_t times = 1;
  /// The `--fail` number that provokes it, or 0.
  std::uint64_t failedCall = 0;
  /// The offending row of its timeline.
  std::optional<Position> row;
  /// If it was read from JSON: its description, which is kept whole because excerpts are not.
  std::string storedText;

  /// A finding that did not repeat makes a command inconclusive, instead of failing it.
  bool repeats() const { return !reproducer || reproducer->repeats; }
};

/// Throws `Error`, with a message that starts with `attempt`, if no rule has this id.
model::Rule ruleNamed(std::string_view id, std::string_view attempt);

std::string describe(const Frame &frame);
/// Such as "queue#2 was destroyed by olDestroyQueue".
std::string heading(const Event &event);
/// The rule and the message, then the excerpts and the events.
std::string describe(const Finding &finding);
/// `describe`, and then the replay command if there is a reproducer.
std::string describeWithReplay(const Finding &finding);

std::string shellWord(const std::string &text);
/// A path as one word of a shell command, in a form that cannot be taken for an option.
std::string shellPath(const std::string &path);
std::string replayCommand(const Reproducer &reproducer);
/// Writes the finding's reproducer into `folder` as `RULE-HASH.EXTENSION`, and sets its `file`.
void save(Finding &finding, const std::filesystem::path &folder);

/// `RULE` or `RULE:TEXT`. It matches the findings of that rule that have the text in their message,
/// in a call's name, or in a frame's function or `file:line`.
struct Suppression {
  /// Throws `Error` if there is no such rule.
  explicit Suppression(std::string_view written);

  bool matches(const Finding &finding) const;

  model::Rule rule{};
  std::string text;
};

bool isSuppressed(const Finding &finding, std::span<const Suppression> suppressions);

} // namespace tenure::report
