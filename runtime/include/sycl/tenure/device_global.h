// A variable with an instance for each context and device, as in sycl_ext_oneapi_device_global.
#pragma once

#include "sycl/tenure/multi_ptr.h"
#include "sycl/tenure/property_values.h"
#include "sycl/tenure/site.h"
#include "tenure/device_code.h"

namespace sycl::ext::oneapi::experimental {

/// Its properties promise how it is used, and change nothing.
template <class T, class List = empty_properties_t> class device_global {
  using Key = ::tenure::on_device::GlobalKey;
  using Innermost = std::remove_const_t<std::remove_all_extents_t<T>>;

  /// The first of a list of elements, after which no default argument could give the place.
  struct First {
    template <class U, detail::If<std::is_convertible_v<U, Innermost>> = 0>
    constexpr First(const U &value,
                    Key key = Key::at(TENURE_UNIT, __builtin_FILE_NAME(), __builtin_LINE(),
                                      __builtin_COLUMN())) noexcept
        : value(static_cast<Innermost>(value)), key(key) {}
    Innermost value;
    Key key;
  };

public:
  using element_type = std::remove_extent_t<T>;

  /// The place of its definition is what the host and the device know it by.
  constexpr device_global(Key key = Key::at(TENURE_UNIT, __builtin_FILE_NAME(), __builtin_LINE(),
                                            __builtin_COLUMN())) noexcept
      : state_{key, {}} {}
  template <class U = T, detail::If<!std::is_array_v<U>> = 0>
  constexpr explicit device_global(const detail::Exactly<U> &initial,
                                   Key key = Key::at(TENURE_UNIT, __builtin_FILE_NAME(),
                                                     __builtin_LINE(), __builtin_COLUMN())) noexcept
      : state_{key, initial} {}
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wmissing-braces"
  template <class... Rest, class U = T, detail::If<std::is_array_v<U>> = 0>
  constexpr explicit device_global(const First &first, const Rest &...rest) noexcept
      : state_{first.key, {first.value, static_cast<Innermost>(rest)...}} {}
#pragma clang diagnostic pop
  device_global(const device_global &) = delete;
  device_global &operator=(const device_global &) = delete;

  // Only in a kernel. The host copies to it and from it with a queue.
  T &get() noexcept { return state_.value; }
  const T &get() const noexcept { return state_.value; }
  operator T &() noexcept { return get(); }
  operator const T &() const noexcept { return get(); }
  device_global &operator=(const T &value) noexcept {
    get() = value;
    return *this;
  }
  template <class Index, detail::If<std::is_convertible_v<Index, std::ptrdiff_t>> = 0>
  auto &operator[](Index index) noexcept {
    return get()[index];
  }
  template <class Index, detail::If<std::is_convertible_v<Index, std::ptrdiff_t>> = 0>
  const auto &operator[](Index index) const noexcept {
    return get()[index];
  }
  T &operator->() noexcept { return get(); }
  const T &operator->() const noexcept { return get(); }
  template <access::decorated Decorated> global_ptr<T, Decorated> get_multi_ptr() noexcept {
    return &get();
  }
  template <access::decorated Decorated>
  global_ptr<const T, Decorated> get_multi_ptr() const noexcept {
    return &get();
  }

  template <class Property> static constexpr bool has_property() {
    return List::template has_property<Property>();
  }
  template <class Property> static constexpr auto get_property() {
    return List::template get_property<Property>();
  }

private:
  friend detail::Access;
  struct State {
    Key key;
    T value;
  } state_;
};

} // namespace sycl::ext::oneapi::experimental

namespace sycl::detail {

/// How many of its innermost elements a `T` has.
template <class T> inline constexpr size_t elementsOf = 1;
template <class T, size_t Count>
inline constexpr size_t elementsOf<T[Count]> = Count * elementsOf<T>;

/// Some bytes of a device global.
struct GlobalRange {
  ::tenure::on_device::GlobalKey key;
  const Library *library;
  size_t start, limit, offset, size;
};

template <class T, class List>
TENURE_PER_LIBRARY GlobalRange rangeOf(
    const ext::oneapi::experimental::device_global<T, List> &global, size_t offset, size_t size) {
  const auto &state = Access::state(global);
  const auto start = reinterpret_cast<const volatile char *>(&state.value) -
                     reinterpret_cast<const char *>(&state);
  return {state.key, &thisLibrary, static_cast<size_t>(start), sizeof(T), offset, size};
}

} // namespace sycl::detail
