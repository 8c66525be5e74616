#include "tenure/properties/shrinker.h"

#include "edits.h"
#include "nearby.h"
#include "tenure/executor/sandbox.h"

#include <algorithm>

namespace tenure::properties {
namespace {

using executor::Failure;
using mock::Topic;

/// Less is better, and earlier parts count before later ones.
auto sizeOf(const Scenario &scenario) {
  const auto inBlock = [](const scenario::Line &line) { return line.block != 0; };
  const std::string text = scenario::write(scenario);
  return std::tuple(scenario.lines.size(), scenario.count(Topic::Switch),
                    std::ranges::count_if(scenario.lines, inBlock), scenario.count(Topic::Fault),
                    text.size(), text);
}

class Shrinker {
public:
  Shrinker(Failure finding, const executor::Setup &setup, ShrinkGoal keep)
      : best_(std::move(finding)), setup_(setup), keep_(keep) {
    if (best_.rule == model::Rule::Hang || setup.realLibraries || setup.gpu)
      failuresLeft_ = 150; // Each costs a wait, a compilation, or a driver's start.
  }

  Failure run() {
    do
      sweep(editsOf, 1);
    while (dependsOnChance() && (sweep(editsOf, 40) || lastResort()));
    return std::move(best_);
  }

private:
  using ListEdits = std::vector<Edit> (*)(const Scenario &);

  static std::vector<Edit> singleDeletions(const Scenario &scenario) {
    std::vector<Edit> edits;
    for (auto index = std::ssize(scenario.lines); index-- > 0;)
      edits.emplace_back([=](Scenario &s) { s.lines.erase(s.lines.begin() + index); });
    return edits;
  }

  static std::vector<Edit> noEdit(const Scenario & /*scenario*/) {
    return {[](Scenario &) {}};
  }

  /// Looks for the same steps with fewer switches; or, if any rule will do, for a step to do
  /// without, which may take quite another schedule.
  bool lastResort() {
    return keep_ == ShrinkGoal::TheRule ? sweep(noEdit, 1500) : sweep(singleDeletions, 500);
  }

  bool hasTime() const { return std::chrono::steady_clock::now() < setup_.shrinkUntil; }

  bool dependsOnChance() const {
    return std::ranges::any_of(best_.scenario.lines,
                               [](const scenario::Line &line) { return !line.choices.empty(); });
  }

  /// The first attempt keeps the choices. An edit often moves the point that one of them names, so
  /// the others look near them; with no step saved, they must save a switch.
  NearbyCase attempt(const Scenario &candidate, std::uint64_t number) const {
    if (number == 0)
      return {candidate, std::make_unique<executor::Strategy>()};
    const std::size_t switches = best_.scenario.count(Topic::Switch);
    const bool shorter = candidate.lines.size() < best_.scenario.lines.size();
    return nearby(candidate, best_.scenario, number,
                  shorter ? switches + 1 : std::max<std::size_t>(switches, 1) - 1);
  }

  /// Runs the attempts from `from` on. Returns the number of the first that fails, if any does.
  std::optional<std::uint64_t> firstFailure(const std::vector<Edit> &edits, std::uint64_t attempts,
                                            std::uint64_t from) {
    const auto work = [&](executor::Executor &executor, executor::RunLog &log) {
      Scenario candidate;
      for (std::uint64_t number = from; number < edits.size() * attempts && hasTime(); ++number) {
        if (number == from || number % attempts == 0)
          candidate = edited(best_.scenario, edits[number / attempts]);
        log.caseNumber = number;
        if (!setup_.subject.empty() && whyUnsupported(candidate, setup_))
          continue;
        const NearbyCase next = attempt(candidate, number % attempts);
        executor.run(next.scenario, *next.strategy);
      }
    };
    using namespace std::chrono_literals;
    sandbox_.run(setup_, work,
                 best_.rule == model::Rule::Hang && !setup_.realLibraries && !setup_.gpu ? 300ms
                                                                                         : 5s);
    return sandbox_.log().hasFinding() ? std::optional(sandbox_.log().caseNumber) : std::nullopt;
  }

  /// Goes round the edits until none helps. Returns whether any did.
  bool sweep(ListEdits list, std::uint64_t attempts) {
    bool helped = false;
    bool helpedThisRound = false;
    std::vector<Edit> edits = list(best_.scenario);
    for (std::uint64_t from = 0; failuresLeft_ != 0 && hasTime(); --failuresLeft_) {
      const std::optional<std::uint64_t> failed = firstFailure(edits, attempts, from);
      if (!failed && !std::exchange(helpedThisRound, false))
        break;
      from = 0;
      if (!failed)
        continue;
      const std::uint64_t edit = *failed / attempts;
      Failure found = sandbox_.finding(edited(best_.scenario, edits[edit]));
      if ((keep_ == ShrinkGoal::TheRule && found.rule != best_.rule) ||
          sizeOf(found.scenario) >= sizeOf(best_.scenario)) {
        // A failure costs a process. An edit that fails as it stands is not worth another.
        from = *failed % attempts == 0 && list != noEdit ? *failed + attempts : *failed + 1;
        continue;
      }
      best_ = std::move(found);
      edits = list(best_.scenario);
      helped = helpedThisRound = true;
      from = edit * attempts;
      if (attempts > 1)
        break; // The cheap sweep may get further now.
    }
    return helped;
  }

  Failure best_;
  const executor::Setup &setup_;
  const ShrinkGoal keep_;
  executor::Sandbox sandbox_;
  std::size_t failuresLeft_ = 3000;
};

} // namespace

Failure shrink(Failure finding, const executor::Setup &setup, ShrinkGoal keep) {
  return Shrinker(std::move(finding), setup, keep).run();
}

} // namespace tenure::properties
