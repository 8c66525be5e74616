// The scheduler, the explorer and the shrinker, on a subject with quirks.
#include "tenure/executor/sandbox.h"
#include "tenure/properties/explorer.h"
#include "tenure/properties/report.h"

#include <gmock/gmock.h>

#include <fstream>
#include <set>

namespace tenure::properties {
namespace {

using namespace testing;

constexpr std::string_view opening =
    "library A kernels K\nload A\ncontext C on gpu0\nqueue Q in C\n";

Scenario parse(std::string_view rest) {
  return scenario::read(std::string(opening).append(rest), "test");
}

Scenario twoLaunches(std::string_view choices = "") {
  return parse(std::string("queue R in C\nparallel\nthread\nlaunch K on Q\n")
                   .append(choices)
                   .append("thread\nlaunch K on R\nend"));
}

executor::Setup quirky(const char *quirk) {
  setenv("QUIRK", quirk, 1);
  return {.subject = TENURE_QUIRKY_SUBJECT};
}

std::string_view ruleOf(const Outcome &outcome) {
  return outcome.report ? id(outcome.report->finding.rule) : "clean";
}

Outcome exploreQuirk(const char *quirk) {
  return explore(twoLaunches(), {.bound = 1, .faults = false}, quirky(quirk));
}

TEST(Scheduler, RunsEveryKindOfSoundSynchronisation) {
  for (const char *quirk : {"condition", "timed-wait", "atomic-wait", "spin", "once", "shared-lock",
                            "same-lock-order"}) {
    const Outcome outcome = exploreQuirk(quirk);
    EXPECT_EQ(ruleOf(outcome), "clean") << quirk;
    EXPECT_TRUE(outcome.finished) << quirk;
  }
}

TEST(Scheduler, SaysWhoHoldsAndWhoWantsWhat) {
  const Outcome outcome = exploreQuirk("lock-order");
  ASSERT_EQ(ruleOf(outcome), "deadlock");
  EXPECT_THAT(outcome.report->finding.message,
              ContainsRegex("thread 1 in 'launch K on .' holds lock#. and wants lock#.; thread 2 "
                            "in 'launch K on .' holds"));
}

TEST(Scheduler, FindsALostWakeUpOnlyWhereItIsLost) {
  EXPECT_EQ(ruleOf(replay(twoLaunches(), quirky("lost-wake-up"))), "clean");
  EXPECT_EQ(ruleOf(exploreQuirk("lost-wake-up")), "deadlock");
}

TEST(Scheduler, ReportsAnEndlessSpinAndALockAcrossACall) {
  EXPECT_EQ(ruleOf(replay(twoLaunches(), quirky("spin-for-ever"))), "hang");
  EXPECT_EQ(ruleOf(replay(twoLaunches(), quirky("lock-across-call"))), "lock-held");
}

TEST(Scheduler, FindsARaceOnPlainMemory) {
  if (__has_feature(address_sanitizer))
    GTEST_SKIP() << "under ASan, a subject's accesses are ASan's to check";
  EXPECT_EQ(ruleOf(exploreQuirk("race")), "data-race");
}

TEST(Sandbox, EndsAStepThatNeverReturns) {
  executor::Sandbox sandbox;
  const auto work = [](executor::Executor &executor, executor::RunLog &) {
    executor::Strategy exact;
    executor.run(twoLaunches(), exact);
  };
  sandbox.run(quirky("sleep"), work, std::chrono::milliseconds(300));
  ASSERT_TRUE(sandbox.log().hasFinding());
  EXPECT_EQ(sandbox.finding(twoLaunches()).rule, model::Rule::Hang);
}

TEST(Shrinker, CutsACrashToTheStepsThatCauseIt) {
  const Outcome outcome =
      search({.scope = {3, true, {}, {}}, .seed = 1, .cases = 100}, quirky("crash"));
  ASSERT_EQ(ruleOf(outcome), "crash");
  EXPECT_THAT(
      write(outcome.report->finding.scenario),
      MatchesRegex("library . kernels .\n((load|context|queue) [^\n]*\n){3}(launch . on .\n){2}"));
}

TEST(Shrinker, KeepsTheOneSwitchThatARaceNeeds) {
  const Outcome outcome =
      search({.scope = {3, true, {}, {}}, .seed = 1, .cases = 20'000}, quirky("lost-update"));
  ASSERT_EQ(ruleOf(outcome), "crash");
  const Scenario &shrunk = outcome.report->finding.scenario;
  EXPECT_THAT(shrunk.lines, SizeIs(Le(7)));
  EXPECT_LE(shrunk.count(mock::Topic::Switch), 2);
  EXPECT_EQ(ruleOf(replay(shrunk, quirky("lost-update"))), "crash");
  EXPECT_EQ(ruleOf(replay(shrunk.without(mock::Topic::Switch), quirky("lost-update"))), "clean");
}

TEST(Failure, ThatDoesNotRepeatSaysSo) {
  const std::string file = TempDir() + "tenure-quirk-" + std::to_string(getpid());
  std::ofstream(file) << "crash once";
  setenv("QUIRK_FILE", file.c_str(), 1);
  const Outcome outcome = search({.seed = 1, .cases = 100}, quirky("crash-once"));
  ASSERT_EQ(ruleOf(outcome), "crash");
  EXPECT_FALSE(outcome.report->repeats);
}

TEST(Replay, SearchesNearAScheduleThatNoLongerFits) {
  const Scenario stale = twoLaunches("with switch to thread 2 at atomic 900\n");
  const Outcome mended = replay(stale, quirky("same-lock-order"));
  EXPECT_EQ(mended.misfit, 8);
  EXPECT_EQ(ruleOf(mended), "clean");
  EXPECT_GT(mended.totals.cases, 1000);
  EXPECT_EQ(ruleOf(replay(stale, quirky("lost-update"))), "crash");
}

TEST(Explorer, IsInconclusiveWhereRunsDoNotRepeat) {
  EXPECT_THROW(exploreQuirk("restless"), executor::Inconclusive);
}

TEST(Explorer, FinishesTheRacesOfABorrowedLaunchClean) {
  for (const char *path : {"scenarios/library/borrowed-launch.scenario",
                           "scenarios/library/borrowed-launch-at-exit.scenario"}) {
    const Outcome outcome = explore(scenario::readFile(path), {.bound = 1, .faults = false}, {});
    EXPECT_EQ(ruleOf(outcome), "clean") << path;
    EXPECT_TRUE(outcome.finished) << path;
    EXPECT_GT(outcome.totals.cases, 100) << path;
  }
}

TEST(Explorer, RefutesAnExpectationThatHoldsUnderSomeSchedules) {
  const Scenario racy =
      parse("parallel\nthread\nlaunch K on Q\nexpect ran A\nthread\nunload A\nend");
  EXPECT_EQ(ruleOf(replay(racy, {})), "clean");
  const Outcome outcome = explore(racy, {}, {});
  ASSERT_EQ(ruleOf(outcome), "expectation");
  EXPECT_EQ(ruleOf(replay(outcome.report->finding.scenario, {})), "expectation");
}

/// Every distinct way in which a run can go, as told by which step did what; and the number of
/// runs.
std::pair<std::set<std::multiset<std::pair<model::Index, std::string>>>, std::uint64_t>
behaviours(const Scenario &scenario, Explorer::Options options) {
  const auto log = executor::RunLog::create();
  executor::Executor executor({.detailed = true}, *log);
  Explorer explorer(options);
  std::set<std::multiset<std::pair<model::Index, std::string>>> seen;
  do {
    EXPECT_TRUE(executor.run(scenario, explorer));
    const auto notes = log->finding(scenario).notes;
    seen.emplace(notes.begin(), notes.end());
  } while (explorer.next());
  return {seen, log->totals.cases};
}

TEST(Explorer, SeesWithItsReductionAllThatPlainEnumerationSees) {
  constexpr unsigned bound = 2;
  for (const char *block :
       {"parallel\nthread\nlaunch K on Q\nthread\nunload A\nend",
        "launch K on Q\nparallel\nthread\nwait Q\nthread\nunload A\nthread\ndrop Q\ndrop C\nend"}) {
    const auto [plain, plainRuns] =
        behaviours(parse(block), {.bound = bound, .mostFaults = 0, .reduce = false});
    const auto [reduced, reducedRuns] = behaviours(parse(block), {.bound = bound, .mostFaults = 0});
    EXPECT_GT(plain.size(), 2);
    EXPECT_EQ(reduced, plain);
    EXPECT_LT(reducedRuns, plainRuns + (bound == 1 ? 1 : 0));
  }
}

TEST(Explorer, FailsEveryCallInTurn) {
  std::string all;
  for (const auto &notes :
       behaviours(parse("launch K on Q\nwait Q\nunload A\ndrop Q\ndrop C\nexit"), {.bound = 1})
           .first)
    for (const auto &[step, note] : notes)
      all += note + "\n";
  for (const char *call : {"init", "devices", "createContext", "createQueue", "isValidBinary",
                           "createProgram", "getSymbol", "launchKernel", "syncQueue",
                           "destroyProgram", "destroyQueue", "destroyContext", "shutDown"})
    EXPECT_THAT(all, HasSubstr(std::string(call) + " failed"));
}

} // namespace
} // namespace tenure::properties
