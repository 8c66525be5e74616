#include "searcher.h"

#include <algorithm>
#include <map>

namespace tenure::properties {
namespace {

class Searcher {
public:
  Searcher(const Search &search, const Cases &cases)
      : search_(search), cases_(cases), sandboxes_(search.jobs), batches_(search.jobs) {
    outcome_.done = search.from;
    untried_[search.from] = UINT64_MAX;
  }

  Outcome run() {
    while (fill()) {
      Sandbox::poll(sandboxes_);
      for (std::size_t job = 0; job < sandboxes_.size(); ++job)
        collect(job);
      while (ended_.contains(outcome_.done) && outcome_.done < end_)
        takeFirst();
      outcome_.elapsed = elapsed();
      if (search_.progress && outcome_.done < end_)
        search_.progress(outcome_);
    }
    // When the time runs out, batches that stopped short leave gaps.
    while (!ended_.empty() && ended_.begin()->first < end_)
      takeFirst();
    outcome_.elapsed = elapsed();
    return std::move(outcome_);
  }

private:
  struct Ended {
    std::uint64_t end;
    executor::Totals totals;
    /// Set if its last case has failed.
    std::function<void()> report;
  };

  Seconds elapsed() const { return Sandbox::Clock::now() - began_; }

  /// Gives each idle job a batch. Returns whether any job is at work.
  bool fill() {
    for (std::size_t job = 0; job < sandboxes_.size(); ++job) {
      const auto [first, end] = *untried_.begin();
      const Batch batch{&search_,     cases_.together,
                        first,        std::min(first + cases_.batchSize, end),
                        search_.time, began_};
      if (batches_[job] || first >= end_ || batch.numberAt(first) >= search_.cases ||
          elapsed() >= search_.time)
        continue;
      untried_.erase(first);
      if (batch.end != end)
        untried_[batch.end] = end;
      batches_[job] = batch;
      cases_.start(sandboxes_[job], batch);
    }
    return std::ranges::any_of(batches_, [](const auto &batch) { return batch.has_value(); });
  }

  void collect(std::size_t job) {
    Sandbox &sandbox = sandboxes_[job];
    if (!batches_[job] || (sandbox.running() && batches_[job]->first < end_))
      return;
    const Batch batch = *std::exchange(batches_[job], std::nullopt);
    if (batch.first >= end_) // An earlier case has failed.
      return sandbox.cancel();
    const executor::RunLog &log = sandbox.log();
    Ended ended{log.caseNumber, log.totals, {}};
    if (log.hasFinding()) {
      ++ended.end;
      ended.report = cases_.take(sandbox, {&search_, batch.together, log.caseNumber, ended.end});
      ended.totals.suppressed += ended.report ? 0U : 1U;
      if (ended.report && !search_.found)
        end_ = ended.end;
      else if (ended.end != batch.end)
        untried_[ended.end] = batch.end;
    }
    if (ended.end > batch.first)
      ended_.emplace(batch.first, std::move(ended));
  }

  void takeFirst() {
    const Ended ended = std::move(ended_.extract(ended_.begin()).mapped());
    outcome_.totals += ended.totals;
    outcome_.done = ended.end;
    if (ended.report)
      ended.report();
  }

  const Search &search_;
  const Cases &cases_;
  const Sandbox::Clock::time_point began_ = Sandbox::Clock::now();
  std::vector<Sandbox> sandboxes_;
  std::vector<std::optional<Batch>> batches_;
  /// By their first positions: the ends of the stretches that no job has, and the batches that are
  /// over but follow one that is not.
  std::map<std::uint64_t, std::uint64_t> untried_;
  std::map<std::uint64_t, Ended> ended_;
  /// Where a search that stops at its first finding ends.
  std::uint64_t end_ = UINT64_MAX;
  Outcome outcome_;
};

} // namespace

std::uint64_t Batch::numberAt(std::uint64_t position) const {
  const auto [index, count] = search->shard;
  return (((position / together * count) + index - 1) * together) + (position % together);
}

void Batch::forEach(executor::RunLog &log, const std::function<bool(std::uint64_t)> &run) const {
  std::uint64_t &position = log.caseNumber = first;
  while (position < end && numberAt(position) < search->cases &&
         Sandbox::Clock::now() - began < time && run(numberAt(position)))
    ++position;
}

Outcome runCases(const Search &search, const Cases &cases) { return Searcher(search, cases).run(); }

} // namespace tenure::properties
