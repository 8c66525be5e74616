// The compile-time properties of sycl_ext_oneapi_properties, and those that a `device_global`
// takes.
#pragma once

#include "sycl/tenure/base.h"

namespace sycl::ext::oneapi::experimental {

template <class Key, auto... Value> struct property_value {
  using key_t = Key;
};
template <class Key, auto Value> struct property_value<Key, Value> {
  using key_t = Key;
  using value_t = decltype(Value);
  static constexpr value_t value = Value;
};

template <class Key, auto... A, auto... B>
constexpr bool operator==(property_value<Key, A...> a, property_value<Key, B...> b) {
  return std::is_same_v<decltype(a), decltype(b)>;
}
template <class Key, auto... A, auto... B>
constexpr bool operator!=(property_value<Key, A...> a, property_value<Key, B...> b) {
  return !(a == b);
}

template <class... Values> class properties : Values... {
  template <class Key, auto... Value>
  static constexpr auto pick(property_value<Key, Value...> one) {
    return one;
  }

public:
  constexpr properties() = default;
  template <bool Any = sizeof...(Values) != 0, detail::If<Any> = 0>
  constexpr properties(Values... /*values*/) noexcept {}

  template <class Key> static constexpr bool has_property() {
    return (std::is_same_v<Key, typename Values::key_t> || ...);
  }
  template <class Key> static constexpr auto get_property() { return pick<Key>(properties()); }
};
template <class... Values> properties(Values...) -> properties<Values...>;
using empty_properties_t = properties<>;

struct device_image_scope_key;
inline constexpr property_value<device_image_scope_key> device_image_scope;

enum class host_access_enum : std::uint8_t { read, write, read_write, none };
struct host_access_key;
template <host_access_enum Access>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): it takes a template's argument for a cast.
inline constexpr property_value<host_access_key, Access> host_access;
inline constexpr auto host_access_read = host_access<host_access_enum::read>;
inline constexpr auto host_access_write = host_access<host_access_enum::write>;
inline constexpr auto host_access_read_write = host_access<host_access_enum::read_write>;
inline constexpr auto host_access_none = host_access<host_access_enum::none>;

} // namespace sycl::ext::oneapi::experimental
