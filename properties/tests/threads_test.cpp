// The scheduler, the explorer and the shrinker, on a subject with quirks.
#include "tenure/executor/sandbox.h"
#include "tenure/properties/explorer.h"
#include "tenure/properties/report.h"

#include <gmock/gmock.h>

#include <fstream>
#include <list>
#include <map>
#include <set>

namespace tenure::properties {
namespace {

using namespace testing;
using scheduler::mix;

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

TEST(Replay, GivesAnObjectAnOlderAddress) {
  const Outcome outcome = replay(parse("queue R in C\nqueue S in C\ndrop Q\ndrop R\ndrop S\n"
                                       "queue T in C\nwith reuse address 2 at createQueue\n"),
                                 {});
  std::vector<void *> queues;
  for (const executor::RunLogEntry &entry : outcome.entries)
    if (entry.isCall && entry.op == mock::Op::CreateQueue)
      queues.push_back(entry.made);
  ASSERT_THAT(queues, SizeIs(4));
  EXPECT_EQ(queues[3], queues[1]);
}

TEST(Replay, FindsTheFailedAssertBeforeALaunchThatHasToWaitForARecord) {
  std::string text = "library B kernels L asserts L\nload B\nlaunch L on Q failing\n";
  for (int launches = 1; launches < 1023; ++launches)
    text += "launch L on Q\n";
  text += "parallel\nthread\nlaunch L on Q\nlaunch L on Q\nthread\nlaunch L on Q failing\n"
          "launch L on Q\nthread\ncheck Q\nend\nwait Q\n";
  const Scenario scenario = parse(text);
  const auto log = executor::RunLog::create();
  executor::Executor executor({.detailed = true}, *log);
  for (std::uint64_t seed = 0; seed < 10; ++seed)
    ASSERT_TRUE(executor.run(scenario, *Case{{}, seed}.strategy())) << log->violation().message;
  executor::Strategy exact;
  ASSERT_TRUE(executor.run(scenario, exact));
  EXPECT_EQ(std::ranges::count_if(log->entries(),
                                  [](const executor::RunLogEntry &entry) {
                                    return entry.isCall && entry.op == mock::Op::Allocate;
                                  }),
            1024);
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

/// Hashes what each thread was asked and what it touched, and in which order the threads came to
/// each object. Runs with one hash differ only in the order of independent things.
class Tracing final : public executor::Strategy {
public:
  explicit Tracing(Explorer &explorer) : explorer_(explorer) {}

  unsigned choose(const scheduler::Question &question) override {
    const unsigned answer = explorer_.choose(question);
    if (question.topic != scheduler::Topic::Switch)
      threads_[question.thread] = mix(mix(threads_[question.thread], question.hash()), answer);
    return answer;
  }
  void touches(scheduler::ThreadId thread, const void *object) override {
    objects_[object] = threads_[thread] = mix(mix(threads_[thread], thread), objects_[object]);
    explorer_.touches(thread, object);
  }
  void yields(scheduler::ThreadId thread) override { explorer_.yields(thread); }
  bool mayReuse() const override { return true; }

  const std::map<scheduler::ThreadId, std::uint64_t> &trace() const { return threads_; }

private:
  Explorer &explorer_;
  std::map<scheduler::ThreadId, std::uint64_t> threads_;
  std::map<const void *, std::uint64_t> objects_;
};

/// Every distinct way in which a run can go: as told by which step did what, and by its trace.
struct Behaviours {
  std::set<std::multiset<std::pair<model::Index, std::string>>> notes;
  std::set<std::map<scheduler::ThreadId, std::uint64_t>> traces;
  std::uint64_t runs = 0;
};

/// Several explorers take turns, a run at a time.
Behaviours behaviours(const Scenario &scenario, const Explorer::Options &options,
                      std::size_t count = 1) {
  const auto log = executor::RunLog::create();
  executor::Executor executor({.detailed = true}, *log);
  std::list<Explorer> explorers;
  while (explorers.size() < count)
    explorers.emplace_back(options);
  Behaviours seen;
  while (!explorers.empty())
    explorers.remove_if([&](Explorer &explorer) {
      Tracing tracing(explorer);
      EXPECT_TRUE(executor.run(scenario, tracing));
      const auto notes = log->finding(scenario).notes;
      seen.notes.emplace(notes.begin(), notes.end());
      seen.traces.insert(tracing.trace());
      ++seen.runs;
      return !explorer.next();
    });
  return seen;
}

TEST(Explorer, SeesWithItsReductionAllThatPlainEnumerationSees) {
  constexpr const char *two = "parallel\nthread\nlaunch K on Q\nthread\nunload A\nend";
  constexpr const char *three =
      "launch K on Q\nparallel\nthread\nwait Q\nthread\nunload A\nthread\ndrop Q\ndrop C\nend";
  for (auto [block, options] : std::to_array<std::pair<const char *, Explorer::Options>>({
           {two, {.bound = 2, .mostFaults = 0}},
           {three, {.bound = 2, .mostFaults = 0}},
           {two, {.bound = 2, .mostFaults = 1, .reuseEverything = true}},
       })) {
    const Behaviours reduced = behaviours(parse(block), options);
    options.reduce = false;
    const Behaviours plain = behaviours(parse(block), options);
    EXPECT_GT(plain.notes.size(), 2);
    EXPECT_EQ(reduced.notes, plain.notes);
    EXPECT_TRUE(reduced.traces == plain.traces);
    EXPECT_LT(reduced.runs, plain.runs);
  }
}

TEST(Explorer, SharesItsRunsWithAnother) {
  const Scenario scenario = parse("parallel\nthread\nlaunch K on Q\nthread\nunload A\nend");
  const Behaviours alone = behaviours(scenario, {.mostFaults = 0});
  std::set<std::uint64_t> claimed;
  const Explorer::Options sharing{
      .mostFaults = 0, .claim = [&](std::uint64_t key) { return claimed.insert(key).second; }};
  const Behaviours together = behaviours(scenario, sharing, 2);
  EXPECT_TRUE(together.traces == alone.traces);
  EXPECT_EQ(together.runs, alone.runs + 2) << "each runs the two orders with no unusual choice";
}

TEST(Explorer, FailsEveryCallInTurn) {
  std::string all;
  for (const auto &notes :
       behaviours(parse("launch K on Q\nwait Q\nunload A\ndrop Q\ndrop C\nexit"), {.bound = 1})
           .notes)
    for (const auto &[step, note] : notes)
      all += note + "\n";
  for (const char *call : {"init", "devices", "createContext", "createQueue", "isValidBinary",
                           "createProgram", "getSymbol", "launchKernel", "syncQueue",
                           "destroyProgram", "destroyQueue", "destroyContext", "shutDown"})
    EXPECT_THAT(all, HasSubstr(std::string(call) + " failed"));
}

} // namespace
} // namespace tenure::properties
