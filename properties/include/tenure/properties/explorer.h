#pragma once

#include "tenure/properties/conflicts.h"

namespace tenure::properties {

/// Gives every sequence of answers that has at most `bound` unusual ones, depth first.
///
/// Musuvathi and Qadeer, "Iterative context bounding" (PLDI 2007): a switch away from a thread that
/// could go on is unusual; one from a thread that has blocked or ended is free. So are a fault, a
/// reuse, an early completion and the driver's taking the loader's lock.
///
/// With `reduce`, it makes only the preemptions that `Conflicts` asks for.
class Explorer final : public scheduler::Strategy {
public:
  struct Options {
    unsigned bound = 2;
    unsigned mostFaults = 1;
    /// Makes reuse the usual answer, as in a driver.
    bool reuseEverything = false;
    bool reduce = true;
    /// Set if several explorers share the work. It is asked whether this one is to take the
    /// sequences that begin as the key says, up to their first unusual answer.
    std::function<bool(std::uint64_t key)> claim{};
  };

  explicit Explorer(Options options) : options_(std::move(options)) { begin(); }
  Explorer(const Explorer &) = delete;
  Explorer &operator=(const Explorer &) = delete;

  /// Moves on to the next sequence, after a run. Returns false if there is none. Throws
  /// `scheduler::Diverged` if the run asked other questions than the one whose answers it followed.
  bool next();

  /// For a run in another process: the answers with which the next one begins. The rest are usual.
  std::vector<unsigned> plan() const;
  bool reusesEverything() const { return options_.reuseEverything; }

  unsigned choose(const scheduler::Question &question) override;
  void touches(unsigned thread, const void *object) override;
  void yields(unsigned thread) override;
  bool mayReuse() const override { return true; }

private:
  struct Branch {
    /// A hash of the question.
    std::uint64_t asked;
    unsigned answer;
    /// The other answers: those to give, and those that no run has shown a need for.
    std::vector<unsigned> untried{}, unneeded{};
    /// If another answer would be the first unusual one, a hash of the run up to here.
    std::optional<std::uint64_t> key{};
  };

  void begin();
  void addBranch(const scheduler::Question &question, unsigned usual, bool free);
  void want(std::size_t depth, scheduler::ThreadId thread);

  Options options_;
  std::vector<Branch> path_;

  // The run so far.
  std::size_t depth_ = 0;
  std::uint64_t history_ = 0;
  unsigned left_ = 0, faultsLeft_ = 0;
  bool diverged_ = false;
  Conflicts conflicts_{std::bind_front(&Explorer::want, this)};
};

} // namespace tenure::properties
