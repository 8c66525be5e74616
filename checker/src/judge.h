#pragma once

#include "functions.h"

#include <functional>
#include <utility>

namespace tenure::checker {

using mock::Breach;

/// Judges one process's calls of liboffload, as they are made or from a trace.
class Judge {
public:
  using Report = std::function<void(const Breach &)>;

  struct Manner {
    /// A faulty call was stopped before the driver. Otherwise it is taken to have had its effect.
    bool refuses = true;
    /// The process's earlier calls were not seen.
    bool midway = false;
  };

  Judge(Report report, Manner manner)
      : report_(std::move(report)), manner_(manner), books_(manner.midway) {}

  /// The rule that the call breaks, if any. Only a sound call is passed to `end`.
  std::optional<model::Rule> begin(Deed &deed);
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
  };

  /// Returns whether it is the first of its kind.
  bool add(const Breach &breach, std::uint64_t process, std::uint64_t times = 1);
  std::vector<Entry> &entries() { return entries_; }

private:
  std::vector<Entry> entries_;
  std::unordered_map<std::string, std::size_t> indexes_;
};

} // namespace tenure::checker
