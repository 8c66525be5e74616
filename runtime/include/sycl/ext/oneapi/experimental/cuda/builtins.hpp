// sycl_ext_oneapi_cuda_tex_cache_read.
#pragma once

#include "sycl/sycl.hpp"

namespace sycl::ext::oneapi::experimental::cuda {

/// An ordinary load, as the extension allows.
template <class T> T ldg(const T *address) { return *address; }

} // namespace sycl::ext::oneapi::experimental::cuda
