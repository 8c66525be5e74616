// What no device has, and the extensions that have no device code.
#include "fixture.h"

namespace tenure::test {
namespace {

using OptionalFeatures = OnAQueue;

TEST_F(OptionalFeatures, ADeviceRefusesWhatItLacks) {
  const sycl::device device = queue.get_device();
  EXPECT_TRUE(throws(sycl::errc::feature_not_supported, "partitioned", [&] {
    device.create_sub_devices<sycl::info::partition_property::partition_equally>(1);
  }));
  EXPECT_TRUE(throws(sycl::errc::invalid, "sub-device",
                     [&] { device.get_info<sycl::info::device::parent_device>(); }));
  sycl::unsampled_image<1> image(sycl::image_format::r8g8b8a8_uint, 4);
  EXPECT_TRUE(throws(sycl::errc::feature_not_supported, "images", [&] {
    queue.submit([&](sycl::handler &commands) {
      image.get_access<sycl::uint4, sycl::access_mode::read>(commands);
    });
  }));
}

TEST_F(OptionalFeatures, TheHostWritesAndSamplesAnImage) {
  constexpr auto format = sycl::image_format::b8g8r8a8_unorm;
  std::array<std::uint8_t, 24> bytes{};
  sycl::unsampled_image<2>(bytes.data(), format, {2, 2}, sycl::range(12))
      .get_host_access<sycl::float4>()
      .write(sycl::int2(1, 1), {2, 0.5F, 0, 1});
  EXPECT_EQ(std::vector(bytes.begin() + 16, bytes.begin() + 20),
            (std::vector<std::uint8_t>{0, 128, 255, 255}));

  const auto redAt = [&](sycl::addressing_mode mode, sycl::float2 at) {
    const sycl::image_sampler sampler{mode, sycl::coordinate_normalization_mode::normalized,
                                      sycl::filtering_mode::linear};
    sycl::sampled_image<2> image(bytes.data(), format, sampler, {2, 2}, sycl::range(12));
    return image.get_host_access<sycl::float4>().read(at).r();
  };
  EXPECT_EQ(redAt(sycl::addressing_mode::clamp_to_edge, {1, 1}), 1);
  EXPECT_EQ(redAt(sycl::addressing_mode::clamp, {1, 0.75F}), 0.5F);
  EXPECT_EQ(redAt(sycl::addressing_mode::repeat, {0, 0}), 0.25F);
  EXPECT_EQ(redAt(sycl::addressing_mode::mirrored_repeat, {1.25F, 0.75F}), 1);
}

TEST_F(OptionalFeatures, ABarrierKeepsALaterCommandBehindAHostTask) {
  int *value = shared<int>();
  hostTask(queue, [=] { *value = 1; });
  queue.ext_oneapi_submit_barrier();
  queue.fill(value, 2, 1);
  queue.wait();
  EXPECT_EQ(*value, 2);

  sycl::queue other(queue.get_context(), queue.get_device());
  queue.ext_oneapi_submit_barrier({hostTask(other, [=] { *value = 3; })});
  queue.fill(value, 4, 1).wait();
  other.wait();
  EXPECT_EQ(*value, 4);
}

} // namespace
} // namespace tenure::test
