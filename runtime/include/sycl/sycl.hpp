// SYCL 2020. docs/sycl.md lists what is here and what is not.
// Everything in a namespace called `detail` is private.
#pragma once

#if __cplusplus < 201703L
#error "SYCL 2020 needs C++17 or later"
#endif

#include "sycl/tenure/atomic.h"
#include "sycl/tenure/bfloat16.h"
#include "sycl/tenure/buffer.h"
#include "sycl/tenure/device_global.h"
#include "sycl/tenure/group_algorithm.h"
#include "sycl/tenure/image_accessor.h"
#include "sycl/tenure/interop.h"
#include "sycl/tenure/math.h"
#include "sycl/tenure/queue.h"
#include "sycl/tenure/stream.h"
#include "sycl/tenure/sub_group_mask.h"
#include "sycl/tenure/usm.h"

// Programs written against other implementations count on these.
#include <atomic>
#include <cassert>
#include <cfloat>
#include <chrono>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <map>
#include <numeric>
#include <sstream>

// NOLINTBEGIN(modernize-macro-to-enum): the preprocessor asks for them.
#define SYCL_EXT_ONEAPI_BFLOAT16 1
#define SYCL_EXT_ONEAPI_ENQUEUE_BARRIER 1
#define SYCL_EXT_ONEAPI_LOCAL_MEMORY 1
#define SYCL_EXT_ONEAPI_PEER_ACCESS 1
#define SYCL_EXT_ONEAPI_SUB_GROUP_MASK 1
#define SYCL_KHR_DEFAULT_CONTEXT 1
// NOLINTEND(modernize-macro-to-enum)

namespace sycl {
inline std::ostream &operator<<(std::ostream &out, backend /*only*/) {
  return out << "ext_tenure_offload";
}
} // namespace sycl
