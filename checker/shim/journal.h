#pragma once

#include "judge.h"
#include "records.h"

namespace tenure::checker {

/// What a checked process writes: its trace, if one is wanted, and its notes for `tenure run`. Each
/// line is one write to a file in append mode, so processes can share it and a crash loses nothing.
class Journal {
public:
  Journal(std::string folder, std::string trace, bool asks);

  /// Starts the lines of this process.
  void open(bool onTrunk);
  /// The number of the stack with these return addresses, after so many libraries were unloaded.
  std::uint32_t stack(std::span<const Address> frames, std::uint64_t unloads);
  void call(const Deed &deed, bool waived);
  void returned(const Deed &deed, std::string_view result);
  /// Returns whether it is known to be suppressed.
  bool found(const Breach &breach);
  /// The call is the one that was made to fail.
  void injected(const Deed &deed);
  void problem(std::string_view text);
  /// Nothing more is traced.
  void exit(std::uint64_t calls);

private:
  Line &begin(std::string_view type, auto value);
  bool note(std::string_view line) const;
  void trace(std::string_view line);
  void noteFinding(const Breach &breach, std::uint64_t times, std::uint64_t question = 0);
  bool awaitAnswer(std::uint64_t question) const;

  std::string folder_, tracePath_;
  bool asks_;
  int traceFile_ = -1;
  std::uint64_t process_ = 0;
  Line line_;
  Tally tally_;
  std::map<std::vector<std::string>, std::uint32_t> stacks_;
  std::map<std::vector<Address>, std::uint32_t> byAddress_;
  std::uint64_t unloads_ = 0;
};

} // namespace tenure::checker
