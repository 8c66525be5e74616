#include <sycl/sycl.hpp>

SYCL_EXTERNAL int inALibrary(int value) {
  return static_cast<int>(sycl::round(sycl::exp2(static_cast<float>(value)))) +
         static_cast<int>(tenure::on_device::localId(0));
}
