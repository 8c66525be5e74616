#include "tenure/properties/report.h"

#include <gmock/gmock.h>

namespace tenure::properties {
namespace {

using namespace testing;

constexpr Scope everything{.threads = 3, .faults = true};

void expectClean(const Outcome &outcome) {
  if (outcome.report)
    ADD_FAILURE() << outcome.report->finding.output << describe(*outcome.report)
                  << write(outcome.report->finding.scenario);
}

TEST(Search, IsCleanAndReachesEveryRareSituation) {
  const Outcome outcome = search({.scope = everything, .seed = 1, .cases = 4000, .jobs = 2}, {});
  expectClean(outcome);
  EXPECT_EQ(outcome.totals.cases, 4000);
  for (std::size_t i = 0; i < model::situationNames.size(); ++i)
    EXPECT_GT(outcome.totals.reached[i], 0) << model::situationNames[i];
}

TEST(Search, IsCleanThroughTheSyclInterface) {
  Scope scope = everything;
  scope.stepSet = executor::StepSet::WithGraph;
  const Outcome outcome =
      search({.scope = scope, .seed = 1, .cases = 2000}, {.subject = TENURE_SYCL_SUBJECT});
  expectClean(outcome);
  EXPECT_EQ(outcome.totals.cases, 2000);
}

TEST(Search, GivesOneResultForOneSeedWithAnyNumberOfJobs) {
  const auto totals = [](std::uint64_t seed, unsigned jobs) {
    const executor::Totals all =
        search({.scope = everything, .seed = seed, .cases = 600, .jobs = jobs}, {}).totals;
    return std::tuple(all.steps, all.switches, all.reached);
  };
  const auto first = totals(2, 1);
  EXPECT_EQ(totals(2, 2), first);
  EXPECT_NE(totals(3, 2), first);
}

TEST(Search, IsCleanWithTheCacheOnOffAndLimited) {
  for (const std::uint32_t limit : {model::noLimit, 0U, 1U})
    expectClean(search({.scope = {3, true, limit, {}}, .seed = 4, .cases = 500}, {}));
}

TEST(Search, IsCleanOnRealLibraries) {
  executor::Setup setup{.realLibraries = true};
  const ScratchCache scratch(setup);
  const Outcome outcome = search({.scope = everything, .seed = 5, .cases = 600, .jobs = 2}, setup);
  expectClean(outcome);
  EXPECT_GT(
      outcome.totals.reached[static_cast<std::size_t>(model::Situation::UnloadWithWorkInFlight)],
      0);
}

TEST(Search, ReplaysEachCaseFromItsTextWithTheSameChoices) {
  const auto log = executor::RunLog::create();
  executor::Executor executor({}, *log);
  for (std::uint64_t number = 0; number < 200; ++number) {
    const Case generated = caseAt(everything, 6, number);
    ASSERT_TRUE(executor.run(generated.scenario, *generated.strategy()));
    const std::string text = write(log->finding(generated.scenario).scenario);
    const Scenario saved = scenario::read(text, "saved");
    executor::Strategy exact;
    ASSERT_TRUE(executor.run(saved, exact));
    ASSERT_EQ(log->misfits, 0) << text;
    ASSERT_EQ(write(log->finding(saved).scenario), text);
  }
}

void expectLibraryClean(const executor::Setup &setup) {
  for (const std::string &file : filesIn(std::array<std::string, 1>{"scenarios/library"})) {
    SCOPED_TRACE(file);
    const Outcome outcome = replay(scenario::readFile(file), setup);
    expectClean(outcome);
    EXPECT_EQ(outcome.misfit, std::nullopt);
  }
}

TEST(Library, IsCleanWithTheCacheOnOffAndLimited) {
  for (const char *policy : {"on", "off", "1"})
    expectLibraryClean({.settings = {.cache = CachePolicy::parse(policy)}});
}

TEST(Library, IsCleanOnRealLibraries) {
  executor::Setup setup{.realLibraries = true};
  const ScratchCache scratch(setup);
  expectLibraryClean(setup);
}

} // namespace
} // namespace tenure::properties
