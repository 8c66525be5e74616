// The core API. It runs in a copy of ../stored.
#include <tenure/device_code.h>
#include <tenure/mock/mock.h>
#include <tenure/runtime.h>

#include <gmock/gmock.h>

#include <bit>
#include <fstream>
#include <sstream>

using namespace tenure;
using namespace testing;

namespace {

std::string stored(const char *name) {
  return (std::ostringstream() << std::ifstream(name, std::ios::binary).rdbuf()).str();
}

struct Core : Test {
  Runtime runtime{{.start = [] {
                     std::shared_ptr<Offload> devices = mock::Mock::create({.chooser = nullptr});
                     check(devices->init(), "start");
                     return devices;
                   },
                   .toolchain = systemToolchain(Settings::fromEnvironment()),
                   .cache = CachePolicy::parse("4"),
                   .report = [](const std::exception &) { FAIL(); }}};
  const Context context = runtime.createContext(std::array<std::size_t, 1>{0});
  const Queue queue = context.createQueue(0);
  int *data = static_cast<int *>(context.allocate(MemoryKind::Shared, 256, 0, 128));
};

// The kernel is `data[item.get_global_id(0)] = sycl::reduce_over_group(item.get_group(), by, plus)`.
TEST_F(Core, RunsDeviceCodeThatTheReleaseCompiled) {
  const std::string binary = stored("compiled.fatbin");
  const LibraryId library = runtime.registerLibrary(binary.data(), binary.size());
  EXPECT_EQ(runtime.library(binary.data()), library);
  const CallSite site{.kernel = runtime.kernelId("_ZTS3Sum"), .library = library, .location = "a:1"};
  const struct {
    int *data;
    int by;
  } closure{data, 3};
  void *const noAsserts = nullptr;
  const std::array arguments{Argument::of(closure), Argument::of(noAsserts)};
  const std::uint64_t mark = queue.launch(
      site, {.arguments = arguments, .groups = {1, 1, 1}, .groupSize = {64, 1, 1}, .localMemory = 0});
  queue.event(mark).wait();
  EXPECT_THAT(std::vector(data, data + 64), Each(192));

  EXPECT_EQ(queue.kernel(site).id(), site.kernel);
  EXPECT_THAT(context.bundle(site, 0).kernelIds(), ElementsAreArray(runtime.kernelIds()));
  const Snapshot snapshot = runtime.snapshot();
  EXPECT_EQ(snapshot.programs.at(0).state, Snapshot::Program::State::Ready);
  EXPECT_EQ(snapshot.programs.at(0).context, context.id());
  EXPECT_EQ(snapshot.symbols.at(snapshot.warmKernels.at(0).symbol).name, "_ZTS3Sum");
  EXPECT_EQ(snapshot.definitions.at(0).callSite, "a:1");
  EXPECT_EQ(snapshot.images.at(0).library, snapshot.libraries.at(0).id);
  EXPECT_EQ(snapshot.counters.builds, 1);
  EXPECT_THAT(describeSharedNames(snapshot), IsEmpty());
  runtime.unregisterLibrary(binary.data());
  EXPECT_THAT([&] { queue.launch(site, {}); }, Throws<Error>(Property(&Error::code, Errc::NotFound)));
}

TEST_F(Core, CompilesLinksAndRunsSourceText) {
  const std::array objects{
      context.compile({"TENURE_IMPORT int f(); TENURE_KERNEL(k, int *out;) { *out = f(); }", {}}, 0),
      context.compile({"TENURE_GLOBAL(int, n, N); TENURE_EXPORT int f() { return n; }", {"-DN=7"}}, 0)};
  const Kernel kernel = ObjectBundle::link(objects).kernel(kernelSymbol("k"));
  queue.launch(kernel, {std::array{Argument::of(data)}});
  queue.wait();
  EXPECT_EQ(*data, 7);
  const NativeKernel native{"k", kernel.nativeProgram(), kernel.nativeSymbol(), [] {}};
  EXPECT_EQ(context.adopt(native, 0).id().name(), "k");
}

TEST_F(Core, OrdersMemoryCommands) {
  const int nine = 9;
  int copied = 0, seen = 0;
  queue.fill(data, std::as_bytes(std::span(&nine, 1)), 256);
  const Queue other = context.createQueue(0);
  other.waitFor(queue.event(queue.mark()));
  other.copy(&copied, data + 63, sizeof copied);
  other.call([&] { seen = copied; });
  other.wait();
  other.checkAsserts();
  EXPECT_TRUE(other.event().finished());
  EXPECT_EQ(seen, 9);
  EXPECT_EQ(context.allocation(data + 1)->size, 256);
  EXPECT_THROW(queue.read(Global{"absent", LibraryId::Any}, 0, {}), Error);
  context.free(data);
}

TEST(Stored, ContainersOfBothVersionsOpen) {
  for (const char *name : {"version-1.fatbin", "version-2.fatbin"}) {
    const std::string bytes = stored(name);
    const FatBinary binary = readContainer(bytes);
    EXPECT_EQ(binary.images.at(0).kernels.at(0).name, "K");
    EXPECT_EQ(readFile(bytes).binaries.at(0).images, binary.images);
    EXPECT_EQ(readRegistration(bytes.data(), bytes.size()).images, binary.images);
    EXPECT_EQ(readContainer(writeContainer(binary)).images, binary.images);
  }
}

// The linker in tools/ writes what is in $LINKED, which is unset, so only the entry has this text.
TEST(Stored, ADiskCacheEntryIsFound) {
  const auto tools = systemToolchain({.diskCache = "cache", .toolFolders = {"tools"}});
  EXPECT_EQ(tools->link(std::array<std::string, 1>{"object"}, Target::named("x86_64")),
            "linked by the release");
}

TEST(Settings, EveryVariableIsRead) {
  const std::pair<const char *, const char *> variables[]{
      {"TENURE_OFFLOAD", "liboffload"}, {"TENURE_LIBOFFLOAD", "a"},       {"TENURE_CACHE", "off"},
      {"TENURE_DISK_CACHE", "b"},       {"TENURE_DISK_CACHE_LIMIT", "3"}, {"TENURE_TOOLS", "c:d"}};
  for (const auto &[name, value] : variables)
    setenv(name, value, 1);
  const Settings settings = Settings::fromEnvironment();
  for (const auto &[name, value] : variables)
    unsetenv(name);
  EXPECT_THAT(settings.offload + settings.liboffload + settings.diskCache, "liboffloadab");
  EXPECT_FALSE(settings.cache.enabled());
  EXPECT_EQ(settings.diskCacheBytes, 3 << 20);
  EXPECT_THAT(settings.toolFolders, ElementsAre("c", "d"));
}

// A class that is already compiled has no slot for one more method. Add it to another interface, as
// `OffloadQueries` is, or raise the version of the ABI.
template <class Base> struct Longer : Base {
  virtual void next() {}
};

// In the Itanium C++ ABI, a pointer to a virtual method starts with 1 plus its offset in the table.
TEST(Abi, VirtualMethodsKeepTheirSlots) {
  const auto inOrder = [](auto... methods) {
    std::size_t slot = 2; // The destructor has two.
    return ((std::bit_cast<std::array<std::size_t, 2>>(methods)[0] == 1 + 8 * slot++) && ...);
  };
  using O = Offload;
  EXPECT_TRUE(inOrder(&O::init, &O::shutDown, &O::devices, &O::createContext, &O::destroyContext,
                      &O::isValidBinary, &O::createProgram, &O::destroyProgram, &O::getSymbol,
                      &O::globalStorage, &O::createQueue, &O::destroyQueue, &O::syncQueue,
                      &O::queryQueue, &O::createEvent, &O::destroyEvent, &O::syncEvent,
                      &O::waitEvent, &O::allocate, &O::free, &O::copy, &O::fill, &O::launchKernel,
                      &O::launchHostFunction, &Longer<O>::next));
  EXPECT_TRUE(inOrder(&Toolchain::compile, &Toolchain::link, &Longer<Toolchain>::next));
}

struct OwnToolchain final : Toolchain {
  DeviceObject compile(const Source &source, const Target &) override { return {source.text, {}}; }
  std::string link(std::span<const std::string> objects, const Target &) override {
    return objects[0];
  }
};
static_assert(!std::is_abstract_v<OwnToolchain>, "a new method of Toolchain needs a default");

} // namespace
