#include "tenure/scenarios/scenario.h"

#include <gmock/gmock.h>

#include <regex>
#include <set>

namespace tenure::scenario {
namespace {

using namespace testing;

constexpr const char *clean = R"(cache 2
library A kernels K L for sm_90 asserts K
load A
context C on gpu0 gpu1
queue Q in C on gpu1
parallel
  thread
    launch K from A on Q failing
      with switch to thread 2 at createProgram 1
      with reuse at new
  thread
    unload A
end
expect ran A for sm_90
)";

std::string replaced(const char *pattern, const char *with) {
  return std::regex_replace(clean, std::regex(pattern), with);
}

void expectMistake(const std::string &text, const std::string &message) {
  EXPECT_THAT([&] { read(text, "f"); }, ThrowsMessage<model::InvalidStep>(HasSubstr(message)))
      << text.substr(0, 200);
}

TEST(Format, HowAFileWasSavedOrTypedChangesNothing) {
  std::string unterminated = clean;
  unterminated.pop_back();
  for (const std::string &text :
       {std::string(clean), "\xEF\xBB\xBF" + replaced("\n", "\r\n"), replaced("\n", "\r"),
        replaced("\n", " # why\n\n"), replaced(" ", "\t"), replaced(" ", "\xC2\xA0"),
        replaced("\n +", "\n"), unterminated, replaced("launch", "LAUNCH"),
        replaced("thread", "Thread"), replaced("gpu", "GPU"), replaced("for sm_90", "FOR SM_90"),
        replaced("createProgram", "createprogram")})
    EXPECT_EQ(write(read(text, "f")), clean) << text;
}

TEST(Format, AMistakeGetsItsLineAndWhatWasExpected) {
  expectMistake(replaced("load A\ncon", "lod A\ncon"), "f:3: expected one of cache,");
  expectMistake(replaced("load A\ncon", "load a\ncon"), "f:3: expected the name of a library");
  expectMistake(replaced("K L", "K, L"), "f:2: expected a name with no commas");
  expectMistake(replaced("for sm_90 ", "for sm_12 "), "f:2: expected x86_64,");
  expectMistake(replaced("gpu0", "gpu9"), "f:4: expected a device");
  expectMistake(replaced("launch K", "launch M"), "f:8: expected the name of a kernel");
  expectMistake(replaced("on Q", "on C"), "f:8: expected a queue, but C is a context");
  expectMistake(replaced("failing", "quickly"), "f:8: expected the end of the line, not 'quickly'");
  expectMistake(replaced("    unload A", "load A"), "f:12: another thread runs code of A");
  expectMistake(replaced("end\n", ""), "f:6: expected an 'end'");
  expectMistake(replaced("ran A", "ran B"), "f:14: expected a library");
  expectMistake(replaced("ran A for sm_90", "ran A for sm_12"), "f:14: expected x86_64,");
  expectMistake("context C on gpu0\r\ndrop C\r\ndrop C", "f:3: C has been dropped");
  const std::string memory = "context C on gpu0\nqueue Q in C\nallocate M in C as Shared\n";
  expectMistake(memory + "allocate N in C as pinned",
                "f:4: expected 'device', 'host', 'shared' or 'pageable'");
  expectMistake(memory + "free M\nfetch M on Q", "f:5: M has been freed");
  expectMistake(memory + "context D on gpu0\nqueue R in D\nfetch M on R",
                "f:6: M and R are of different contexts");
  expectMistake(memory + "parallel\nthread\nfetch M on Q\nthread\nfree M",
                "f:8: another thread of this block uses M");
  expectMistake("parallel\nthread\nfork", "f:3: this line must stand outside");
  expectMistake("\x1b[1mload A", "colour codes");
  expectMistake("expect error", "f:1: there is no step above");
  expectMistake(std::string("\xFF\xFEl\0o\0", 6), "UTF-16");
}

std::vector<std::string> warningsOf(const std::string &text) {
  return probableTypos(read(text, "f"), "f");
}

TEST(Format, ANameThatWasProbablyMeantAsSomethingElseGetsAWarning) {
  EXPECT_THAT(
      warningsOf("\r\nlibrary A kernels K import F"),
      ElementsAre(
          "f:2: warning: 'import' is read as one of the 'kernels'; did you mean 'imports'?"));
  for (const auto &[words, meant] : {std::pair("global X", "'globals'"),
                                     {"Export F", "'exports'"},
                                     {"imports: F", "'imports'"},
                                     {"exports F improts G", "'imports'"},
                                     {"unbuildabel", "'unbuildable'"},
                                     {"on SM_90", "'for SM_90'"},
                                     {"// the first global", "'#'"},
                                     {"L// second", "'#'"},
                                     {"/* old */", "'#'"},
                                     {"-- old", "'#'"}})
    EXPECT_THAT(warningsOf(std::string("library A kernels K ") + words),
                ElementsAre(HasSubstr(meant)));
  for (const char *text : {clean, "library A kernels kernel foo far kernel2 local1 globals global",
                           "library A kernels K import\nid I of import"})
    EXPECT_THAT(warningsOf(text), IsEmpty());
  expectMistake("library A kernels K global X\nread X on Q", "declares X\nf:1: warning: 'global'");
}

TEST(Format, EveryStepOfTheTableIsWrittenAsItIsRead) {
  constexpr const char *every = R"(cache off
capacity 3
support S exports F
library A kernels K imports F globals X brings S
image of A kernels L
load A
context C on gpu0
queue Q in C
launch K on Q
expect ran A
wait Q
id I of K
run I on Q failing
bundle U of K from A in C on gpu0
compile V in C kernels M
build E from U
link W from U V
kernel H of K in E
adopt N in C borrowed
write 7 to X from A on Q
read X on Q
expect value 7
allocate P in C as host
allocate O in C
fill P with 0 on Q
copy P to O on Q
fetch O on Q
default D on gpu0
prepare Hp of K from A on Q
compute O with K on Q
check Q
inspect H
list
misuse O on Q
free P if-idle
call on Q
event Ev of Q
poll Ev
await Ev on Q
drop Ev
ordered Ga in C in-order
concurrent Gb in C
task Ta on Ga throwing
gate Tb on Gb after Ta
transfer Tc on Ga after Ta Tb
open Tb
join Tc
status Tc
buffer Ba with 10
buffer Bb over constant final-data
slice Bc of Ba cells 2 3
store Td on Ga to Bc cells 1 1 with 20 keeping after Ta
peek Te on Gb at Ba
move Tf on Ga from Bc to Bb
visit Tg on Gb to Bb with 30 throwing
access Ba cells 4 4
hold Ha of Bb with 40 no-init
exit on Gb
fork
recover
unload A
expect programs 0
exit
expect error naming K
)";
  const Scenario scenario = read(every, "f");
  EXPECT_EQ(write(scenario), every);
  std::set<model::Verb> verbs;
  for (const Line &line : scenario.lines)
    verbs.insert(line.step.verb);
  EXPECT_THAT(verbs, SizeIs(model::stepTable.size()));
}

TEST(Format, PastALimitIsRefusedByName) {
  std::string block = "parallel\n";
  for (unsigned thread = 0; thread < limits::threads; ++thread)
    block += "thread\nrecover\n";
  EXPECT_THAT(read(block + "end", "f").lines, SizeIs(64));
  expectMistake(block + "thread\nend", "limit of 64 threads");
  expectMistake(std::string(limits::bytes + 1, '\n'), "limit of 16 MiB");
  expectMistake("library A kernels " + std::string(70'000, 'k'), "limit of 64 KiB");
}

} // namespace
} // namespace tenure::scenario
