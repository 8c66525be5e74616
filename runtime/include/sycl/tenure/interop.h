// The handles of the offload layer (tenure/offload.h) behind SYCL's objects.
#pragma once

#include "sycl/tenure/kernel.h"

namespace sycl {
namespace ext::tenure {

struct native_kernel {
  std::string name;
  void *program;
  void *symbol;
  /// For `make_kernel`. If empty, the runtime takes the program over and destroys it. Otherwise the
  /// program stays the user's, and this is called when the runtime is done with it.
  std::function<void()> give_back;
};

/// As `make_kernel`, for a context of several devices.
TENURE_API kernel make_kernel(native_kernel native, const context &in, const device &target);

} // namespace ext::tenure

namespace detail {
TENURE_API void *nativeOf(const device &object);
TENURE_API void *nativeOf(const context &object);
TENURE_API void *nativeOf(const queue &object);
/// That of the kernel's first device.
TENURE_API ext::tenure::native_kernel nativeOf(const kernel &object);
} // namespace detail

template <backend Backend> class backend_traits {
public:
  template <class Object>
  using return_type =
      std::conditional_t<std::is_same_v<Object, kernel>, ext::tenure::native_kernel, void *>;
  template <class Object> using input_type = return_type<Object>;
};
template <backend Backend, class Object>
using backend_input_t = typename backend_traits<Backend>::template input_type<Object>;
template <backend Backend, class Object>
using backend_return_t = typename backend_traits<Backend>::template return_type<Object>;

/// The handle stays the runtime's, and lasts as long as `object`.
template <backend Backend, class Object> auto get_native(const Object &object) {
  return detail::nativeOf(object);
}

template <backend Backend>
kernel make_kernel(ext::tenure::native_kernel native, const context &in) {
  return ext::tenure::make_kernel(std::move(native), in, in.get_devices().front());
}

} // namespace sycl
