// The parts of SYCL that tenure lacks, declared so that using one says so.
#pragma once

#include "sycl/tenure/base.h"

#define TENURE_NO_BUFFERS                                                                          \
  __attribute__((unavailable("tenure has no buffers or accessors: use unified shared memory "      \
                             "(sycl::malloc_device, malloc_shared)")))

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
  global_buffer = device
};
namespace access {
using mode = access_mode;
using sycl::target;
} // namespace access

// They take any arguments, so that the message above is the first that a user sees.
// NOLINTBEGIN(readability-identifier-naming)
#define TENURE_LACKS(name)                                                                         \
  template <class T = void, auto... Rest> struct TENURE_NO_BUFFERS name {                          \
    template <class... Arguments> name(Arguments &&...);                                           \
  }
TENURE_LACKS(buffer);
TENURE_LACKS(accessor);
TENURE_LACKS(host_accessor);
#undef TENURE_LACKS
// NOLINTEND(readability-identifier-naming)

} // namespace sycl

#undef TENURE_NO_BUFFERS
