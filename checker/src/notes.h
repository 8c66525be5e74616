#pragma once

#include "sources.h"

#include <set>

namespace tenure::checker {

/// What the checked processes have said, over all the runs of a program.
class Notes {
public:
  Notes(std::string folder, const Outputs &outputs)
      : folder_(std::move(folder)), outputs_(outputs) {}

  void beginRun();
  /// Reads what is new, and answers the processes that ask whether a finding is suppressed.
  void catchUp();
  /// Returns whether the run came to the call `failing`. `signal` is what ended it, or 0.
  bool endRun(std::uint64_t failing, int signal);

  Verdict verdict();
  /// The checker could not do all that was asked.
  bool troubled() const { return !problems_.empty(); }
  bool allExited() const { return exited_ == started_; }

  Sources sources;

private:
  void take(const Record &record);
  void takeFinding(const Record &record);
  mock::Site site(std::uint64_t process, std::string_view call, std::uint64_t thread,
                  std::uint64_t stack);

  std::string folder_;
  const Outputs &outputs_;
  Tally tally_;
  /// For each of the tally's entries.
  std::vector<std::uint64_t> failedCalls_;
  std::set<std::string> problems_;
  std::uint64_t calls_ = 0, started_ = 0, exited_ = 0;

  /// Of the present run.
  std::size_t read_ = 0;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint32_t> stacks_;
  std::vector<Tally::Entry> found_;
  std::optional<Breach::Scene> injected_;
};

} // namespace tenure::checker
