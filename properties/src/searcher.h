// The part of a search that does not depend on what its cases are.
#pragma once

#include "tenure/executor/sandbox.h"
#include "tenure/properties/jobs.h"

namespace tenure::properties {

using executor::Sandbox;

/// Some of a shard's cases, by their positions in it: from `first`, up to but without `end`.
struct Batch {
  const Search *search;
  /// The shards take turns, each with so many cases in a row.
  std::uint64_t together;
  std::uint64_t first, end;
  /// It stops once `time` has passed since `began`.
  Seconds time = Seconds::max();
  Sandbox::Clock::time_point began = {};

  std::uint64_t numberAt(std::uint64_t position) const;
  /// Calls `run` with each case's number until it returns false, and leaves in `log` the position
  /// that it has come to.
  void forEach(executor::RunLog &log, const std::function<bool(std::uint64_t)> &run) const;
};

struct Cases {
  std::uint64_t batchSize, together;
  /// Starts a child that runs the batch, and ends at its first finding.
  std::function<void(Sandbox &, const Batch &)> start;
  /// Takes the finding of such a child, which the case at `failed.first` has made. Returns what to
  /// do when all earlier cases are over, or nothing if the finding is suppressed.
  std::function<std::function<void()>(const Sandbox &, const Batch &failed)> take;
};

/// Runs a shard's cases in batches, many at once, and takes their results in the order of the
/// cases. So what it reports does not depend on the jobs, and one number says how far it has got.
Outcome runCases(const Search &search, const Cases &cases);

} // namespace tenure::properties
