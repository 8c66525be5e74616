// The pixels of images, which only the host reads and writes.
#include "sycl/tenure/image.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace sycl::detail {
namespace {

/// Calls `use` with a channel's type, and with the value that stands for 1.
template <class Use> auto withChannelOf(image_format format, const Use &use) {
  using enum image_format;
  // NOLINTBEGIN(bugprone-branch-clone): the types differ.
  switch (format) {
  case r8g8b8a8_unorm:
  case b8g8r8a8_unorm:
    return use(std::uint8_t(), 255);
  case r16g16b16a16_unorm:
    return use(std::uint16_t(), 65535);
  case r8g8b8a8_sint:
    return use(std::int8_t(), 1);
  case r16g16b16a16_sint:
    return use(std::int16_t(), 1);
  case r32b32g32a32_sint:
    return use(std::int32_t(), 1);
  case r8g8b8a8_uint:
    return use(std::uint8_t(), 1);
  case r16g16b16a16_uint:
    return use(std::uint16_t(), 1);
  case r32b32g32a32_uint:
    return use(std::uint32_t(), 1);
  case r16b16g16a16_sfloat:
    return use(half(), 1);
  default:
    return use(float(), 1);
  }
  // NOLINTEND(bugprone-branch-clone)
}

/// The other formats are red, green, blue and alpha, though some names have two letters swapped.
Color inStoredOrder(image_format format, Color color) {
  if (format == image_format::b8g8r8a8_unorm)
    std::swap(color[0], color[2]);
  return color;
}

size_t offsetOf(const ImageLayout &layout, const Pixel &at) {
  return (at[0] * pixelSize(layout.format)) + (at[1] * layout.pitch[0]) + (at[2] * layout.pitch[1]);
}

/// The pixel that index `at` means along an axis of `size`, or -1 for the border.
double addressed(addressing_mode mode, double at, double size) {
  const auto modulo = [&](double period) { return at - (period * std::floor(at / period)); };
  if (mode == addressing_mode::repeat)
    at = modulo(size);
  else if (mode == addressing_mode::mirrored_repeat)
    at = std::min(modulo(2 * size), (2 * size) - 1 - modulo(2 * size));
  else if (mode != addressing_mode::clamp)
    at = std::clamp(at, 0.0, size - 1);
  return at >= 0 && at < size ? at : -1;
}

} // namespace

size_t pixelSize(image_format format) noexcept {
  return withChannelOf(format, [](auto channel, int /*one*/) { return 4 * sizeof channel; });
}

Color readPixel(const ImageLayout &layout, const std::byte *pixels, const Pixel &at) noexcept {
  return withChannelOf(layout.format, [&]<class Channel>(Channel /*type*/, int one) {
    std::array<Channel, 4> channels;
    std::memcpy(channels.data(), pixels + offsetOf(layout, at), sizeof channels);
    Color color;
    std::ranges::transform(channels, color.begin(),
                           [&](Channel each) { return static_cast<double>(each) / one; });
    return inStoredOrder(layout.format, color);
  });
}

void writePixel(const ImageLayout &layout, std::byte *pixels, const Pixel &at,
                const Color &color) noexcept {
  withChannelOf(layout.format, [&]<class Channel>(Channel /*type*/, int one) {
    using Limits = std::numeric_limits<Channel>;
    std::array<Channel, 4> channels;
    std::ranges::transform(inStoredOrder(layout.format, color), channels.begin(), [&](double each) {
      if constexpr (std::is_integral_v<Channel>)
        each = std::isnan(each)
                   ? 0
                   : std::clamp<double>(std::rint(each * one), Limits::min(), Limits::max());
      return static_cast<Channel>(each);
    });
    std::memcpy(pixels + offsetOf(layout, at), channels.data(), sizeof channels);
  });
}

Color samplePixels(const ImageLayout &layout, const std::byte *pixels, const image_sampler &sampler,
                   const std::array<float, 3> &at) noexcept {
  const bool linear = sampler.filtering == filtering_mode::linear;
  const bool normalized = sampler.coordinate == coordinate_normalization_mode::normalized;
  Color sum{};
  for (unsigned corner = 0; corner < (linear ? 1U << layout.dimensions : 1U); ++corner) {
    double weight = 1;
    Pixel pixel{};
    for (unsigned axis = 0; axis < layout.dimensions; ++axis) {
      const auto size = static_cast<double>(layout.size[axis]);
      const double place = (at[axis] * (normalized ? size : 1)) - (linear ? 0.5 : 0);
      const double below = std::floor(place);
      const unsigned above = corner >> axis & 1;
      if (linear)
        weight *= above != 0 ? place - below : 1 - (place - below);
      if (const double index = addressed(sampler.addressing, below + above, size); index >= 0)
        pixel[axis] = static_cast<size_t>(index);
      else
        weight = 0; // The border's color is zeros.
    }
    if (weight > 0)
      std::ranges::transform(sum, readPixel(layout, pixels, pixel), sum.begin(),
                             [&](double before, double each) { return before + (weight * each); });
  }
  return sum;
}

} // namespace sycl::detail
