// SYCL 2020. docs/sycl.md lists what is here and what is not.
// Everything in a namespace called `detail` is private.
#pragma once

#if __cplusplus < 201703L
#error "SYCL 2020 needs C++17 or later"
#endif

#include "sycl/tenure/atomic.h"
#include "sycl/tenure/buffer.h"
#include "sycl/tenure/device_global.h"
#include "sycl/tenure/group_algorithm.h"
#include "sycl/tenure/interop.h"
#include "sycl/tenure/math.h"
#include "sycl/tenure/queue.h"
#include "sycl/tenure/stream.h"
#include "sycl/tenure/usm.h"

// Programs written against other implementations count on these.
#include <cassert>
#include <chrono>
#include <cstring>
#include <iostream>

namespace sycl {
inline std::ostream &operator<<(std::ostream &out, backend /*only*/) {
  return out << "ext_tenure_offload";
}
} // namespace sycl
