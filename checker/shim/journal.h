#pragma once

#include "judge.h"
#include "records.h"

namespace tenure::checker {

/// What a checked process writes: its trace, if one is wanted, and its notes for `tenure run`. Each
/// line is one write to a file in append mode, so processes can share it and a crash loses nothing.
class Journal {
public:
  Journal(std::string notes, std::string trace);

  /// Starts the lines of this process.
  void open(bool onTrunk);
  std::uint32_t stack(const std::vector<std::string> &frames);
  void call(const Deed &deed);
  void returned(const Deed &deed, std::string_view result);
  void found(const Breach &breach);
  /// The call is the one that was made to fail.
  void injected(const Deed &deed);
  void problem(std::string_view text);
  /// Nothing more is traced.
  void exit(std::uint64_t calls);

private:
  Line &begin(std::string_view type, auto value);
  bool note(std::string_view line) const;
  void trace(std::string_view line);
  void noteFinding(const Breach &breach, std::uint64_t times);

  std::string notesPath_, tracePath_;
  int traceFile_ = -1;
  std::uint64_t process_ = 0;
  Line line_;
  Tally tally_;
  std::map<std::vector<std::string>, std::uint32_t> stacks_;
};

} // namespace tenure::checker
