// What `tenure run` and `tenure check` come to.
#pragma once

#include "tenure/checker/output_file.h"
#include "tenure/checker/timeline.h"
#include "tenure/models/rule.h"

namespace tenure::checker {

struct Frame {
  /// `FILE+0xOFFSET`. The rest is empty or zero where the file does not say.
  std::string place;
  std::string function, file;
  std::uint32_t line = 0;
};

/// One of the calls that tell a finding's story.
struct Scene {
  /// Such as "queue#2 was destroyed".
  std::string role;
  std::string call;
  std::uint32_t thread = 0;
  /// In the trace; 0 if there is none.
  std::uint64_t line = 0;
  std::vector<Frame> stack;
};

struct Finding {
  model::Rule rule;
  std::string message;
  /// 0 if it is not known.
  std::uint64_t process = 0;
  /// How often the rule was broken from the same places.
  std::uint64_t times = 1;
  std::vector<Scene> scenes;
  /// The number of the call that was made to fail in that run, or 0.
  std::uint64_t failedCall = 0;
};

/// `RULE` or `RULE:TEXT`: the findings of that rule whose message, calls, functions or `file:line`s
/// have the text.
struct Suppression {
  /// Throws `Error` if there is no such rule.
  explicit Suppression(std::string_view written);

  bool matches(const Finding &finding) const;

  model::Rule rule{};
  std::string text;
};

/// What to do with the findings, beside returning them.
struct Outputs {
  bool suppresses(const Finding &finding) const;

  std::vector<Suppression> suppressions;
  /// The files to write, where not empty.
  std::string report, perfetto;
};

struct Verdict {
  /// Only counts one that is suppressed.
  void add(Finding finding, const Outputs &outputs);

  std::vector<Finding> findings;
  std::size_t suppressed = 0;
  std::uint64_t calls = 0;
  /// What could not be judged, and why.
  std::vector<std::string> notes;
};

std::string describe(const Frame &frame);
std::string describe(const Finding &finding);

/// Judges a trace of tenure's, or the text that `OFFLOAD_TRACE=1` prints. `-` is standard input.
/// Throws `Error` if it is neither.
Verdict checkTrace(const std::string &path, const Outputs &outputs);

} // namespace tenure::checker
