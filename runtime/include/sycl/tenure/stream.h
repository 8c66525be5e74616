// Output from kernels, all through `printf`.
#pragma once

#include "sycl/tenure/handler.h"

#include <cstdio>

namespace sycl {

namespace ext::oneapi::experimental {
template <class... Arguments> int printf(const char *format, Arguments... arguments) {
  return std::printf(format, arguments...);
}
} // namespace ext::oneapi::experimental

enum class stream_manipulator : std::uint8_t { flush, endl };
inline constexpr auto flush = stream_manipulator::flush;
inline constexpr auto endl = stream_manipulator::endl;

/// It has no buffer, so on a GPU the pieces of different work-items may mix.
class stream {
public:
  stream(size_t total, size_t each, handler & /*group*/, const property_list & /*properties*/ = {})
      : total_(total), each_(each) {}

  size_t size() const noexcept { return total_; }
  size_t get_work_item_buffer_size() const { return each_; }

  template <class T> const stream &operator<<(const T &value) const {
    if constexpr (std::is_same_v<T, stream_manipulator>)
      std::printf("%s", value == endl ? "\n" : "");
    else if constexpr (std::is_convertible_v<T, const char *>)
      std::printf("%s", static_cast<const char *>(value));
    else if constexpr (std::is_pointer_v<T>)
      std::printf("%p", static_cast<const void *>(value));
    else if constexpr (std::is_same_v<T, char>)
      std::printf("%c", value);
    else if constexpr (detail::isReal<T>)
      std::printf("%g", static_cast<double>(value));
    else if constexpr (std::is_unsigned_v<T>)
      std::printf("%llu", static_cast<unsigned long long>(value));
    else if constexpr (std::is_integral_v<T>)
      std::printf("%lld", static_cast<long long>(value));
    else if constexpr (detail::isVector<T>)
      list(value, static_cast<int>(T::size()));
    else
      list(value, T::dimensions);
    return *this;
  }

private:
  template <class T> void list(const T &values, int count) const {
    for (int i = 0; i < count; ++i)
      *this << (i == 0 ? "{" : ", ") << values[i];
    *this << "}";
  }

  size_t total_, each_;
};

} // namespace sycl
