// The adapter, and what SYCL says through it, on strained_liboffload.cpp.
#include "support.h"
#include "sycl/tenure/queue.h"
#include "tenure/runtime.h"

#include <dlfcn.h>
#include <numeric>
#include <thread>

namespace tenure::test {
namespace {

using namespace testing;

class Adapter : public Test {
protected:
  template <class Function> static Function *strainedFunction(const char *name) {
    static void *const library = dlopen(TENURE_STRAINED, RTLD_NOW);
    return reinterpret_cast<Function *>(dlsym(library, name));
  }
  static bool failQuery(int nth) { return strainedFunction<bool(int)>("failQuery")(nth); }
  static void poseAsReal(const std::string &driver) {
    strainedFunction<void(const char *)>("poseAsReal")(driver.c_str());
  }
  void TearDown() override { poseAsReal(""); }

  std::string library(const std::string &soname, const std::string &text,
                      const std::string &flags = "") {
    folder.write("text.c", text);
    folder.run("clang -shared -fPIC -nostdlib text.c " + flags + " -Wl,-soname," + soname + " -o " +
               soname);
    return folder / soname;
  }

  static Runtime::Options strained() {
    return {.start = [] { return startLiboffload(TENURE_STRAINED); },
            .toolchain = systemToolchain({})};
  }

  Folder folder;
  const Source source{"TENURE_KERNEL(k, int *out;) { *out = 1; }", {}};
};

TEST_F(Adapter, AFailedDeviceQueryIsAnErrorThatNamesIt) {
  for (int nth = 1;; ++nth) {
    const Runtime runtime(strained());
    failQuery(nth);
    try {
      EXPECT_THAT(runtime.createContext(std::array<std::size_t, 2>{0, 1}).native().address,
                  NotNull());
    } catch (const Error &error) {
      // The runtime takes the mock in place of a liboffload that is `Unavailable`.
      ASSERT_EQ(error.code(), Errc::OutOfResources);
      ASSERT_THAT(error.what(), ContainsRegex("olGet[A-Za-z]+ failed: strained"));
      continue;
    }
    EXPECT_FALSE(failQuery(0)) << "query " << nth << " failed in silence";
    EXPECT_THAT(runtime.devices(), SizeIs(4));
    EXPECT_EQ(runtime.devices()[0].facts.megahertz, 0) << "a plugin may lack a query";
    return;
  }
}

TEST_F(Adapter, SyclGivesTheDriversAnswers) {
  Runtime runtime(strained());
  const Runtime::Scope scope(runtime);
  const sycl::device device;
  EXPECT_FALSE(device.has(sycl::aspect::fp64));
  const sycl::kernel kernel =
      sycl::link(sycl::ext::tenure::compile_source(sycl::context(device), {device}, source.text))
          .ext_tenure_get_kernel("k");
  using Largest = sycl::info::kernel_device_specific::work_group_size;
  EXPECT_EQ(kernel.get_info<Largest>(device), 384);
  failQuery(1);
  EXPECT_THAT([&] { kernel.get_info<Largest>(device); },
              ThrowsMessage<sycl::exception>(HasSubstr("strained")));
}

TEST_F(Adapter, ALibraryIsRefusedUnlessItsNameAndItsFunctionsAreOfOneKnownVersion) {
  const auto starts = [&](const char *soname, const char *text, const std::string &flags = "") {
    return [path = library(soname, text, flags + " -Wl,--no-as-needed " TENURE_STRAINED)] {
      std::ignore = startLiboffload(path)->shutDown();
    };
  };
  EXPECT_THAT(starts("libLLVMOffload.so.99.0", ""), fails(Errc::Unsupported, "LLVM 99's"));
  EXPECT_THAT(starts("libLLVMOffload.so.98.0", "", "-fuse-ld=lld -Wl,-z,rodynamic"),
              fails(Errc::Unsupported, "LLVM 98's"));
  EXPECT_THAT(starts("libLLVMOffload.so.23.9", ""),
              fails(Errc::Unsupported, "its name says LLVM 23"));
  EXPECT_THAT(starts("libpartly.so", "void olQueryQueue(void) {}"),
              fails(Errc::Unsupported, "has no olMemAllocAligned"));
  EXPECT_NO_THROW(starts("libLLVMOffload.so.22.9", "")());
  const std::string marksOnly =
      library("libmarks.so", "int olInit, olMemRegister, olMemUnregister, olGetMemInfo;");
  EXPECT_THAT([&] { startLiboffload(marksOnly); }, fails(Errc::Unavailable, "it has no ol"));
}

TEST_F(Adapter, ARefusalNamesTheLibraryThatWasFoundWithoutAPath) {
  GTEST_FLAG_SET(death_test_style, "threadsafe"); // A new process has loaded no other.
  const std::string impostor = library("libLLVMOffload.so.22.1", "");
  const auto start = [&] {
    dlopen(impostor.c_str(), RTLD_NOW);
    std::filesystem::remove_all(folder.path());
    try {
      startLiboffload("");
    } catch (const Error &error) {
      std::fputs(error.what(), stderr);
    }
    _Exit(0);
  };
  EXPECT_EXIT(start(), ExitedWithCode(0), "libLLVMOffload.so.22.1 is not liboffload");
}

TEST_F(Adapter, AContextTakesOnlyItsOwnDevices) {
  const std::shared_ptr<Offload> offload = startLiboffload(TENURE_STRAINED);
  const std::vector<DeviceInfo> devices = offload->devices().value;
  const ContextHandle context = offload->createContext({&devices[0].handle, 1}).value;
  const DeviceHandle other = devices[1].handle;
  EXPECT_EQ(offload->createContext({}).status.code, Errc::InvalidSize);
  EXPECT_EQ(offload->createQueue(context, other).status.code, Errc::InvalidDevice);
  EXPECT_EQ(offload->createProgram(context, other, "x").status.code, Errc::InvalidDevice);
  EXPECT_EQ(offload->allocate(context, other, MemoryKind::Device, 1).status.code,
            Errc::InvalidDevice);
  EXPECT_TRUE(offload->destroyContext(context).ok() && offload->shutDown().ok());
}

TEST_F(Adapter, ARealNvidiaDeviceIsAskedOfCudaAndFillsLongPatternsWithAKernel) {
  poseAsReal(library("libcuda.so.1", R"(
    unsigned flags = 0x14;
    int cuDeviceGet(int *device, int ordinal) { return *device = ordinal; }
    int cuDeviceGetAttribute(int *value, int which, int device) { *value = which - 67; return 0; }
    int cuDevicePrimaryCtxGetState(int device, unsigned *now, int *active) { *now = flags; return 0; }
    int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned now) { flags = now; return 0; })"));
  const Runtime runtime(strained());
  EXPECT_EQ(runtime.devices()[0].compileTarget.arch, "sm_89");
  EXPECT_EQ(runtime.devices()[1].target.arch, "") << "CUDA refuses that one";
  EXPECT_THAT(runtime.devices(), ElementsAre(Field(&DeviceInfo::platform, "CUDA"), _,
                                             Field(&DeviceInfo::platform, "AMDGPU"),
                                             Field(&DeviceInfo::platform, "Level Zero")));
  EXPECT_EQ(runtime.devices()[2].compileTarget.family(), Family::Amd);
  EXPECT_EQ(runtime.devices()[3].compileTarget.family(), Family::SpirV);
  auto *flags =
      static_cast<unsigned *>(dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), "flags"));
  EXPECT_EQ(*flags, 0x10U);

