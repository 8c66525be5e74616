// The core's limits, and what it makes of drivers and fat binaries that no scenario has.
#include "metered.h"

#include <gmock/gmock.h>

namespace tenure::test {
namespace {

class CoreLimits : public Metered {
protected:
  static auto failsWith(const std::string &text) {
    return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
  }
  CallSite named(std::string_view kernel) { return {runtime.kernelId(kernel), LibraryId::Any, ""}; }
  Queue queueOn(std::size_t device) { return runtime.defaultContext(device).createQueue(device); }
};

TEST_F(CoreLimits, ADeviceThatIsNotThereIsRefused) {
  const std::size_t none = runtime.devices().size();
  EXPECT_THAT([&] { runtime.createContext({&none, 1}); }, failsWith("no device 4"));
  EXPECT_THAT([&] { runtime.defaultContext(none); }, failsWith("no device 4"));
  EXPECT_THAT([&] { runtime.hasDoubles(none); }, failsWith("no device 4"));
  int program = 0;
  EXPECT_THAT([&] { runtime.defaultContext(0).adopt({"K", {&program}, {}, {}}, 0); },
              failsWith("null handle"));
}

TEST_F(CoreLimits, AnErrorWithNoCallerAndNoHandlerIsPrinted) {
  testing::internal::CaptureStderr();
  __sycl_register_lib(kept.emplace_back(writeContainer({"A", {light({"K"})}})).data(), 40);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              testing::ContainsRegex("^tenure: .*truncated"));
}

TEST_F(CoreLimits, ALibraryIsRegisteredOnceAndOnlyItsSyclImagesCount) {
  DeviceImage openMp = light({"L"});
  openMp.forSycl = false;
  const void *library = load({light({"K"}), openMp});
  EXPECT_EQ(runtime.kernelIds().size(), 1U);
  EXPECT_THAT([&] { runtime.registerLibrary(library, kept.back().size()); },
              failsWith("already registered"));
}

TEST_F(CoreLimits, ADeviceLibraryIsSharedOnlyIfItIsTheSameAndHasOnlyFunctions) {
  DeviceImage support = light({});
  support.deviceLibrary = "S";
  DeviceImage changed = support;
  changed.code = light({}).code;
  load({support});
  load({support});
  load({changed});
  EXPECT_EQ(runtime.snapshot().images.size(), 2U);
  changed.globals = {"x"};
  support.kernels = {{"K", {}}};
  for (const DeviceImage &bad : {support, changed})
    EXPECT_THAT([&] { load({bad}); }, failsWith("has kernels or globals"));
}

TEST_F(CoreLimits, ALaunchIsRefusedPastTheLimitsOfArgumentsAndLocalMemory) {
  DeviceImage image = light({"K", "L"});
  image.kernels[0].traits.eliminated = 1;
  load({image});
  meter->launches = [](const Launch &) {};
  const std::vector many(limits::arguments + 1, Argument::of(limits::arguments));
  EXPECT_THAT([&] { queueOn(0).launch(named("K"), {.arguments = many}); },
              failsWith("limit of 64"));
  queueOn(0).launch(named("L"), {.arguments = many, .localMemory = 40'000});
  EXPECT_THAT([&] { queueOn(3).launch(named("L"), {.localMemory = 40'000}); }, failsWith("32 KiB"));
}

TEST_F(CoreLimits, AssertRecordsAreReusedAndTheirNumberIsBounded) {
  DeviceImage image = light({"K"});
  image.kernels[0].traits.asserts = true;
  load({image});
  meter->launches = [](const Launch &) {};
  const Queue queue = queueOn(0);
  for (int launches = 0; launches < 1100; ++launches)
    queue.launch(named("K"), {});
  EXPECT_EQ(meter->allocations, 1024);
  EXPECT_EQ(meter->calls(Op::SyncQueue), 1);
}

TEST_F(CoreLimits, ALargeUploadIsWaitedForBeforeTheNext) {
  const std::vector<char> host(std::size_t{1} << 18);
  void *memory = runtime.defaultContext(0).allocate(MemoryKind::Device, host.size(), 0);
  const Queue queue = queueOn(0);
  queue.copy(memory, host.data(), host.size());
  queue.copy(memory, host.data(), host.size());
  EXPECT_EQ(meter->calls(Op::SyncQueue), 1);
  queue.wait();
}

TEST_F(CoreLimits, ABuildThatWouldFailAgainIsTriedOnce) {
  for (const Errc code :
       {Errc::InvalidBinary, Errc::CompileFailure, Errc::AssembleFailure, Errc::LinkFailure}) {
    const void *library = load({light({"K"})});
    meter->failure = code;
    meter->failing = Op::CreateProgram;
    for (int round = 0; round < 2; ++round)
      EXPECT_THAT([&] { queueOn(0).kernel(named("K")); }, failsWith("injected"));
    runtime.unregisterLibrary(library);
  }
  EXPECT_EQ(meter->calls(Op::CreateProgram), 4);
}

TEST_F(CoreLimits, AnObjectFileIsJudgedByItsTargetAndAnyWillDoIfTheDevicesIsUnknown) {
  meter->describe = [](DeviceInfo &device) {
    if (device.target.arch == "sm_90" || device.target.arch == "gfx90a")
      device.target.arch = "";
  };
  const auto suits = [&](const char *arch, std::size_t device, bool asPtx = false) {
    DeviceImage image = light({"K"}, arch);
    image.exports = {"f"};
    image.code = kept.emplace_back(asPtx ? "//\n.target " + std::string(arch) + "\n"
                                         : mock::poseAs(image.target, "", /*objectFile=*/true));
    const void *library = load({image});
    const bool refused = testing::Value(
        [&] { runtime.defaultContext(device).bundle(named("K"), device); }, failsWith("suits"));
    runtime.unregisterLibrary(library);
    return !refused;
  };
  EXPECT_TRUE(suits("sm_80", 1) && !suits("sm_89", 1) && !suits("sm_75", 1) &&
              !suits("sm_89", 1, true));
  EXPECT_TRUE(suits("sm_100", 0) && suits("sm_100", 0, true) && suits("gfx1100", 2) &&
              !suits("sm_90", 2));
}

} // namespace
} // namespace tenure::test
