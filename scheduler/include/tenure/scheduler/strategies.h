#pragma once

#include "tenure/scheduler/choice_log.h"
#include "tenure/scheduler/rng.h"

namespace tenure::scheduler {

/// How many questions of some kinds a run with the usual answers asks.
struct QuestionCounts {
  /// Switches: all of them, those at neither an allocation, a free nor a plain access, and those at
  /// calls.
  unsigned switches = 0, switchesAtSync = 0, switchesAtCalls = 0;
  unsigned timeouts = 0, faults = 0;
  /// Whether any came from instrumented code.
  bool instrumented = false;

  void count(const Question &question);
  /// The highest number of a thread that asked.
  ThreadId lastThread = 0;
};

struct RandomOptions {
  std::uint64_t seed = 0;
  bool faults = false;
  /// How many kinds of call there are, and the one whose failure is of most interest.
  std::uint8_t callKinds = 1, keyCall = 0;
  /// If given, the rates are fitted to it. Otherwise they suit runs of a few hundred points.
  std::optional<QuestionCounts> length;
};

/// The answers of a search. Each seed draws its own rates, so that some cases have none of a kind
/// of event and others have much of it.
std::unique_ptr<Strategy> randomStrategy(const RandomOptions &options);

struct NearbyOptions {
  std::size_t mostSwitches = 0, mostFaults = 0;
  /// If given, the rate of switches is fitted to it.
  std::optional<QuestionCounts> length;
};

/// The answers of a run like the one that made the `known` choices: the same kinds of choice at the
/// same kinds of point, though not at the same ones, and switches anywhere.
std::unique_ptr<Strategy> nearbyStrategy(std::vector<Choice> known, Rng rng,
                                         const NearbyOptions &options);

} // namespace tenure::scheduler
