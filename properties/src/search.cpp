#include "confirm.h"
#include "tenure/executor/sandbox.h"
#include "tenure/properties/report.h"

#include <algorithm>
#include <map>

namespace tenure::properties {
namespace {

using executor::Sandbox;
using Clock = Sandbox::Clock;

std::size_t sizeOf(const executor::Failure &finding) {
  return finding.scenario.lines.size() + (2 * finding.scenario.count(mock::Topic::Switch));
}

/// Runs a shard's cases in batches, many at once, and takes their results in the order of the
/// cases. So what it reports does not depend on the jobs, and one number says how far it has got.
class Searcher {
public:
  Searcher(const Search &search, const executor::Setup &setup)
      : search_(search), setup_(setup), sandboxes_(search.jobs), batches_(search.jobs) {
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
      if (search_.progress && !finding_)
        search_.progress(outcome_);
    }
    // When the time runs out, batches that stopped short leave gaps.
    while (!ended_.empty() && ended_.begin()->first < end_)
      takeFirst();
    outcome_.elapsed = elapsed();
    if (finding_)
      outcome_.report = reportOn(std::move(*finding_));
    return std::move(outcome_);
  }

private:
  /// Positions among the shard's cases: from `first`, up to but without `end`.
  struct Batch {
    std::uint64_t first, end;
  };
  struct Ended {
    std::uint64_t end;
    executor::Totals totals;
    /// Of its last case.
    std::optional<executor::Failure> finding;
  };

  static constexpr std::uint64_t casesSharingLibraries = 100;

  Seconds elapsed() const { return Clock::now() - began_; }

  /// The shards take the cases in turn. Those that share a compilation stay together.
  std::uint64_t numberAt(std::uint64_t position) const {
    const std::uint64_t turn = setup_.realLibraries ? casesSharingLibraries : 1;
    const auto [index, count] = search_.shard;
    return (((position / turn * count) + index - 1) * turn) + (position % turn);
  }

  Case generate(std::uint64_t position) const {
    const std::uint64_t number = numberAt(position);
    Scope scope = search_.scope;
    if (setup_.realLibraries)
      scope.librarySeed = (search_.seed * 1'000'003) + (number / casesSharingLibraries);
    return caseAt(scope, search_.seed, number);
  }

  /// The work of a child. It leaves in the run log the position that it has come to.
  Sandbox::Work workOf(Batch batch, Seconds until) const {
    return [=, this](executor::Executor &executor, executor::RunLog &log) {
      std::uint64_t &position = log.caseNumber = batch.first;
      for (; position < batch.end && numberAt(position) < search_.cases && elapsed() < until;
           ++position) {
        const Case next = generate(position);
        executor.run(next.scenario, *next.strategy());
      }
    };
  }

  /// Shrinking only cuts, so it can stop at a detour that another case does without. While the
  /// report is long, this shrinks the next few cases that show the same bug as well.
  Report reportOn(executor::Failure finding) const {
    constexpr std::size_t mostSteps = 10;
    Report best = confirm(std::move(finding), setup_);
    if (!best.repeats || setup_.realLibraries || setup_.gpu ||
        best.finding.rule == model::Rule::Hang)
      return best;
    // Each symptom gets a report of its own if the search goes on, so only this one will do then.
    const auto alike = [&](const executor::Failure &other) {
      return other.rule == best.finding.rule &&
             (!search_.found || symptomOf(other) == symptomOf(best.finding));
    };
    shorten(best, alike, [&](const Report &other) { return alike(other.finding); });
    if (search_.found || best.finding.scenario.lines.size() <= mostSteps)
      return best;
    // One bug may break several rules, and some take more steps to break than others.
    const std::string kind = kindOf(best, setup_);
    shorten(
        best,
        [&](const executor::Failure &other) {
          return other.rule != best.finding.rule && other.rule != model::Rule::Hang;
        },
        [&](const Report &other) { return kindOf(other, setup_) == kind; });
    return best;
  }

  /// Shrinks later findings that are `worthShrinking`, and takes a shorter one that is the `same`.
  void shorten(Report &best, const auto &worthShrinking, const auto &same) const {
    constexpr std::size_t shortEnough = 8;
    Sandbox sandbox;
    Batch rest{outcome_.done, outcome_.done + 5000};
    for (int met = 0, shrunk = 0; met < 50 && shrunk < 4 && sizeOf(best.finding) > shortEnough;
         ++met) {
      sandbox.run(setup_, workOf(rest, Seconds::max()));
      if (!sandbox.log().hasFinding())
        break;
      rest.first = sandbox.log().caseNumber + 1;
      executor::Failure other = sandbox.finding(generate(rest.first - 1).scenario);
      if (!worthShrinking(other))
        continue;
      ++shrunk;
      if (Report report = confirm(std::move(other), setup_);
          report.repeats && sizeOf(report.finding) < sizeOf(best.finding) && same(report))
        best = std::move(report);
    }
  }

  /// Gives each idle job a batch. Returns whether any job is at work.
  bool fill() {
    const std::uint64_t lightBatch = setup_.gpu ? 2000 : 500; // A driver is slow to start.
    const std::uint64_t batchSize = setup_.realLibraries ? casesSharingLibraries : lightBatch;
    for (std::size_t job = 0; job < sandboxes_.size(); ++job) {
      const auto [first, end] = *untried_.begin();
      if (batches_[job] || first >= end_ || numberAt(first) >= search_.cases ||
          elapsed() >= search_.time)
        continue;
      const Batch batch{first, std::min(first + batchSize, end)};
      untried_.erase(first);
      if (batch.end != end)
        untried_[batch.end] = end;
      batches_[job] = batch;
      sandboxes_[job].start(setup_, workOf(batch, search_.time));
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
      ended.finding = sandbox.finding(generate(ended.end++).scenario);
      if (!search_.found)
        end_ = ended.end;
      else if (ended.end != batch.end)
        untried_[ended.end] = batch.end;
    }
    if (ended.end > batch.first)
      ended_.emplace(batch.first, std::move(ended));
  }

  void takeFirst() {
    Ended ended = std::move(ended_.extract(ended_.begin()).mapped());
    outcome_.totals += ended.totals;
    outcome_.done = ended.end;
    if (!ended.finding)
      return;
    if (!search_.found)
      finding_ = std::move(ended.finding);
    else
      search_.found(*ended.finding, [&] { return reportOn(*ended.finding); });
  }

  const Search &search_;
  const executor::Setup &setup_;
  const Clock::time_point began_ = Clock::now();
  std::vector<Sandbox> sandboxes_;
  std::vector<std::optional<Batch>> batches_;
  /// By their first positions: the ends of the stretches that no job has, and the batches that are
  /// over but follow one that is not.
  std::map<std::uint64_t, std::uint64_t> untried_;
  std::map<std::uint64_t, Ended> ended_;
  /// Where a search that stops at its first finding ends.
  std::uint64_t end_ = UINT64_MAX;
  std::optional<executor::Failure> finding_;
  Outcome outcome_;
};

} // namespace

Outcome search(const Search &search, const executor::Setup &setup) {
  return Searcher(search, setup).run();
}

} // namespace tenure::properties
