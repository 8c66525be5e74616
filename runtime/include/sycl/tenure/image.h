// Images. No device has `aspect::image`, so only the host and its tasks can reach their pixels.
#pragma once

#include "sycl/tenure/buffer.h"

namespace sycl {

enum class image_format : std::uint8_t {
  r8g8b8a8_unorm,
  r16g16b16a16_unorm,
  r8g8b8a8_sint,
  r16g16b16a16_sint,
  r32b32g32a32_sint,
  r8g8b8a8_uint,
  r16g16b16a16_uint,
  r32b32g32a32_uint,
  r16b16g16a16_sfloat,
  r32g32b32a32_sfloat,
  b8g8r8a8_unorm
};
enum class image_target : std::uint8_t { device, host_task };
enum class addressing_mode : std::uint8_t { mirrored_repeat, repeat, clamp_to_edge, clamp, none };
enum class filtering_mode : std::uint8_t { nearest, linear };
enum class coordinate_normalization_mode : std::uint8_t { normalized, unnormalized };

struct image_sampler {
  addressing_mode addressing;
  coordinate_normalization_mode coordinate;
  filtering_mode filtering;
};

using image_allocator = std::allocator<std::byte>;

namespace property::image {
using buffer::context_bound;
using buffer::use_host_ptr;
using buffer::use_mutex;
} // namespace property::image

template <class T, int Dimensions, access_mode Mode, image_target Target = image_target::device>
class unsampled_image_accessor;
template <class T, int Dimensions = 1, access_mode Mode = detail::defaultMode<T>>
class host_unsampled_image_accessor;
template <class T, int Dimensions, image_target Target = image_target::device>
class sampled_image_accessor;
template <class T, int Dimensions> class host_sampled_image_accessor;

namespace detail {

struct ImageLayout {
  image_format format;
  unsigned dimensions;
  /// Width, height and depth; and the bytes from one row to the next, and from one slice.
  size_t size[3]{1, 1, 1}, pitch[2]{};
};

using Color = std::array<double, 4>;
using Pixel = std::array<size_t, 3>;

TENURE_API size_t pixelSize(image_format format) noexcept;
TENURE_API Color readPixel(const ImageLayout &layout, const std::byte *pixels,
                           const Pixel &at) noexcept;
TENURE_API void writePixel(const ImageLayout &layout, std::byte *pixels, const Pixel &at,
                           const Color &color) noexcept;
TENURE_API Color samplePixels(const ImageLayout &layout, const std::byte *pixels,
                              const image_sampler &sampler,
                              const std::array<float, 3> &at) noexcept;

template <class T, int Dimensions, access_mode Mode, target Target> class ImageAccessor;
template <class T, int Dimensions, target Target> class SampledAccessor;

/// What the two kinds of image share: a buffer of bytes, and how the pixels lie in it.
template <int Dimensions, class Allocator> class Image {
public:
  using Pitch = range<(Dimensions > 1 ? Dimensions - 1 : 1)>;

  range<Dimensions> get_range() const {
    range<Dimensions> extent;
    for (int d = 0; d < Dimensions; ++d)
      extent[d] = layout_.size[d];
    return extent;
  }
  Pitch get_pitch() const {
    static_assert(Dimensions > 1, "an image of one dimension has no pitch");
    Pitch pitch;
    for (int d = 0; d < Dimensions - 1; ++d)
      pitch[d] = layout_.pitch[d];
    return pitch;
  }
  size_t size() const noexcept { return get_range().size(); }
  size_t byte_size() const noexcept { return state_.size(); }
  Allocator get_allocator() const { return Allocator(state_.get_allocator()); }

  template <class Property> bool has_property() const noexcept {
    return state_.template has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return state_.template get_property<Property>();
  }

  friend bool operator==(const Image &a, const Image &b) { return a.state_ == b.state_; }
  friend bool operator!=(const Image &a, const Image &b) { return !(a == b); }

protected:
  /// A pitch of 0 leaves no gaps. `data` is what a buffer's constructor takes, if anything.
  template <class... Data>
  Image(image_format format, const range<Dimensions> &extent, const Pitch &pitch,
        const Allocator &allocator, const property_list &properties, const Data &...data)
      : layout_(layoutOf(format, extent, pitch)),
        state_(data..., range<1>(layout_.pitch[1] * layout_.size[2]), Bytes(allocator),
               properties) {}

  using Bytes = typename std::allocator_traits<Allocator>::template rebind_alloc<std::byte>;
  ImageLayout layout_;
  buffer<std::byte, 1, Bytes> state_;

private:
  friend Access;
  template <class, int, access_mode, target> friend class ImageAccessor;
  Identity identity() const { return Access::identity(state_); }

  static ImageLayout layoutOf(image_format format, const range<Dimensions> &extent,
                              const Pitch &pitch) {
    ImageLayout layout{format, Dimensions};
    for (int d = 0; d < Dimensions; ++d)
      layout.size[d] = extent[d];
    size_t step = pixelSize(format);
    for (int d = 0; d < 2; ++d) {
      const size_t least = step * layout.size[d], given = d < Dimensions - 1 ? pitch[d] : 0;
      if (given != 0 && given < least)
        raise(errc::invalid, "the image's pitch is too small for its range");
      layout.pitch[d] = step = given != 0 ? given : least;
    }
    return layout;
  }
};

} // namespace detail

// The four constructors that begin with the given parameters.
// NOLINTBEGIN(bugprone-macro-parentheses,performance-unnecessary-value-param): SYCL's signatures.
#define TENURE_IMAGE_FORMS(Name, ...)                                                              \
  Name(__VA_ARGS__, const range<Dimensions> &extent, const property_list &properties = {})         \
      : TENURE_INITIALIZE(format, extent, {}, {}, properties) {}                                   \
  Name(__VA_ARGS__, const range<Dimensions> &extent, Allocator allocator,                          \
       const property_list &properties = {})                                                       \
      : TENURE_INITIALIZE(format, extent, {}, allocator, properties) {}                            \
  Name(__VA_ARGS__, const range<Dimensions> &extent, const typename Base::Pitch &pitch,            \
       const property_list &properties = {})                                                       \
      : TENURE_INITIALIZE(format, extent, pitch, {}, properties) {}                                \
  Name(__VA_ARGS__, const range<Dimensions> &extent, const typename Base::Pitch &pitch,            \
       Allocator allocator, const property_list &properties = {})                                  \
      : TENURE_INITIALIZE(format, extent, pitch, allocator, properties) {}

template <int Dimensions = 1, class Allocator = image_allocator>
class unsampled_image : public detail::Image<Dimensions, Allocator> {
  using Base = detail::Image<Dimensions, Allocator>;

public:
#define TENURE_INITIALIZE(...) Base(__VA_ARGS__)
  TENURE_IMAGE_FORMS(unsampled_image, image_format format)
#undef TENURE_INITIALIZE
#define TENURE_INITIALIZE(...) Base(__VA_ARGS__, asBytes(data))
  TENURE_IMAGE_FORMS(unsampled_image, void *data, image_format format)
  TENURE_IMAGE_FORMS(unsampled_image, const std::shared_ptr<void> &data, image_format format)
#undef TENURE_INITIALIZE

