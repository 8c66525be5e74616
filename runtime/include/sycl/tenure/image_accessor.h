// The accessors to an image. One for a device can be compiled into a kernel, but not constructed.
#pragma once

#include "sycl/tenure/image.h"

namespace sycl {
namespace detail {

constexpr target targetFor(image_target given) {
  return given == image_target::device ? target::device : target::host_task;
}

template <class T, int Dimensions, access_mode Mode, target Target> class ImageAccessor {
public:
  using value_type = Accessed<T, Mode>;
  using reference = value_type &;
  using const_reference = const T &;

  /// `group` is a handler, or nothing.
  template <class Allocator, class... Group>
  ImageAccessor(Image<Dimensions, Allocator> &image, const property_list &properties,
                Group &...group)
      : layout_(supported(image.layout_)), bytes_(image.state_, group..., properties) {}
  template <class U, If<std::is_same_v<const U, const T> && Mode == access_mode::read> = 0>
  ImageAccessor(const ImageAccessor<U, Dimensions, Mode, Target> &other)
      : layout_(other.layout_), bytes_(other.bytes_) {}

  size_t size() const noexcept { return layout_.size[0] * layout_.size[1] * layout_.size[2]; }
  template <class Property> bool has_property() const noexcept {
    return bytes_.template has_property<Property>();
  }
  template <class Property> Property get_property() const {
    return bytes_.template get_property<Property>();
  }

  template <class Place> std::remove_const_t<T> read(const Place &at) const noexcept {
    static_assert(Mode != access_mode::write, "the accessor is write-only");
    if constexpr (Target == target::device)
      __builtin_trap();
    else
      return fromColor(readPixel(layout_, bytes_.begin(), along<Pixel>(at)));
  }
  template <class Place> void write(const Place &at, const T &color) const {
    static_assert(Mode != access_mode::read, "the accessor is read-only");
    if constexpr (Target != target::device) {
      const auto wide = color.template convert<double>();
      writePixel(layout_, bytes_.begin(), along<Pixel>(at), {wide[0], wide[1], wide[2], wide[3]});
    }
  }

  friend bool operator==(const ImageAccessor &a, const ImageAccessor &b) {
    return a.bytes_ == b.bytes_;
  }
  friend bool operator!=(const ImageAccessor &a, const ImageAccessor &b) { return !(a == b); }

protected:
  template <class Array, class Place> static Array along(const Place &at) {
    Array axes{};
    for (size_t d = 0; d < size_t{Dimensions}; ++d)
      axes[d] = static_cast<typename Array::value_type>(elementAt(at, d));
    return axes;
  }
  static std::remove_const_t<T> fromColor(const Color &color) {
    return T::each([&](size_t i) { return color[i]; });
  }

  ImageLayout layout_;
  accessor<std::byte, 1, Mode, Target> bytes_;

private:
  template <class, int, access_mode, target> friend class ImageAccessor;
  friend Access;
  Identity identity() const { return Access::identity(bytes_); }

  static ImageLayout supported(const ImageLayout &layout) {
    if (Target == target::device)
      raise(errc::feature_not_supported, "the device has no images");
    return layout;
  }
};

template <class T, int Dimensions, target Target>
class SampledAccessor : public ImageAccessor<T, Dimensions, access_mode::read, Target> {
public:
  template <class Allocator, class... Group>
  SampledAccessor(sampled_image<Dimensions, Allocator> &image, const property_list &properties,
                  Group &...group)
      : SampledAccessor::ImageAccessor(image, properties, group...), sampler_(image.sampler_) {}
  template <class U>
  SampledAccessor(const SampledAccessor<U, Dimensions, Target> &other)
      : SampledAccessor::ImageAccessor(other), sampler_(other.sampler_) {}