  *flags = 0x14;
  Runtime(strained()).devices();
  EXPECT_EQ(*flags, 0x14U) << "a program that had loaded CUDA keeps its way of waiting";

  const auto launchesToFill = [](const Context &context, std::size_t period, std::size_t count) {
    std::vector<unsigned char> pattern(period);
    std::iota(pattern.begin(), pattern.end(), 1);
    std::vector<unsigned char> wanted((period * count) + 1);
    repeat(std::as_bytes(std::span(pattern)), wanted.data(), period * count);
    auto *memory =
        static_cast<unsigned char *>(context.allocate(MemoryKind::Shared, wanted.size(), 0));
    std::fill_n(memory, wanted.size(), 0);
    const Queue queue = context.createQueue(0);
    queue.fill(memory, std::as_bytes(std::span(pattern)), period * count);
    queue.wait();
    EXPECT_EQ(std::vector(memory, memory + wanted.size()), wanted);
    return strainedFunction<int()>("takeFillLaunches")();
  };
  const Context refusing = runtime.createContext(std::array<std::size_t, 1>{0});
  failQuery(1);
  EXPECT_EQ(launchesToFill(refusing, 8, 8) + launchesToFill(refusing, 8, 8), 0);
  const Context context = runtime.defaultContext(0);
  EXPECT_EQ(launchesToFill(context, 4, 100) + launchesToFill(context, 8, 2) +
                launchesToFill(context, 100, 1),
            0);
  failQuery(1);
  EXPECT_EQ(launchesToFill(context, 12, 9) + launchesToFill(context, 100, 3), 2);
  EXPECT_FALSE(failQuery(0)) << "the kernel was built again";
}

TEST_F(Adapter, TwoInOneProcessNeverMakeProgramsAtOnce) {
  const auto tools = systemToolchain({});
  const Target target = Target::named("x86_64");
  const std::string image = tools->link(std::array{tools->compile(source, target).code}, target);
  const auto makePrograms = [&](const std::shared_ptr<Offload> &offload) {
    const DeviceHandle device = offload->devices().value.at(0).handle;
    const ContextHandle context = offload->createContext({&device, 1}).value;
    for (int round = 0; round < 20; ++round) {
      const Result<ProgramHandle> program = offload->createProgram(context, device, image);
      EXPECT_TRUE(program.status.ok() && offload->destroyProgram(program.value).ok());
    }
    EXPECT_TRUE(offload->destroyContext(context).ok() && offload->shutDown().ok());
  };
  const std::jthread first(makePrograms, startLiboffload(TENURE_STRAINED));
  const std::jthread second(makePrograms, startLiboffload(TENURE_STRAINED));
}

} // namespace
} // namespace tenure::test
