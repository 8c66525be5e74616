// A variable with an instance for each context and device, as in sycl_ext_oneapi_device_global.
#pragma once

#include "sycl/tenure/site.h"
#include "tenure/device_code.h"

namespace sycl::ext::oneapi::experimental {

template <class T> class device_global {
public:
  using element_type = std::remove_extent_t<T>;

  /// The place of its definition is what the host and the device know it by.
  constexpr device_global(::tenure::on_device::GlobalKey key = ::tenure::on_device::GlobalKey::at(
                              TENURE_UNIT, __builtin_FILE_NAME(), __builtin_LINE(),
                              __builtin_COLUMN())) noexcept
      : state_{key, {}} {}
  template <class U = T, detail::If<!std::is_array_v<U>> = 0>
  constexpr explicit device_global(
      const std::enable_if_t<true, U> &initial,
      ::tenure::on_device::GlobalKey key = ::tenure::on_device::GlobalKey::at(
          TENURE_UNIT, __builtin_FILE_NAME(), __builtin_LINE(), __builtin_COLUMN())) noexcept
      : state_{key, initial} {}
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

private:
  friend detail::Access;
  struct State {
    ::tenure::on_device::GlobalKey key;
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

template <class T>
TENURE_PER_LIBRARY GlobalRange rangeOf(const ext::oneapi::experimental::device_global<T> &global,
                                       size_t offset, size_t size) {
  const auto &state = Access::state(global);
  const auto start = reinterpret_cast<const volatile char *>(&state.value) -
                     reinterpret_cast<const char *>(&state);
  return {state.key, &thisLibrary, static_cast<size_t>(start), sizeof(T), offset, size};
}

} // namespace sycl::detail
