#pragma once

#include "tenure/scheduler/strategy.h"

#include <unordered_map>
#include <vector>

namespace tenure::properties {

/// Gives every sequence of answers that has at most `bound` unusual ones, depth first.
///
/// Musuvathi and Qadeer, "Iterative context bounding" (PLDI 2007): a switch away from a thread that
/// could go on is unusual; one from a thread that has blocked or ended is free. So are a fault, a
/// reuse, an early completion and the driver's taking the loader's lock.
///
/// The reduction is from their "Partial-order reduction for context-bounded state exploration": two
/// runs that did the same things to each object in the same order are in the same state, so a run
/// branches no further once it meets a state that was left with at least as much of the bound.
class Explorer final : public scheduler::Strategy {
public:
  struct Options {
    unsigned bound = 2;
    unsigned mostFaults = 1;
    /// Makes reuse the usual answer, as in a driver.
    bool reuseEverything = false;
    bool reduce = true;
  };

  explicit Explorer(Options options) : options_(options) { begin(); }

  /// Moves on to the next sequence, after a run. Returns false if there is none. Throws
  /// `scheduler::Diverged` if the run asked other questions than the one whose answers it followed.
  bool next();

  /// For a run in another process: the answers with which the next one begins. The rest are usual.
  std::vector<unsigned> plan() const;
  bool reusesEverything() const { return options_.reuseEverything; }

  unsigned choose(const scheduler::Question &question) override;
  void touches(unsigned thread, const void *object) override;
  bool mayReuse() const override { return true; }

private:
  struct Branch {
    /// A hash of the question.
    std::uint64_t asked;
    unsigned answer;
    std::vector<unsigned> untried;
  };

  void begin();
  std::uint64_t &historyOf(scheduler::ThreadId thread);
  bool seenBefore(std::uint64_t asked);

  Options options_;
  std::vector<Branch> path_;
  /// For each state met, the most of the bound that was left.
  std::unordered_map<std::uint64_t, unsigned> states_;

  // The run so far.
  std::size_t depth_ = 0;
  unsigned left_ = 0, faultsLeft_ = 0;
  bool reducing_ = false, pruned_ = false, diverged_ = false;
  std::vector<std::uint64_t> histories_;
  std::unordered_map<const void *, std::uint64_t> lastTouches_;
};

} // namespace tenure::properties
