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
#define SYCL_DEVICE_COPYABLE 1
#define SYCL_FEATURE_SET_FULL 1
// DPC++'s word that a kernel needs no name. Without it oneDPL gives several kernels the same one.
#define __SYCL_UNNAMED_LAMBDA__ 1 // NOLINT(bugprone-reserved-identifier)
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

/// For a class whose layout has changed since release 0.1.0, so that the inline functions of the
/// two have different symbols.
#define TENURE_SECOND_LAYOUT [[gnu::abi_tag("v2")]]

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
  generic_space,
  ext_intel_global_device_space,
  ext_intel_global_host_space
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
