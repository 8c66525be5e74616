#include "confirm.h"
#include "tenure/executor/sandbox.h"
#include "tenure/properties/explorer.h"
#include "tenure/scheduler/transcript.h"

#include <sched.h>

namespace tenure::properties {
namespace {

/// With its teardown written out, so that failures are tried there too.
Scenario whole(const Scenario &scenario) {
  Scenario all = scenario.without(mock::Topic::Switch);
  model::Script script = all.resolve();
  script.addTeardown();
  for (const model::Action &action : std::span(script.actions).subspan(all.lines.size()))
    all.lines.push_back({.step = action.step});
  return all;
}

/// Which job explores each part of the sequences. It stands in memory that the jobs share.
class PartOwners {
public:
  /// The first job to ask gets the part, and gets it again if it has to start over.
  bool claim(std::uint64_t key, std::size_t job) {
    const std::uint64_t own = (key / mostJobs * mostJobs) + job;
    for (std::size_t probe = 0; probe < mostProbes; ++probe) {
      std::uint64_t found = 0;
      if (std::atomic_ref(owners_[(key + probe) % owners_.size()])
              .compare_exchange_strong(found, own))
        return true;
      if (found / mostJobs == own / mostJobs)
        return found == own;
    }
    return true; // A part may be explored twice.
  }

  static constexpr std::size_t mostJobs = 1024;

private:
  static constexpr std::size_t mostProbes = 64;
  /// New pages hold zeros, and are touched only when they are used.
  std::array<std::uint64_t, std::size_t{1} << 20> owners_;
};

/// A job stays on the core where it runs its first block, so the jobs must not meet on one.
void moveToCore(std::size_t job, int firstCore) {
  cpu_set_t cores{};
  if (sched_getaffinity(0, sizeof cores, &cores) != 0)
    return;
  auto core = static_cast<std::size_t>(std::max(firstCore, 0));
  while (!CPU_ISSET(core, &cores) || job-- != 0)
    core = (core + 1) % CPU_SETSIZE;
  CPU_ZERO(&cores);
  CPU_SET(core, &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

} // namespace

bool exploreWithin(const Exploration &exploration, bool reduce,
                   const std::function<bool(Explorer &)> &run,
                   const std::function<bool(std::uint64_t)> &claim) {
  // A subject initialises each of its statics in the first run that reaches it, which so differs
  // from those that follow. There are only so many statics, so starting again gets past them.
  unsigned restarts = 4;
  const auto finishes = [&](const Explorer::Options &options) {
    for (;;) {
      try {
        for (Explorer explorer(options); run(explorer);)
          if (!explorer.next())
            return true;
        return false;
      } catch (const scheduler::Diverged &) {
        if (restarts-- == 0)
          throw;
      }
    }
  };
  // Small bounds first: they are quick, and what they find is the plainest.
  for (unsigned bound = 0; bound <= exploration.bound; ++bound)
    for (const bool reuse : {false, true})
      if (!finishes(
              {bound, exploration.faults ? std::max(bound, 2U) - 1 : 0, reuse, reduce, claim}))
        return false;
  return true;
}

Outcome explore(const Scenario &scenario, const Exploration &exploration,
                const executor::Setup &setup) {
  using Clock = executor::Sandbox::Clock;
  const Scenario steps = whole(scenario);
  const Clock::time_point began = Clock::now();
  executor::Setup lenient = setup;
  lenient.expectOnlyWithoutFaults = true;
  const auto owners = scheduler::mapShared<PartOwners>();
  std::vector<executor::Sandbox> jobs(
      std::clamp<std::size_t>(exploration.jobs, 1, PartOwners::mostJobs));
  const auto start = [&, firstCore = sched_getcpu()](std::size_t job) {
    jobs[job].start(lenient, [&](executor::Executor &executor, executor::RunLog &log) {
      if (jobs.size() > 1)
        moveToCore(job, firstCore);
      // The reduction sees no plain access, so it needs any race between those to be a finding.
      log.finished = exploreWithin(
          exploration, executor.findsRaces(),
          [&](Explorer &explorer) {
            return Clock::now() - began < exploration.time && executor.run(steps, explorer);
          },
          [&](std::uint64_t key) { return owners->claim(key, job); });
    });
  };
  // One job begins alone, so that a short exploration always gives the same count and finding.
  constexpr std::uint64_t casesAlone = 3000;
  std::size_t started = 0;
  Outcome outcome;
  auto failed = jobs.end();
  for (start(started++);
       failed == jobs.end() && std::ranges::any_of(jobs, &executor::Sandbox::running);) {
    while (outcome.totals.cases >= casesAlone && started < jobs.size())
      start(started++);
    executor::Sandbox::poll(jobs);
    outcome.totals = {};
    for (const executor::Sandbox &job : std::span(jobs).first(started))
      outcome.totals += job.log().totals;
    exploration.progress(outcome.totals.cases);
    failed = std::ranges::find_if(jobs, [](const executor::Sandbox &job) {
      return !job.running() && job.log().hasFinding();
    });
  }
  std::ranges::for_each(jobs, &executor::Sandbox::cancel);
  outcome.elapsed = Clock::now() - began;
  outcome.finished = std::ranges::all_of(std::span(jobs).first(started),
                                         [](const auto &job) { return job.log().finished; });
  if (failed == jobs.end())
    return outcome;
  if (isSuppressed(failed->finding(steps), setup))
    throw executor::Inconclusive(
        "a suppressed finding has ended a run, and the exploration with it");
  outcome.report = confirm(failed->finding(steps), setup);
  return outcome;
}

} // namespace tenure::properties
