#include "support.h"
#include "tenure/runtime.h"

#include <cstring>
#include <dlfcn.h>

namespace tenure::test {
namespace {

using namespace testing;

FatBinary sample() {
  return {"libsample.so",
          {{.target = Target::named("sm_90"),
            .code = "first",
            .kernels = {{"K", {3, 0b101, 1, true}}, {"L", {}}},
            .exports = {"f"},
            .imports = {"g", "h"},
            .globals = {"x"}},
           {.target = Target::named("spirv64"),
            .code = "second",
            .exports = {"g"},
            .deviceLibrary = "bfloat16"}}};
}

std::string patched(std::size_t offset, std::uint64_t value) {
  std::string bytes = writeContainer(sample());
  std::memcpy(&bytes[offset], &value, sizeof value);
  return bytes;
}

std::string replaced(std::string_view from, std::string_view to) {
  std::string bytes = writeContainer(sample());
  return bytes.replace(bytes.find(from), from.size(), to);
}

void expectRefused(const std::string &bytes, const std::string &cause) {
  EXPECT_THAT([&] { readContainer(bytes); }, fails(Errc::InvalidBinary, cause));
}

TEST(Container, KeepsEverythingThatWasWritten) {
  const std::string bytes = writeContainer(sample());
  const FatBinary read = readContainer(bytes);
  EXPECT_EQ(read.name, "libsample.so");
  EXPECT_EQ(read.images, sample().images);
}

TEST(Container, OfVersionOneStillOpens) {
  const std::string stored = contents("runtime/tests/data/version-1.fatbin");
  EXPECT_EQ(readContainer(stored).images, sample().images);
}

TEST(Container, OfVersionTwoHoldsManyImagesAndATableOfSymbols) {
  const std::string stored = contents("runtime/tests/data/version-2.fatbin");
  const std::vector<DeviceImage> images{
      {.target = Target::named("spirv64"), .code = "first", .kernels = {{"K", {}}, {"Long", {}}}},
      {.target = Target::named("sm_90"), .code = "second", .kernels = {{"K", {}}}}};
  EXPECT_EQ(readRegistration(stored.data(), stored.size()).images, images);
  EXPECT_THAT(readContainer(stored + writeContainer(sample())).images, SizeIs(4));
  for (std::size_t size = 0; size < stored.size(); ++size)
    expectRefused(stored.substr(0, size), "bad fat binary");
  const std::size_t table = stored.find(std::string_view("\2\0\0\0\x14", 5));
  expectRefused(std::string(stored).replace(table + 4, 1, "\x7f"), "a symbol's name");
  expectRefused(std::string(stored).replace(24, 1, "\x7f"), "bad fat binary");
}

TEST(Container, CutAnywhereButBetweenEntriesIsRefused) {
  const std::string bytes = writeContainer(sample());
  const std::size_t boundary = writeContainer({"libsample.so", {sample().images[0]}}).size();
  for (std::size_t size = 0; size < bytes.size(); ++size)
    if (size != boundary)
      expectRefused(bytes.substr(0, size), "bad fat binary");
}

TEST(Container, NamesTheFieldThatIsCorrupt) {
  expectRefused(patched(0x04, 7), "version 7");
  expectRefused(patched(0x10, 1 << 20), "the record");
  expectRefused(patched(0x30, 1ULL << 60), "strings");
  expectRefused(patched(0x30, 200), "the string table");
  expectRefused(patched(0x40, 1 << 20), "the image");
  expectRefused(patched(0x48, 1 << 20), "does not end");
  expectRefused(replaced("local=1", "local=x"), "kernel K");
  expectRefused(replaced("K\nL\n", "KLM\n"), "more kernels");
}

TEST(Container, PastALimitIsRefusedByName) {
  const auto withKernels = [](std::vector<KernelInfo> kernels) {
    return writeContainer({"", {{.code = "x", .kernels = std::move(kernels)}}});
  };
  const std::string longest = withKernels({{std::string(limits::symbolName, 'k'), {}}});
  EXPECT_THAT(readContainer(longest).images, SizeIs(1));
  expectRefused(withKernels({{std::string(limits::symbolName + 1, 'k'), {}}}), "64 KiB");
  expectRefused(withKernels({limits::symbols + 1, {"k", {}}}), "1000000 symbols");
  const std::string one = withKernels({});
  std::string many;
  for (std::size_t i = 0; i <= limits::images; ++i)
    many += one;
  expectRefused(many, "100000 images");
}

TEST(File, ThatIsNoneIsRefused) {
  EXPECT_THAT([] { readFile("plain text"); }, fails(Errc::InvalidBinary, "not a fat binary"));
  EXPECT_THAT([] { readFile(""); }, fails(Errc::InvalidBinary, "empty"));
  EXPECT_THAT([] { readFile("\177ELF cut short"); }, fails(Errc::InvalidBinary, "bad object file"));
}

TEST(File, FromLlvmsOwnPackagerIsRead) {
  const Folder folder;
  folder.write("k.ptx", "//\n.version 8.0\n.target sm_80\n");
  folder.run(
      "llvm-offload-binary -o out --image=file=k.ptx,triple=nvptx64-nvidia-cuda,kind=sycl,symbols=K"
      " --image=file=k.ptx,triple=nvptx64-nvidia-cuda,arch=sm_70,kind=openmp");
  const FileContents file = readFile(contents(folder / "out"));
  ASSERT_THAT(file.binaries.at(0).images, SizeIs(2));
  const DeviceImage &sycl = file.binaries[0].images[0];
  EXPECT_EQ(sycl.target, Target::named("sm_80"));
  EXPECT_THAT(sycl.kernels, ElementsAre(KernelInfo{"K", {}}));
  EXPECT_FALSE(file.binaries[0].images[1].forSycl);
}

TEST(Descriptor, FromStockClangIsReadInAFileAndRegistersWhenLoaded) {
  const Folder folder;
  folder.write("k.cpp", R"(
    template <class Name, class Body> [[clang::sycl_kernel_entry_point(Name)]] void enter(Body body) { body(); }
    struct Stock;
    void use(int *out) { enter<Stock>([=] { *out = 1; }); })");
  folder.run("clang++ -fsycl -fPIC -c k.cpp && clang++ -fsycl -shared k.o -o k.so && "
             "llvm-ar rc k.a k.o");
  for (const char *unlinked : {"k.o", "k.a"})
    EXPECT_EQ(readFile(contents(folder / unlinked)).binaries.at(0).images.at(0).target.name(),
              "spirv64");
  const FileContents file = readFile(contents(folder / "k.so"));
  ASSERT_THAT(file.binaries, SizeIs(1));
  EXPECT_EQ(formatOf(file.binaries[0].images.at(0).code), ImageFormat::SpirV);
  EXPECT_THAT(file.binaries[0].images[0].kernels, ElementsAre(KernelInfo{"_ZTS5Stock", {}}));

  Runtime runtime(Runtime::Options{});
  const Runtime::Scope scope(runtime);
  void *library = dlopen((folder / "k.so").c_str(), RTLD_NOW);
  ASSERT_NE(library, nullptr) << dlerror();
  EXPECT_EQ(runtime.snapshot().libraries.at(0).name, folder / "k.so");
  const KernelId id = runtime.kernelId("_ZTS5Stock");
  dlclose(library);
  EXPECT_THAT(runtime.snapshot().symbols, IsEmpty());
  EXPECT_EQ(id.name(), "_ZTS5Stock");
}

TEST(Descriptor, WithANullPointerIsRefused) {
  const std::array<std::uint64_t, 4> descriptor{0x1'0001};
  EXPECT_THAT([&] { readRegistration(descriptor.data(), 0); }, fails(Errc::InvalidBinary, "null"));
  EXPECT_THAT([] { readRegistration(nullptr, 0); }, fails(Errc::InvalidBinary, "null"));
}

} // namespace
} // namespace tenure::test
