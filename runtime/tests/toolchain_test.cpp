#include "support.h"
#include "tenure/toolchain.h"

#include <sys/wait.h>
#include <unistd.h>

namespace tenure::test {
namespace {

using namespace testing;
namespace fs = std::filesystem;

Source importer() {
  return {"TENURE_IMPORT int twice(int); TENURE_GLOBAL(int, calls, 0);"
          "TENURE_KERNEL(K, int *out;) { *out = twice(++calls); }",
          {}};
}

Source exporter() { return {"TENURE_EXPORT int twice(int x) { return 2 * x; }", {}}; }

class ForTarget : public TestWithParam<const char *> {};

TEST_P(ForTarget, ObjectsCompileAndLink) {
  const Target target = Target::named(GetParam());
  const auto tools = systemToolchain({});
  // NOLINTNEXTLINE(bugprone-command-processor)
  const auto lacks = [](const char *query) { return std::system(query) != 0; };
  if (target.family() == Family::Nvidia && lacks("command -v ptxas && command -v nvlink"))
    GTEST_SKIP() << "ptxas and nvlink are not on the path";
  const DeviceObject object = tools->compile(importer(), target);
  EXPECT_THAT(object.kernels, ElementsAre(kernelSymbol("K")));
  const std::string image =
      tools->link(std::array{object.code, tools->compile(exporter(), target).code}, target);
  EXPECT_EQ(targetOf(image), target);
  EXPECT_THAT(image, HasSubstr(kernelSymbol("K")));
  if (target.family() != Family::X86) // There it is the loader that finds out.
    EXPECT_THAT([&] { tools->link(std::array{object.code}, target); },
                fails(Errc::LinkFailure, "twice"));
}

INSTANTIATE_TEST_SUITE_P(All, ForTarget, Values("x86_64", "sm_90", "gfx90a", "spirv64"));

TEST(Toolchain, GivesTheBuildLog) {
  EXPECT_THAT([] { systemToolchain({})->compile({"\nint x = y;", {}}, Target::named("x86_64")); },
              fails(Errc::CompileFailure, "source:2:9: error: use of undeclared identifier 'y'"));
}

TEST(Toolchain, NamesAMissingTool) {
  const auto tools = systemToolchain({.toolFolders = {"/nonexistent"}});
  EXPECT_THAT([&] { tools->compile({}, Target::named("x86_64")); },
              fails(Errc::ToolNotFound, "clang++"));
  for (const auto &[target, linker] :
       {std::pair("gfx90a", "ld.lld"), {"sm_90", "nvlink"}, {"spirv64", "spirv-link"}})
    EXPECT_THAT([&] { tools->link({}, Target::named(target)); }, fails(Errc::ToolNotFound, linker));
}

TEST(Toolchain, PassesAnOptionAsOneWord) {
  const Source source{R"(static_assert(sizeof(TEXT) == 14);)", {R"(-DTEXT="a; $(false) b")"}};
  EXPECT_THAT(systemToolchain({})->compile(source, Target::named("x86_64")).code,
              StartsWith("\177ELF"));
}

/// With a linker that copies its input and counts its runs.
class DiskCache : public Test {
protected:
  void SetUp() override {
    fs::permissions(
        folder.write("ld.lld", "#!/bin/sh\necho >> \"${0%/*}/runs\"\ncp \"$4\" \"$6\"\n"),
        fs::perms::owner_all);
  }

  std::string link(const std::string &object, const char *target = "x86_64") const {
    return systemToolchain(settings)->link(std::array{object}, Target::named(target));
  }
  std::size_t runs() const { return contents(folder / "runs").size(); }

  void linkThreeObjectsInFourProcesses() const {
    for (int process = 0; process < 4; ++process)
      if (fork() == 0) {
        for (int round = 0; round < 20; ++round)
          if (const std::string object(100'000, static_cast<char>('a' + (round % 3)));
              link(object) != object)
            _exit(1);
        _exit(0);
      }
    for (int status = 0; wait(&status) > 0;)
      EXPECT_EQ(status, 0);
  }

  std::vector<fs::path> entries() const {
    std::vector<fs::path> found;
    for (const auto &entry : fs::directory_iterator(settings.diskCache))
      if (entry.path().filename() != "llvmcache.timestamp")
        found.push_back(entry.path());
    return found;
  }

  Folder folder;
  Settings settings{.diskCache = folder / "cache", .toolFolders = {folder.path()}};
};

TEST_F(DiskCache, IsKeyedByContentAndTarget) {
  EXPECT_EQ(link("one"), "one");
  EXPECT_EQ(link("one"), "one");
  EXPECT_EQ(runs(), 1);
  EXPECT_EQ(link("two"), "two");
  EXPECT_EQ(link("two", "gfx90a"), "two");
  EXPECT_EQ(runs(), 3);
}

TEST_F(DiskCache, RebuildsADamagedEntry) {
  link("one");
  const std::string whole = contents(entries().at(0));
  EXPECT_THAT(whole, MatchesRegex("tenure-cache 1 [0-9a-f]{64}\none"));
  for (const std::string &damaged :
       {std::string(), whole.substr(0, whole.size() - 1), whole + "x"}) {
    std::ofstream(entries().at(0)) << damaged;
    EXPECT_EQ(link("one"), "one");
    EXPECT_EQ(contents(entries().at(0)), whole);
  }
}

TEST_F(DiskCache, StaysWithinItsLimitAndLeavesOtherFilesAlone) {
  settings.diskCacheBytes = 3500;
  fs::create_directory(settings.diskCache);
  folder.write("cache/notes.txt", std::string(9000, 'n'));
  for (char letter = 'a'; letter < 'i'; ++letter)
    link(std::string(1000, letter));
  EXPECT_THAT(entries(), AllOf(SizeIs(4), Contains(folder / "cache/notes.txt")));
}

TEST_F(DiskCache, ThatCannotBeWrittenFailsNoBuild) {
  settings.diskCache = folder.write("file", "") + "/cache";
  EXPECT_EQ(link("one"), "one");
}

TEST_F(DiskCache, ServesSeveralProcessesAtOnce) {
  linkThreeObjectsInFourProcesses();
  EXPECT_LE(runs(), 12);
}

TEST_F(DiskCache, IsNotMisreadWhileAnotherProcessPrunesIt) {
  settings.diskCacheBytes = 250'000;
  linkThreeObjectsInFourProcesses();
  link("last");
  EXPECT_THAT(entries(), SizeIs(Le(3)));
}

TEST_F(DiskCache, NoticesAChangedHeaderOrOption) {
  settings.toolFolders.clear();
  const auto compile = [&](const char *option) {
    const Source source{"#include \"n.h\"\nTENURE_EXPORT int f() { return N + M; }",
                        {"-I" + folder.path(), option}};
    return systemToolchain(settings)->compile(source, Target::named("x86_64")).code;
  };
  folder.write("n.h", "#define N 1");
  const std::string first = compile("-DM=1");
  EXPECT_EQ(compile("-DM=1"), first);
  EXPECT_THAT(entries(), SizeIs(1));
  compile("-DM=2");
  folder.write("n.h", "#define N 5");
  compile("-DM=1");
  EXPECT_THAT(entries(), SizeIs(3));
}

} // namespace
} // namespace tenure::test