  template <class T, access_mode Mode = detail::defaultMode<T>,
            image_target Target = image_target::device>
  unsampled_image_accessor<T, Dimensions, Mode, Target>
  get_access(handler &group, const property_list &properties = {}) {
    return {*this, group, properties};
  }
  template <class T, access_mode Mode = detail::defaultMode<T>>
  host_unsampled_image_accessor<T, Dimensions, Mode>
  get_host_access(const property_list &properties = {}) {
    return {*this, properties};
  }

  template <class Destination = std::nullptr_t> void set_final_data(Destination to = nullptr) {
    if constexpr (std::is_pointer_v<Destination>)
      this->state_.set_final_data(static_cast<void *>(to));
    else
      this->state_.set_final_data(to);
  }
  void set_write_back(bool wanted = true) { this->state_.set_write_back(wanted); }

private:
  static std::byte *asBytes(void *data) { return static_cast<std::byte *>(data); }
  static std::shared_ptr<std::byte> asBytes(const std::shared_ptr<void> &data) {
    return {data, asBytes(data.get())};
  }
};

template <int Dimensions = 1, class Allocator = image_allocator>
class sampled_image : public detail::Image<Dimensions, Allocator> {
  using Base = detail::Image<Dimensions, Allocator>;

public:
#define TENURE_INITIALIZE(...) Base(__VA_ARGS__, asBytes(data)), sampler_(sampler)
  TENURE_IMAGE_FORMS(sampled_image, const void *data, image_format format, image_sampler sampler)
  TENURE_IMAGE_FORMS(sampled_image, const std::shared_ptr<const void> &data, image_format format,
                     image_sampler sampler)
#undef TENURE_INITIALIZE
#undef TENURE_IMAGE_FORMS
  // NOLINTEND(bugprone-macro-parentheses,performance-unnecessary-value-param)

  template <class T, image_target Target = image_target::device>
  sampled_image_accessor<T, Dimensions, Target> get_access(handler &group,
                                                           const property_list &properties = {}) {
    return {*this, group, properties};
  }
  template <class T>
  host_sampled_image_accessor<T, Dimensions> get_host_access(const property_list &properties = {}) {
    return {*this, properties};
  }

private:
  template <class, int, target> friend class detail::SampledAccessor;

  static const std::byte *asBytes(const void *data) { return static_cast<const std::byte *>(data); }
  /// No accessor can write it.
  static std::shared_ptr<std::byte> asBytes(const std::shared_ptr<const void> &data) {
    return {data, const_cast<std::byte *>(asBytes(data.get()))};
  }

  image_sampler sampler_;
};

namespace detail {
template <int Dimensions, class Allocator>
inline constexpr unsigned propertiesOf<unsampled_image<Dimensions, Allocator>> =
    propertiesOf<buffer<char>>;
template <int Dimensions, class Allocator>
inline constexpr unsigned propertiesOf<sampled_image<Dimensions, Allocator>> =
    propertiesOf<buffer<char>>;
template <class T, int Dimensions, access_mode Mode, image_target Target>
inline constexpr unsigned propertiesOf<unsampled_image_accessor<T, Dimensions, Mode, Target>> =
    property::no_init::bit;
template <class T, int Dimensions, access_mode Mode>
inline constexpr unsigned propertiesOf<host_unsampled_image_accessor<T, Dimensions, Mode>> =
    property::no_init::bit;
} // namespace detail
} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): for types of our own.
template <int Dimensions, class Allocator>
struct std::hash<sycl::unsampled_image<Dimensions, Allocator>>
    : sycl::detail::Hash<sycl::detail::Image<Dimensions, Allocator>> {};
template <int Dimensions, class Allocator>
struct std::hash<sycl::sampled_image<Dimensions, Allocator>>
    : sycl::detail::Hash<sycl::detail::Image<Dimensions, Allocator>> {};
// NOLINTEND(bugprone-std-namespace-modification)
