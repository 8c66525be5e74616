// Launches and bundles on each kind of device, with kernels that the mock acts out.
#include "metered.h"

#include <future>

namespace tenure::test {
namespace {

using sycl::bundle_state;
using sycl::errc;
using sycl::ext::tenure::get_kernel_id;

class LightKernels : public Metered {
protected:
  using Axes = std::array<std::uint32_t, 3>;
  enum Device : std::uint8_t { Nvidia, OlderNvidia, Amd, Intel };

  static sycl::device deviceAt(Device index) { return sycl::device::get_devices().at(index); }

  /// The groups, and their size, with which the device is given K over `space`.
  template <class Space> std::pair<Axes, Axes> shapeOn(Device index, const Space &space) {
    std::pair<Axes, Axes> seen;
    meter->launches = [&](const Launch &launch) { seen = {launch.groups, launch.groupSize}; };
    sycl::queue queue(deviceAt(index));
    const sycl::kernel kernel =
        sycl::get_kernel_bundle<bundle_state::executable>(queue.get_context())
            .get_kernel(get_kernel_id("K"));
    queue.submit([&](sycl::handler &commands) { commands.parallel_for(space, kernel); });
    return seen;
  }

  static sycl::event launch(sycl::queue &on, model::ProbeResult &result,
                            const sycl::event &after = {}) {
    return on.submit([&](sycl::handler &commands) {
      commands.depends_on(after);
      commands.set_args(&result, 0U, 0U);
      commands.ext_tenure_launch(sycl::nd_range<1>(1, 1), get_kernel_id("K"));
    });
  }
};

TEST_F(LightKernels, ARangeIsCutIntoGroupsThatDivideIt) {
  load({light({"K"})});
  EXPECT_EQ(shapeOn(Nvidia, sycl::range(1024)), std::pair(Axes{4, 1, 1}, Axes{256, 1, 1}));
  EXPECT_EQ(shapeOn(Nvidia, sycl::range(3, 5, 600)), std::pair(Axes{3, 5, 3}, Axes{200, 1, 1}));
  EXPECT_EQ(shapeOn(Nvidia, sycl::nd_range<2>({6, 8}, {3, 1})),
            std::pair(Axes{8, 2, 1}, Axes{1, 3, 1}));
}

TEST_F(LightKernels, EachVendorHasItsOwnLimitOfGroups) {
  load({light({"K"})});
  const auto isRefused = [&](Device index, sycl::range<2> groups, sycl::range<2> size) {
    return throws(errc::nd_range, "past the limit",
                  [&] { shapeOn(index, sycl::nd_range<2>(groups * size, size)); });
  };
  EXPECT_FALSE(isRefused(Nvidia, {UINT16_MAX, INT32_MAX}, {1, 2}));
  EXPECT_TRUE(isRefused(Nvidia, {UINT16_MAX + 1, 1}, {1, 1}));
  EXPECT_TRUE(isRefused(Nvidia, {1, UINT32_MAX}, {1, 1}));
  EXPECT_FALSE(isRefused(Intel, {UINT16_MAX + 1, 1}, {1, 1}));
  EXPECT_FALSE(isRefused(Amd, {1, UINT32_MAX}, {1, 1}));
  EXPECT_TRUE(isRefused(Amd, {1, INT32_MAX}, {1, 4}));
  const size_t deepest = deviceAt(Nvidia).get_info<sycl::info::device::max_work_item_sizes<3>>()[0];
  const sycl::range<3> tooDeep(deepest + 1, 1, 1);
  EXPECT_TRUE(throws(errc::nd_range, "in its dimension",
                     [&] { shapeOn(Nvidia, sycl::nd_range<3>(tooDeep, tooDeep)); }));
  EXPECT_TRUE(
      throws(errc::nd_range, "does not divide", [&] { shapeOn(Nvidia, sycl::nd_range<1>(1, 2)); }));
}

TEST_F(LightKernels, LocalAccessorsTogetherMustFitTheDevice) {
  sycl::queue queue;
  const size_t half = queue.get_device().get_info<sycl::info::device::local_mem_size>() / 2;
  queue.submit([&](sycl::handler &commands) {
    const sycl::local_accessor<char> first(half, commands);
    const sycl::local_accessor<char> second(half, commands);
    EXPECT_TRUE(throws(errc::memory_allocation, "local memory",
                       [&] { sycl::local_accessor<char>(1, commands); }));
  });
}

TEST_F(LightKernels, ARealDeviceDoesNotClaimWhatOnlyTheMockHas) {
  namespace info = sycl::info::device;
  meter->describe = [](DeviceInfo &device) {
    if (device.target.arch != "sm_86")
      device.compileTarget = device.target;
  };
  for (const Device index : {Nvidia, OlderNvidia, Amd, Intel}) {
    const sycl::device device = deviceAt(index);
    EXPECT_EQ(device.has(sycl::aspect::emulated), index == OlderNvidia);
    EXPECT_EQ(device.get_info<info::printf_buffer_size>() != 0, index < Amd);
    EXPECT_EQ(device.get_info<info::sub_group_sizes>().size(), 1U);
  }
}

TEST_F(LightKernels, TheMocksIntelDeviceHasSeveralSubGroupSizesAndLittleLocalMemory) {
  EXPECT_EQ(deviceAt(Intel).get_info<sycl::info::device::sub_group_sizes>(),
            (std::vector<size_t>{8, 16, 32}));
  EXPECT_EQ(deviceAt(Intel).get_info<sycl::info::device::local_mem_size>(), 32768U);
  EXPECT_GT(deviceAt(Amd).get_info<sycl::info::device::local_mem_size>(), 32768U);
}

TEST_F(LightKernels, ALaunchIsTimedAndKeepsItsPlaceBehindAHostTask) {
  const void *library = load({light({"K"})});
  std::array<model::ProbeResult, 3> results;
  sycl::queue timed(sycl::property::queue::enable_profiling{});
  EXPECT_NE(
      launch(timed, results[0]).get_profiling_info<sycl::info::event_profiling::command_end>(), 0U);

  sycl::queue ordered(sycl::property::queue::in_order{});
  std::promise<void> go;
  const sycl::event task = hostTask(ordered, [ready = go.get_future()] { ready.wait(); });
  launch(ordered, results[1]);
  launch(timed, results[2], task);
  EXPECT_EQ(meter->calls(Op::LaunchKernel), 1);
  runtime.unregisterLibrary(library);
  go.set_value();
  ordered.wait_and_throw();
  timed.wait_and_throw();
  EXPECT_EQ(results, (std::array{results[0], results[0], results[0]}))
      << "it was built when submitted";
  EXPECT_TRUE(throws(errc::invalid, "enable_profiling", [&] {
    task.get_profiling_info<sycl::info::event_profiling::command_submit>();
  }));
}

TEST_F(LightKernels, AnArgumentThatIsAnAccessorIsItsFirstElementOnTheDevice) {
  load({light({"K"})});
  sycl::buffer<model::ProbeResult> results(2);
  sycl::queue().submit([&](sycl::handler &commands) {
    commands.set_args(sycl::accessor(results, commands, sycl::range(1), sycl::id(1)), 0U, 1U);
    commands.ext_tenure_launch(sycl::nd_range<1>(1, 1), get_kernel_id("K"));
  });
  EXPECT_EQ(sycl::host_accessor(results)[1].value, model::probe::value(0, 0, 1));
}

TEST_F(LightKernels, AnIdIsOfOneLibraryOrOfTheOldest) {
  const void *first = load({light({"K"})});
  const void *second = load({light({"K", "L"})});
  const sycl::context in;
  const auto hasBoth = [&](const void *library) {
    return sycl::get_kernel_bundle<bundle_state::object>(in, {get_kernel_id("K", library)})
        .has_kernel(get_kernel_id("L"));
  };
  EXPECT_FALSE(hasBoth(nullptr));
  EXPECT_TRUE(hasBoth(second));
  runtime.unregisterLibrary(first);
  EXPECT_TRUE(
      throws(errc::kernel_not_supported, "not registered", [&] { get_kernel_id("K", first); }));
}

TEST_F(LightKernels, ABundleHasAnImageOnceForAllTheDevicesThatItSuits) {
  load({light({"K", "L"}), light({"M"}, "sm_90"), light({"N"}, "gfx90a")});
  const sycl::device newer = deviceAt(Nvidia), older = deviceAt(OlderNvidia);
  const sycl::context in(std::vector{newer, older});
  const sycl::kernel_id k = get_kernel_id("K"), m = get_kernel_id("M"), n = get_kernel_id("N");
  const auto all = sycl::get_kernel_bundle<bundle_state::input>(in);
  EXPECT_EQ(all.get_kernel_ids().size(), 3U);
  EXPECT_TRUE(all.has_kernel(m, newer) && !all.has_kernel(m, older) && !all.has_kernel(n));
  const auto *images = all.begin();
  ASSERT_EQ(all.end() - images, 2);
  EXPECT_TRUE(images[0].has_kernel(k, newer) && images[0].has_kernel(k, older) &&
              !images[0].has_kernel(m));
  EXPECT_NE(images[0], images[1]);

  const auto objects = sycl::compile(all);
  const auto built = sycl::link(std::vector{objects, objects});
  EXPECT_EQ(meter->calls(Op::CreateProgram), 3);
  EXPECT_EQ(objects.end() - objects.begin(), 2);
  EXPECT_EQ(built.end() - built.begin(), 2);
  EXPECT_EQ(built, sycl::build(all));
  EXPECT_FALSE(sycl::build(all, {older}).has_kernel(m));
  EXPECT_TRUE(throws(errc::invalid, "not in the bundle", [&] { built.get_kernel(n); }));
  EXPECT_TRUE(throws(errc::invalid, "not built for the device", [&] {
    built.get_kernel(m).get_info<sycl::info::kernel_device_specific::work_group_size>(older);
  }));
  EXPECT_TRUE(throws(errc::kernel_not_supported, "not built for the device", [&] {
    sycl::queue(in, older).submit(
        [&](sycl::handler &commands) { commands.single_task(built.get_kernel(m)); });
  }));

  EXPECT_TRUE(sycl::has_kernel_bundle<bundle_state::input>(in, {k, m}));
  EXPECT_FALSE(sycl::has_kernel_bundle<bundle_state::input>(in, {k, n}));
  EXPECT_FALSE(sycl::is_compatible({k, m}, older));
  EXPECT_TRUE(throws(errc::invalid, "suits",
                     [&] { sycl::get_kernel_bundle<bundle_state::input>(in, {k, n}); }));
}

TEST_F(LightKernels, BundlesAreEqualIfTheirContextsDevicesAndImagesAre) {
  load({light({"K"}), light({"M"}, "sm_90")});
  const sycl::device newer = deviceAt(Nvidia), older = deviceAt(OlderNvidia);
  const sycl::context in(std::vector{newer, older});
  const sycl::kernel_id k = get_kernel_id("K"), m = get_kernel_id("M");
  const auto bundleOf = [&](const sycl::kernel_id &id, const std::vector<sycl::device> &devices) {
    return sycl::get_kernel_bundle<bundle_state::input>(in, devices, {id});
  };
  const auto chosen = sycl::get_kernel_bundle<bundle_state::input>(
      in, [&](const auto &image) { return image.has_kernel(m); });
  EXPECT_EQ(chosen, bundleOf(m, {older, newer}));
  EXPECT_NE(chosen, bundleOf(m, {newer}));
  EXPECT_NE(chosen, bundleOf(k, {newer, older}));
  EXPECT_NE(bundleOf(m, {newer}),
            sycl::get_kernel_bundle<bundle_state::input>(sycl::context(newer), {m}));
  const auto both = bundleOf(k, {newer, older});
  EXPECT_EQ(sycl::join(std::vector{both, both}), both);
  EXPECT_TRUE(sycl::join(std::vector{both}).has_kernel(k, older));
  EXPECT_TRUE(throws(errc::invalid, "different contexts or devices",
                     [&] { sycl::join(std::vector{both, bundleOf(k, {newer})}); }));
  EXPECT_TRUE(throws(errc::invalid, "no kernel bundles",
                     [] { sycl::link(std::vector<sycl::kernel_bundle<bundle_state::object>>()); }));
}

} // namespace
} // namespace tenure::test
