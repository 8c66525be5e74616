// The modes, targets and tags of accessors, and the names of the classes that take them.
#pragma once

#include "sycl/tenure/base.h"

#include <memory>

namespace sycl {

enum class access_mode : std::uint8_t {
  read,
  write,
  read_write,
  discard_write,
  discard_read_write,
  atomic
};
enum class target : std::uint8_t {
  device,
  host_task,
  constant_buffer,
  local,
  host_buffer,
  // From SYCL 1.2.1. No accessor takes these three.
  image,
  host_image,
  image_array,
  global_buffer = device
};
namespace access {
using mode = access_mode;
using sycl::target;
enum class placeholder : std::uint8_t { false_t, true_t };
} // namespace access

template <access_mode Mode, target Target> struct mode_target_tag_t {
  explicit mode_target_tag_t() = default;
};
template <access_mode Mode> using mode_tag_t = mode_target_tag_t<Mode, target::device>;

inline constexpr mode_tag_t<access_mode::read> read_only{};
inline constexpr mode_tag_t<access_mode::write> write_only{};
inline constexpr mode_tag_t<access_mode::read_write> read_write{};
inline constexpr mode_target_tag_t<access_mode::read, target::host_task> read_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::write, target::host_task> write_only_host_task{};
inline constexpr mode_target_tag_t<access_mode::read_write, target::host_task>
    read_write_host_task{};

namespace detail {
template <class T>
inline constexpr access_mode defaultMode =
    std::is_const_v<T> ? access_mode::read : access_mode::read_write;
template <class T, access_mode Mode>
using Accessed = std::conditional_t<Mode == access_mode::read, const T, T>;
} // namespace detail

class handler;

template <class T> using buffer_allocator = std::allocator<T>;
template <class T, int Dimensions = 1, class Allocator = buffer_allocator<std::remove_const_t<T>>>
class buffer;

/// Whether it is a placeholder depends on its constructor, and not on the last argument.
template <class T, int Dimensions = 1, access_mode Mode = detail::defaultMode<T>,
          target Target = target::device, access::placeholder Unused = access::placeholder::false_t>
class accessor;
template <class T, int Dimensions = 1, access_mode Mode = detail::defaultMode<T>>
class host_accessor;
template <class T, int Dimensions = 1> class local_accessor;

} // namespace sycl
