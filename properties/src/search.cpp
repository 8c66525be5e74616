#include "confirm.h"
#include "tenure/scenarios/sandbox.h"

#include <algorithm>

namespace tenure::properties {
namespace {

using scenario::Sandbox;
using Clock = Sandbox::Clock;

class Campaign {
public:
  Campaign(const Search &search, const scenario::Setup &setup)
      : search_(search), setup_(setup), sandboxes_(search.jobs), batches_(search.jobs) {}

  Outcome run() {
    while (fill()) {
      Sandbox::poll(sandboxes_);
      scenario::Totals now = outcome_.totals;
      for (std::size_t job = 0; job < sandboxes_.size(); ++job) {
        if (batches_[job])
          now += sandboxes_[job].trail().totals;
        collect(job);
      }
      if (search_.progress)
        search_.progress(now, elapsed());
    }
    outcome_.elapsed = elapsed();
    if (finding_)
      outcome_.report = smallestLike(confirm(std::move(*finding_), setup_));
    return std::move(outcome_);
  }

private:
  Seconds elapsed() const { return Clock::now() - began_; }

  Case generate(std::uint64_t number) const {
    constexpr std::uint64_t casesSharingLibraries = 100;
    Scope scope = search_.scope;
    if (setup_.realLibraries)
      scope.librarySeed = (search_.seed * 1'000'003) + (number / casesSharingLibraries);
    return caseAt(scope, search_.seed, number);
  }

  void runCase(std::uint64_t number, scenario::Executor &executor, scenario::Trail &trail) const {
    trail.caseNumber = number;
    const Case next = generate(number);
    executor.run(next.scenario, *next.strategy());
  }

  /// Shrinking only cuts, so it can stop at a detour that another case does without. While the
  /// report is long, this shrinks the next few cases that break its rule as well.
  Report smallestLike(Report best) {
    const auto sizeOf = [](const Report &report) {
      const Scenario &steps = report.finding.scenario;
      return steps.lines.size() + (2 * steps.count(mock::Topic::Switch));
    };
    constexpr std::size_t shortEnough = 8;
    const std::uint64_t last = std::min<std::uint64_t>(end_ + 5000, search_.cases);
    if (!best.repeats || setup_.realLibraries || setup_.gpu ||
        best.finding.rule == model::Rule::Hang)
      return best;
    Sandbox &sandbox = sandboxes_.front();
    for (std::uint64_t from = end_ + 1, met = 0, shrunk = 0;
         met < 50 && shrunk < 4 && sizeOf(best) > shortEnough; ++met) {
      sandbox.run(setup_, [&](scenario::Executor &executor, scenario::Trail &trail) {
        for (std::uint64_t number = from; number < last; ++number)
          runCase(number, executor, trail);
      });
      if (!sandbox.trail().hasFinding())
        break;
      from = sandbox.trail().caseNumber + 1;
      scenario::Finding other = sandbox.finding(generate(from - 1).scenario);
      if (other.rule != best.finding.rule)
        continue;
      ++shrunk;
      if (Report report = confirm(std::move(other), setup_);
          report.repeats && sizeOf(report) < sizeOf(best))
        best = std::move(report);
    }
    return best;
  }

  /// Gives each idle job a batch. Returns whether any job is at work.
  bool fill() {
    const std::uint64_t batchSize = setup_.realLibraries ? 100 : setup_.gpu ? 2000 : 500;
    for (std::size_t job = 0; job < sandboxes_.size(); ++job) {
      if (batches_[job] || next_ >= end_ || elapsed() >= search_.time)
        continue;
      const std::uint64_t first = next_;
      next_ += std::min(batchSize, end_ - next_);
      batches_[job] = first;
      sandboxes_[job].start(setup_, [&](scenario::Executor &executor, scenario::Trail &trail) {
        for (std::uint64_t number = first; number < next_ && elapsed() < search_.time; ++number)
          runCase(number, executor, trail);
      });
    }
    return std::ranges::any_of(batches_, [](const auto &batch) { return batch.has_value(); });
  }

  void collect(std::size_t job) {
    Sandbox &sandbox = sandboxes_[job];
    if (batches_[job].value_or(0) >= end_)
      sandbox.cancel(); // An earlier case has failed.
    if (!batches_[job] || sandbox.running())
      return;
    batches_[job].reset();
    const scenario::Trail &trail = sandbox.trail();
    outcome_.totals += trail.totals;
    if (trail.hasFinding() && trail.caseNumber < end_) {
      end_ = trail.caseNumber;
      finding_ = sandbox.finding(generate(end_).scenario);
    }
  }

  const Search &search_;
  const scenario::Setup &setup_;
  const Clock::time_point began_ = Clock::now();
  std::vector<Sandbox> sandboxes_;
  /// The first case of each job's batch.
  std::vector<std::optional<std::uint64_t>> batches_;
  std::uint64_t next_ = 0, end_ = search_.cases;
  std::optional<scenario::Finding> finding_;
  Outcome outcome_;
};

} // namespace

Outcome search(const Search &search, const scenario::Setup &setup) {
  return Campaign(search, setup).run();
}

} // namespace tenure::properties
