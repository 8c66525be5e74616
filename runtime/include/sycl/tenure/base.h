// The enumerations and small types that the rest is written in.
#pragma once

#include "sycl/tenure/copyable.h"
#include "tenure/api.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

// NOLINTBEGIN(modernize-macro-to-enum): the preprocessor asks for them.
#define SYCL_IMPLEMENTATION_TENURE 1
#define SYCL_BACKEND_TENURE_OFFLOAD 1
// NOLINTEND(modernize-macro-to-enum)

// `tenure-c++` looks for the annotation, which clang keeps even on a declaration.
#ifdef __SYCL_DEVICE_ONLY__
#define SYCL_EXTERNAL [[clang::sycl_external, clang::annotate("SYCL_EXTERNAL")]]
#else
#define SYCL_EXTERNAL
#endif

// Tells this source file from the others of its library. `tenure-c++` defines it.
#ifndef TENURE_UNIT
#define TENURE_UNIT 0
#endif

/// Each program and library has its own.
#define TENURE_PER_LIBRARY __attribute__((visibility("hidden")))

namespace sycl {

using std::size_t;
using byte = std::uint8_t;
using schar = signed char;
using uchar = unsigned char;
using ushort = unsigned short;
using uint = unsigned int;
using ulong = unsigned long;

enum class backend : std::uint8_t { ext_tenure_offload };

namespace access {
enum class address_space : std::uint8_t {
  global_space,
  local_space,
  constant_space,
  private_space,
  generic_space
};
enum class decorated : std::uint8_t { no, yes, legacy };
enum class fence_space : std::uint8_t { local_space, global_space, global_and_local };
} // namespace access

enum class memory_order : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };
inline constexpr auto memory_order_relaxed = memory_order::relaxed;
inline constexpr auto memory_order_acquire = memory_order::acquire;
inline constexpr auto memory_order_release = memory_order::release;
inline constexpr auto memory_order_acq_rel = memory_order::acq_rel;
inline constexpr auto memory_order_seq_cst = memory_order::seq_cst;

enum class memory_scope : std::uint8_t { work_item, sub_group, work_group, device, system };
inline constexpr auto memory_scope_work_item = memory_scope::work_item;
inline constexpr auto memory_scope_sub_group = memory_scope::sub_group;
inline constexpr auto memory_scope_work_group = memory_scope::work_group;
inline constexpr auto memory_scope_device = memory_scope::device;
inline constexpr auto memory_scope_system = memory_scope::system;

template <class To, class From> constexpr To bit_cast(const From &from) noexcept {
  return __builtin_bit_cast(To, from);
}

namespace detail {
template <bool Condition> using If = std::enable_if_t<Condition, int>;
/// `T`, in a place from which it is not deduced.
template <class T> using Exactly = std::enable_if_t<true, T>;
} // namespace detail

inline constexpr size_t dynamic_extent = SIZE_MAX;

template <class T, size_t Extent = dynamic_extent> class span {
public:
  using element_type = T;
  using value_type = std::remove_cv_t<T>;
  using iterator = T *;
  static constexpr size_t extent = Extent;

  constexpr span() = default;
  constexpr span(T *data, size_t size) : data_(data), size_(size) {}
  template <size_t N> constexpr span(T (&array)[N]) : span(array, N) {}
  template <
      class Container,
      detail::If<std::is_convertible_v<decltype(std::declval<Container &>().data()), T *>> = 0>
  constexpr span(Container &all) : span(all.data(), all.size()) {}

  constexpr T *data() const { return data_; }
  constexpr size_t size() const { return size_; }
  constexpr size_t size_bytes() const { return size_ * sizeof(T); }
  constexpr bool empty() const { return size_ == 0; }
  constexpr T &operator[](size_t index) const { return data_[index]; }
  constexpr T *begin() const { return data_; }
  constexpr T *end() const { return data_ + size_; }
  constexpr span<T> subspan(size_t offset, size_t count = dynamic_extent) const {
    return {data_ + offset, count == dynamic_extent ? size_ - offset : count};
  }

private:
  T *data_ = nullptr;
  size_t size_ = 0;
};

template <class T, size_t N> span(T (&)[N]) -> span<T, N>;

namespace detail {

template <class...> inline constexpr bool never = false;

/// Equal for the copies of one object, and for no others.
using Identity = std::array<std::uintptr_t, 2>;

/// Makes and opens the classes that users cannot.
struct Access {
  template <class Made, class... Parts> static constexpr Made make(Parts &&...parts) {
    return Made(static_cast<Parts &&>(parts)...);
  }
  template <class Handle> static constexpr auto &state(Handle &handle) { return handle.state_; }
  template <class Handle> static Identity identity(const Handle &handle) {
    return handle.identity();
  }
};

} // namespace detail
} // namespace sycl
