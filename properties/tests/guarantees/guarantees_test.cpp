// A RapidCheck property for each guarantee: its own statement holds of generated cases, and enough
// of them put it to the test. The model is off here, so a statement stands or falls alone.
#include "statements.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <filesystem>
#include <fstream>
#include <regex>

namespace tenure::properties {
namespace {

using namespace statement;

struct Guarantee {
  unsigned number;
  const char *name;
  Scope scope;
  Statement *statement;
};

constexpr Scope plain{};
constexpr Scope cached{.cacheLimit = model::noLimit};
constexpr Scope threaded{.threads = 3};
constexpr Scope faulty{.faults = true, .cacheLimit = model::noLimit};
constexpr Scope everything{.threads = 3, .faults = true};

// clang-format off
constexpr auto guarantees = std::to_array<Guarantee>({
    {1, "SymbolLivesAsLongAsItsLastImage", threaded, symbolLivesAsLongAsItsLastImage},
    {2, "OneRecordPerKernelName", threaded, oneRecordPerKernelName},
    {3, "LooseKernelsOwnTheirRecord", plain, looseKernelsOwnTheirRecord},
    {4, "WarmLaunchIsServedByTheKernel", cached, warmLaunchIsServedByTheKernel},
    {5, "OneProgramPerImageContextAndDevice", {3, false, model::noLimit, {}}, oneProgramPerImageContextAndDevice},
    {6, "EntryGoesWithEitherOwner", threaded, entryGoesWithEitherOwner},
    {7, "KernelAndProgramAreOneValue", plain, kernelAndProgramAreOneValue},
    {8, "EveryHandleHasOneOwner", everything, everyHandleHasOneOwner},
    {9, "CachingOffGivesTheSameResults", cached, cachingOffGivesTheSameResults},
    {10, "IdentityIsNeverAnAddress", plain, identityIsNeverAnAddress},
    {11, "LaunchRunsItsOwnLibrarysKernel", plain, launchRunsItsOwnLibrarysKernel},
    {12, "UnloadingNeitherWaitsNorPullsCode", plain, unloadingNeitherWaitsNorPullsCode},
    {13, "RegistrationIsAllOrNothing", faulty, registrationIsAllOrNothing},
    {14, "FailedBuildIsRememberedOnlyIfItWouldFailAgain", faulty, failedBuildIsRememberedOnlyIfItWouldFailAgain},
    {15, "ExitIsSafe", threaded, exitIsSafe},
    {16, "NoLockIsHeldAcrossACall", threaded, noLockIsHeldAcrossACall},
    {21, "NoFailureIsSwallowed", faulty, noFailureIsSwallowed},
});
// clang-format on

class Property : public testing::TestWithParam<std::size_t> {};

TEST_P(Property, Holds) {
  const Guarantee &guarantee = guarantees.at(GetParam());
  std::size_t tested = 0;
  const auto property = [&] {
    const Case generated = *rc::gen::resize(60, cases(guarantee.scope));
    const History run(generated.scenario, *generated.strategy());
    tested += guarantee.statement(generated, run) != 0 ? 1U : 0U;
    if (run.finding) // It is another guarantee's, and it has cut this run short.
      RC_FAIL(run.finding->message);
  };
  // In rounds, until enough cases have tested the guarantee.
  constexpr std::size_t enough = 10;
  rc::detail::TestParams parameters{.seed = 100 * GetParam(), .maxSuccess = 50};
  rc::detail::TestListenerAdapter silent;
  for (int round = 0; round < 60 && tested < enough; ++round, ++parameters.seed) {
    const rc::detail::TestResult result =
        rc::detail::checkTestable(property, rc::detail::TestMetadata(), parameters, silent);
    std::ostringstream message;
    printResultMessage(result, message);
    ASSERT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
  }
  EXPECT_GE(tested, enough);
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
    EXPECT_EQ(cells[1], std::to_string(guarantees.at(rows++).number));
    EXPECT_TRUE(std::filesystem::exists("scenarios/library/" + cells.str(3) + ".scenario"))
        << cells[3];
  }
  EXPECT_EQ(rows, guarantees.size());
}

} // namespace
} // namespace tenure::properties
