#pragma once

#include "functions.h"

#include <functional>
#include <utility>

namespace tenure::checker {

using mock::Breach;

/// Whether a call that breaks `rule` could still be given to the driver.
bool canBeWaived(model::Rule rule);

/// Judges one process's calls of liboffload, as they are made or from a trace.
class Judge {
public:
  /// Returns whether the user has suppressed it.
  using Report = std::function<bool(const Breach &)>;

  struct Ruling {
    /// The rule for which the call goes no further. It is then not passed to `end`.
    std::optional<model::Rule> refusal;
    /// It breaks a rule, but that is suppressed and all that it names is alive, so it goes on.
    bool waived = false;
  };

  struct Manner {
    /// A faulty call was stopped before the driver. Otherwise it is taken to have had its effect.
    bool refuses = true;
    /// The process's earlier calls were not seen.
    bool midway = false;
  };

  Judge(Report report, Manner manner)
      : report_(std::move(report)), manner_(manner), books_(manner.midway) {}

  Ruling begin(Deed &deed);
  /// `result` is the name of liboffload's code.
  void end(Deed &deed, std::string_view result);
  /// Reports what the process leaves at its exit, and returns that.
  std::vector<mock::Ref> exit();

  mock::Books &books() { return books_; }

private:
  Report report_;
  Manner manner_;
  mock::Books books_;
};

/// Counts as one the breaches of a rule that come from the same places.
class Tally {
public:
  struct Entry {
    Breach first;
    std::uint64_t process;
    std::uint64_t times;
    bool suppressed = false;
  };

  /// Returns the entry, which lasts until the next call, and whether it is new.
  std::pair<Entry &, bool> add(const Breach &breach, std::uint64_t process,
                               std::uint64_t times = 1);
  std::vector<Entry> &entries() { return entries_; }

private:
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> indexes_;
};

} // namespace tenure::checker
