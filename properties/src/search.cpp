// The search over generated scenarios.
#include "confirm.h"
#include "searcher.h"
#include "tenure/properties/report.h"
#include "tenure/report/output_file.h"

#include <fmt/core.h>

namespace tenure::properties {
namespace {

constexpr std::uint64_t casesSharingLibraries = 100;

std::size_t sizeOf(const executor::Failure &finding) {
  return finding.scenario.lines.size() + (2 * finding.scenario.count(mock::Topic::Switch));
}

class ScenarioSearch {
public:
  ScenarioSearch(const Search &search, const executor::Setup &setup)
      : search_(search), setup_(setup) {}

  Outcome run() {
    const std::uint64_t lightBatch = setup_.gpu ? 2000 : 500; // A driver is slow to start.
    Outcome outcome = runCases(search_, {setup_.realLibraries ? casesSharingLibraries : lightBatch,
                                         setup_.realLibraries ? casesSharingLibraries : 1,
                                         [this](Sandbox &sandbox, const Batch &batch) {
                                           sandbox.start(setup_, workOf(batch));
                                         },
                                         std::bind_front(&ScenarioSearch::take, this)});
    if (shrinkFirst_)
      outcome.report = shrinkFirst_();
    return outcome;
  }

private:
  Case generate(std::uint64_t number) const {
    Scope scope = search_.scope;
    if (setup_.realLibraries)
      scope.librarySeed = (search_.seed * 1'000'003) + (number / casesSharingLibraries);
    return caseAt(scope, search_.seed, number);
  }

  Sandbox::Work workOf(Batch batch) const {
    return [=, this](executor::Executor &executor, executor::RunLog &log) {
      batch.forEach(log, [&](std::uint64_t number) {
        const Case next = generate(number);
        const std::uint64_t undecided = log.totals.undecided;
        const bool clean = executor.run(next.scenario, *next.strategy());
        if (log.totals.undecided != undecided && !search_.undecided.empty())
          report::writeWhole(search_.undecided /
                                 fmt::format("{}-{}.scenario", search_.seed, number),
                             write(log.finding(next.scenario).scenario));
        return clean;
      });
    };
  }

  std::function<void()> take(const Sandbox &sandbox, const Batch &failed) {
    const executor::Failure finding =
        sandbox.finding(generate(failed.numberAt(failed.first)).scenario);
    if (isSuppressed(finding, setup_))
      return nullptr;
    return [=, this] {
      const auto shrink = [=, this] { return reportOn(finding, failed); };
      if (search_.found && needsProcessPerCase(setup_))
        search_.found(symptomOf(finding), [&] { return foundInTime(finding); });
      else if (search_.found)
        search_.found(symptomOf(finding), [&] { return foundOf(shrink(), setup_, true); });
      else
        shrinkFirst_ = shrink;
    };
  }

  /// With a process for each case, a full shrink could take minutes from a search that is to go on.
  Found foundInTime(const executor::Failure &finding) const {
    constexpr Seconds each{2};
    const auto limited = [&] {
      const auto now = Sandbox::Clock::now();
      executor::Setup setup = setup_;
      setup.shrinkUntil = now + std::chrono::duration_cast<Sandbox::Clock::duration>(
                                    std::min<Seconds>(each, search_.time - (now - began_)));
      return setup;
    };
    const Report report = confirm(finding, limited());
    return foundOf(report, limited(), true);
  }

  /// Shrinking only cuts, so it can stop at a detour that another case does without. While the
  /// report is long, this shrinks the next few cases that show the same bug as well.
  Report reportOn(executor::Failure finding, const Batch &failed) const {
    constexpr std::size_t mostSteps = 10;
    Report best = confirm(std::move(finding), setup_);
    if (!best.repeats || setup_.realLibraries || setup_.gpu ||
        best.finding.rule == model::Rule::Hang)
      return best;
    const Batch later{failed.search, failed.together, failed.end, failed.end + 5000};
    // Each symptom gets a report of its own if the search goes on, so only this one will do then.
    const auto alike = [&](const executor::Failure &other) {
      return other.rule == best.finding.rule &&
             (!search_.found || symptomOf(other) == symptomOf(best.finding));
    };
    shorten(best, later, alike, [&](const Report &other) { return alike(other.finding); });
    if (search_.found || best.finding.scenario.lines.size() <= mostSteps)
      return best;
    // One bug may break several rules, and some take more steps to break than others.
    const std::string kind = kindOf(best, setup_);
    shorten(
        best, later,
        [&](const executor::Failure &other) {
          return other.rule != best.finding.rule && other.rule != model::Rule::Hang;
        },
        [&](const Report &other) { return kindOf(other, setup_) == kind; });
    return best;
  }

  /// Shrinks later findings that are `worthShrinking`, and takes a shorter one that is the `same`.
  void shorten(Report &best, Batch rest, const auto &worthShrinking, const auto &same) const {
    constexpr std::size_t shortEnough = 8;
    Sandbox sandbox;
    for (int met = 0, shrunk = 0; met < 50 && shrunk < 4 && sizeOf(best.finding) > shortEnough;
         ++met) {
      sandbox.run(setup_, workOf(rest));
      if (!sandbox.log().hasFinding())
        break;
      rest.first = sandbox.log().caseNumber + 1;
      executor::Failure other = sandbox.finding(generate(rest.numberAt(rest.first - 1)).scenario);
      if (!worthShrinking(other))
        continue;
      ++shrunk;
      if (Report report = confirm(std::move(other), setup_);
          report.repeats && sizeOf(report.finding) < sizeOf(best.finding) && same(report))
        best = std::move(report);
    }
  }

  const Search &search_;
  const executor::Setup &setup_;
  const Sandbox::Clock::time_point began_ = Sandbox::Clock::now();
  std::function<Report()> shrinkFirst_;
};

} // namespace

Outcome search(const Search &search, const executor::Setup &setup) {
  return ScenarioSearch(search, setup).run();
}

} // namespace tenure::properties
