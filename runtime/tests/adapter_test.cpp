// The adapter, and what SYCL says through it, on strained_liboffload.cpp.
#include "support.h"
#include "sycl/tenure/queue.h"
#include "tenure/runtime.h"

#include <dlfcn.h>
#include <thread>

namespace tenure::test {
namespace {

using namespace testing;

class Adapter : public Test {
protected:
  static bool failQuery(int nth) {
    static void *const library = dlopen(TENURE_STRAINED, RTLD_NOW);
    return reinterpret_cast<bool (*)(int)>(dlsym(library, "failQuery"))(nth);
  }

  static Runtime::Options strained() {
    return {.start = [] { return startLiboffload(TENURE_STRAINED); },
            .toolchain = systemToolchain({})};
  }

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
