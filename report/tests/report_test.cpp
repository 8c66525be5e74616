#include "tenure/report/ci.h"
#include "tenure/report/json.h"
#include "tenure/report/timeline.h"
#include "tenure/temporary_folder.h"

#include <gmock/gmock.h>

#include <fstream>

namespace tenure::report {
namespace {

using testing::HasSubstr;

/// A finding in a program, which has stacks and a reproducer that is no scenario.
Finding crash() {
  return {.rule = model::Rule::Crash,
          .message = "it dies",
          .events = {{.title = "thread 1 crashed",
                      .stack = {{.place = "libc.so+0x10"},
                                {"a+0x20", "lock", "/usr/include/c++/12/mutex", 7},
                                {"a+0x20", "work", "a.cpp", 12}}}},
          .reproducer = Reproducer{.text = "switch 1\n",
                                   .extension = ".schedule",
                                   .file = "-it.schedule",
                                   .steps = 1,
                                   .shrunkFrom = 9,
                                   .program = {"./a", "-n", "it's", ""}},
          .output = "<last words>\n"};
}

std::string contentsOf(const std::string &path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

TEST(Finding, EndsWithItsReplayCommand) {
  EXPECT_EQ(describeWithReplay(crash()), R"(crash: it dies
  thread 1 crashed
    libc.so+0x10
    lock at /usr/include/c++/12/mutex:7
    work at a.cpp:12
shrunk from 9 choices to 1
replay: tenure replay ./-it.schedule -- ./a -n 'it'\''s' ''
)");
}

TEST(Finding, IsSavedUnderItsRuleAndExtension) {
  const TemporaryFolder folder;
  Finding finding = crash();
  save(finding, folder.path());
  EXPECT_THAT(finding.reproducer->file, testing::MatchesRegex(".*/crash-[0-9a-f]{4}\\.schedule"));
  EXPECT_EQ(contentsOf(finding.reproducer->file), "switch 1\n# crash: it dies\n");
}

TEST(Finding, IsReadBackFromJson) {
  const Json written = toJson(std::vector{crash()});
  const std::vector<Finding> read = findingsFrom(written);
  EXPECT_EQ(toJson(read), written);
  EXPECT_EQ(read.at(0).reproducer->extension, ".schedule");
  EXPECT_TRUE(Suppression("crash:a.cpp:12").matches(read[0]));
  EXPECT_FALSE(Suppression("crash:a.cpp:1").matches(read[0]));
}

TEST(Finding, ShowsItsStacksAndOutputOnThePage) {
  const TemporaryFolder folder;
  writePage(folder.path() + "/page", "", std::vector{Timeline{.findings = {crash()}}});
  const std::string page = contentsOf(folder.path() + "/page");
  for (const char *part :
       {"thread 1 crashed", "work at a.cpp:12", "switch 1", "&lt;last words", "tenure replay"})
    EXPECT_THAT(page, HasSubstr(part));
}

TEST(Finding, QuotesOnlySourceFilesOnThePage) {
  const TemporaryFolder folder;
  Finding finding = crash();
  for (const std::string name : {"a.cpp", "private.txt"}) {
    std::ofstream(folder.path() + "/" + name) << "first\n  <in " << name << ">\r\nlast";
    for (const std::uint32_t line : {2U, 4U})
      finding.events[0].stack.push_back({"a+0x30", "main", folder.path() + "/" + name, line});
  }
  writePage(folder.path() + "/page", "", std::vector{Timeline{.findings = {finding}}});
  const std::string page = contentsOf(folder.path() + "/page");
  EXPECT_THAT(page, HasSubstr("a.cpp:2\n</span><code>&lt;in a.cpp&gt;\n</code>"));
  EXPECT_EQ(page.find("<code>"), page.rfind("<code>"));
}

TEST(CiReport, AnnotatesTheUsersInnermostLine) {
  CiReport ci;
  ci.addFinding(crash());
  EXPECT_THAT(ci.annotations(), testing::StartsWith("::error file=a.cpp,line=12,title=crash::"));
  EXPECT_THAT(ci.junit("tenure"), HasSubstr("<system-err>&lt;last words&gt;\n</system-err>"));
}

TEST(CiReport, ReplacesWhatXmlCannotHold) {
  CiReport ci;
  ci.addPass("é\xEF\xBF\xBE\xEF\xBF\xBF\x01\xED\xA0\x80<\xC3");
  EXPECT_THAT(ci.junit("tenure"), HasSubstr("\"é\uFFFD\uFFFD?\uFFFD\uFFFD\uFFFD&lt;\uFFFD\""));
}

} // namespace
} // namespace tenure::report
