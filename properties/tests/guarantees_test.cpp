// A RapidCheck property for each guarantee: generated cases are clean before all three checks,
// and enough of them put that guarantee to the test.
#include "tenure/executor/executor.h"
#include "tenure/properties/generator.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <filesystem>
#include <fstream>
#include <regex>

namespace tenure::properties {
namespace {

using enum model::Situation;

struct Guarantee {
  const char *name;
  Scope scope;
  model::Situation tested;
};

constexpr Scope plain{};
constexpr Scope threaded{.threads = 3};
constexpr Scope faulty{.threads = 2, .faults = true};

constexpr auto guarantees = std::to_array<Guarantee>({
    {"SymbolLivesAsLongAsItsLastImage", plain, NameOutlivesOwner},
    {"OneRecordPerKernelName", plain, NameTwiceInLibrary},
    {"LooseKernelsOwnTheirRecord", plain, MixedOriginLink},
    {"WarmLaunchIsServedByTheKernel", plain, WarmLaunch},
    {"OneProgramPerImageContextAndDevice", threaded, ThreadWaitsForBuild},
    {"EntryGoesWithEitherOwner", threaded, ContextEndsWithPrograms},
    {"KernelAndProgramAreOneValue", threaded, KernelOutlivesLibrary},
    {"EveryHandleHasOneOwner", faulty, FaultInjected},
    {"CachingOffGivesTheSameResults", {.cacheLimit = 0}, GlobalChanged},
    {"IdentityIsNeverAnAddress", plain, ContextAtReusedAddress},
    {"LaunchRunsItsOwnLibrarysKernel", plain, SecondOwnerOfName},
    {"UnloadingNeitherWaitsNorPullsCode", threaded, UnloadWithWorkInFlight},
    {"RegistrationIsAllOrNothing", faulty, RegistrationRefused},
    {"FailedBuildIsRememberedOnlyIfItWouldFailAgain", faulty, FailureRemembered},
    {"ExitIsSafe", threaded, ExitWithWorkInFlight},
    {"NoLockIsHeldAcrossACall", threaded, StepsOverlap},
});

class Property : public testing::TestWithParam<std::size_t> {};

TEST_P(Property, Holds) {
  const Guarantee &guarantee = guarantees.at(GetParam());
  const auto log = executor::RunLog::create();
  executor::Executor executor({}, *log);
  const auto property = [&] {
    const Case generated = *rc::gen::resize(60, cases(guarantee.scope));
    if (!executor.run(generated.scenario, *generated.strategy()))
      RC_FAIL(log->finding(generated.scenario).message);
  };
  // In rounds, until the guarantee has been tested a few times.
  const std::uint64_t &tested = log->totals.reached[static_cast<std::size_t>(guarantee.tested)];
  rc::detail::TestParams parameters{.seed = 100 * GetParam(), .maxSuccess = 100};
  rc::detail::TestListenerAdapter silent;
  for (int round = 0; round < 30 && tested < 3; ++round, ++parameters.seed) {
    const rc::detail::TestResult result =
        rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent);
    std::ostringstream message;
    printResultMessage(result, message);
    ASSERT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
  }
  EXPECT_GE(tested, 3);
}

INSTANTIATE_TEST_SUITE_P(Guarantee, Property, testing::Range<std::size_t>(0, guarantees.size()),
                         [](const auto &each) { return guarantees.at(each.param).name; });

std::string contents(const std::string &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

TEST(Manual, GivesEachReportedBugACaseThatNamesItsReportAndAMutant) {
  const std::regex row(R"(\|.*\| `([\w-]+)` \| (\S+#\d+) \| `([\w-]+)` \|)");
  std::ifstream manual("docs/reproduce.md");
  std::size_t rows = 0;
  std::smatch cells;
  for (std::string line; std::getline(manual, line);) {
    if (!std::regex_match(line, cells, row))
      continue;
    ++rows;
    EXPECT_THAT(contents("scenarios/library/reports/" + cells.str(1) + ".scenario") +
                    contents("scenarios/programs/" + cells.str(1) + ".cpp"),
                testing::HasSubstr("Report: " + cells.str(2) + "\n"));
    EXPECT_TRUE(std::filesystem::exists("properties/mutants/" + cells.str(3) + ".patch"))
        << cells[3];
  }
  EXPECT_EQ(rows, 24);
}

TEST(Manual, GivesEachGuaranteeItsPropertyAndAScenario) {
  const std::regex row(R"(\| (\d+) \|.*\| `(\w+)` \| `([\w-]+)` \|)");
  std::ifstream manual("docs/guarantees.md");
  std::size_t rows = 0;
  std::smatch cells;
  for (std::string line; std::getline(manual, line);) {
    if (!std::regex_match(line, cells, row))
      continue;
    EXPECT_EQ(cells[2], guarantees.at(rows).name);
    EXPECT_EQ(cells[1], std::to_string(++rows));
    EXPECT_TRUE(std::filesystem::exists("scenarios/library/" + cells.str(3) + ".scenario"))
        << cells[3];
  }
  EXPECT_EQ(rows, guarantees.size());
}

} // namespace
} // namespace tenure::properties