  template <class Place> std::remove_const_t<T> read(const Place &at) const noexcept {
    if constexpr (Target == target::device)
      __builtin_trap();
    else
      return this->fromColor(samplePixels(this->layout_, this->bytes_.begin(), sampler_,
                                          this->template along<std::array<float, 3>>(at)));
  }

private:
  template <class, int, target> friend class SampledAccessor;
  image_sampler sampler_;
};

} // namespace detail

template <class T, int Dimensions, access_mode Mode, image_target Target>
class unsampled_image_accessor
    : public detail::ImageAccessor<T, Dimensions, Mode, detail::targetFor(Target)> {
public:
  template <class Allocator>
  unsampled_image_accessor(unsampled_image<Dimensions, Allocator> &image, handler &group,
                           const property_list &properties = {})
      : unsampled_image_accessor::ImageAccessor(image, properties, group) {}
  template <class U>
  unsampled_image_accessor(const unsampled_image_accessor<U, Dimensions, Mode, Target> &other)
      : unsampled_image_accessor::ImageAccessor(other) {}
};

template <class T, int Dimensions, access_mode Mode>
class host_unsampled_image_accessor
    : public detail::ImageAccessor<T, Dimensions, Mode, target::host_buffer> {
public:
  template <class Allocator>
  host_unsampled_image_accessor(unsampled_image<Dimensions, Allocator> &image,
                                const property_list &properties = {})
      : host_unsampled_image_accessor::ImageAccessor(image, properties) {}
  template <class U>
  host_unsampled_image_accessor(const host_unsampled_image_accessor<U, Dimensions, Mode> &other)
      : host_unsampled_image_accessor::ImageAccessor(other) {}
};

template <class T, int Dimensions, image_target Target>
class sampled_image_accessor
    : public detail::SampledAccessor<T, Dimensions, detail::targetFor(Target)> {
public:
  template <class Allocator>
  sampled_image_accessor(sampled_image<Dimensions, Allocator> &image, handler &group,
                         const property_list &properties = {})
      : sampled_image_accessor::SampledAccessor(image, properties, group) {}
  template <class U>
  sampled_image_accessor(const sampled_image_accessor<U, Dimensions, Target> &other)
      : sampled_image_accessor::SampledAccessor(other) {}
};

template <class T, int Dimensions>
class host_sampled_image_accessor
    : public detail::SampledAccessor<T, Dimensions, target::host_buffer> {
public:
  template <class Allocator>
  host_sampled_image_accessor(sampled_image<Dimensions, Allocator> &image,
                              const property_list &properties = {})
      : host_sampled_image_accessor::SampledAccessor(image, properties) {}
  template <class U>
  host_sampled_image_accessor(const host_sampled_image_accessor<U, Dimensions> &other)
      : host_sampled_image_accessor::SampledAccessor(other) {}
};

} // namespace sycl

// NOLINTBEGIN(bugprone-std-namespace-modification): for types of our own.
template <class T, int Dimensions, sycl::access_mode Mode, sycl::image_target Target>
struct std::hash<sycl::unsampled_image_accessor<T, Dimensions, Mode, Target>>
    : sycl::detail::Hash<sycl::unsampled_image_accessor<T, Dimensions, Mode, Target>> {};
template <class T, int Dimensions, sycl::access_mode Mode>
struct std::hash<sycl::host_unsampled_image_accessor<T, Dimensions, Mode>>
    : sycl::detail::Hash<sycl::host_unsampled_image_accessor<T, Dimensions, Mode>> {};
template <class T, int Dimensions, sycl::image_target Target>
struct std::hash<sycl::sampled_image_accessor<T, Dimensions, Target>>
    : sycl::detail::Hash<sycl::sampled_image_accessor<T, Dimensions, Target>> {};
template <class T, int Dimensions>
struct std::hash<sycl::host_sampled_image_accessor<T, Dimensions>>
    : sycl::detail::Hash<sycl::host_sampled_image_accessor<T, Dimensions>> {};
// NOLINTEND(bugprone-std-namespace-modification)
