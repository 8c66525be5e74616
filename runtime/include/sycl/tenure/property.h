#pragma once

#include "sycl/tenure/exception.h"

namespace sycl {

namespace detail {
template <unsigned Bit> struct Property {
  static constexpr unsigned bit = 1U << Bit;
};
} // namespace detail

namespace property::queue {
struct in_order : detail::Property<0> {};
struct enable_profiling : detail::Property<1> {};
} // namespace property::queue

namespace property::reduction {
struct initialize_to_identity : detail::Property<2> {};
} // namespace property::reduction

template <class T, class = void> struct is_property : std::false_type {};
template <class T> struct is_property<T, std::void_t<decltype(T::bit)>> : std::true_type {};
template <class T> inline constexpr bool is_property_v = is_property<T>::value;

class property_list {
public:
  template <class... Properties, detail::If<(is_property_v<Properties> && ...)> = 0>
  property_list(Properties... /*properties*/) : bits_((Properties::bit | ... | 0U)) {}

  template <class Property> bool has_property() const noexcept {
    return (bits_ & Property::bit) != 0;
  }

  template <class Property> Property get_property() const {
    if (!has_property<Property>())
      detail::raise(errc::invalid, "the object was not given that property");
    return {};
  }

private:
  unsigned bits_;
};

} // namespace sycl
