// The header and the namespace of SYCL 1.2.1, which SYCL 2020 keeps.
#pragma once

#include "sycl/sycl.hpp"

namespace cl {
namespace sycl = ::sycl;
}
