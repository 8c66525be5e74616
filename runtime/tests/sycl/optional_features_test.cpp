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
  EXPECT_FALSE(device.has(sycl::aspect::ext_intel_free_memory));
  EXPECT_TRUE(throws(sycl::errc::feature_not_supported, "ext_intel_free_memory",
                     [&] { device.get_info<sycl::ext::intel::info::device::free_memory>(); }));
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

TEST_F(OptionalFeatures, EachFormatKeepsWhatItsChannelsCanHold) {
  using enum sycl::image_format;
  const auto stored = [](sycl::image_format format, auto color) {
    sycl::unsampled_image<1> image(format, 2);
    const auto pixels = image.get_host_access<decltype(color)>();
    pixels.write(1, color);
    const auto read = pixels.read(1);
    return std::array<double, 4>{read[0] * 1., read[1] * 1., read[2] * 1., read[3] * 1.};
  };
  using Color = std::array<double, 4>;
  const sycl::int4 signs(1, -200, 40'000, INT_MIN);
  const sycl::uint4 counts(1, 300, 70'000, UINT_MAX);
  const sycl::float4 reals(2, NAN, 1e-3F, -1);
  EXPECT_EQ(stored(r8g8b8a8_sint, signs), (Color{1, -128, 127, -128}));
  EXPECT_EQ(stored(r16g16b16a16_sint, signs), (Color{1, -200, 32767, -32768}));
  EXPECT_EQ(stored(r32b32g32a32_sint, signs), (Color{1, -200, 40'000, INT_MIN}));
  EXPECT_EQ(stored(r8g8b8a8_uint, counts), (Color{1, 255, 255, 255}));
  EXPECT_EQ(stored(r16g16b16a16_uint, counts), (Color{1, 300, 65535, 65535}));
  EXPECT_EQ(stored(r32b32g32a32_uint, counts), (Color{1, 300, 70'000, UINT_MAX}));
  EXPECT_EQ(stored(r8g8b8a8_unorm, reals), (Color{1, 0, 0, 0}));
  EXPECT_EQ(stored(r16g16b16a16_unorm, reals), (Color{1, 0, 66.F / 65535, 0}));
  EXPECT_EQ(stored(r16b16g16a16_sfloat, sycl::float4(2049, 1, 2, 3)), (Color{2048, 1, 2, 3}));
}

TEST_F(OptionalFeatures, TheNearestPixelIsTakenWholeAndTheBorderIsEmpty) {
  const std::array<std::uint8_t, 8> bytes{255, 0, 0, 0, 51, 0, 0, 0};
  const sycl::image_sampler sampler{sycl::addressing_mode::clamp,
                                    sycl::coordinate_normalization_mode::unnormalized,
                                    sycl::filtering_mode::nearest};
  sycl::sampled_image<1> image(bytes.data(), sycl::image_format::r8g8b8a8_unorm, sampler, 2);
  std::vector<float> reds;
  for (const float at : {-1.5F, 0.25F, 1.25F, 2.F})
    reds.push_back(image.get_host_access<sycl::float4>().read(at).r());
  EXPECT_EQ(reds, (std::vector<float>{0, 1, 0.2F, 0}));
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
