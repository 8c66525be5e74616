// A library of register-reentry.cpp. Nothing launches its kernel, so any bytes will do as code.
#include <tenure/fat_binary.h>
#include <tenure/runtime.h>

namespace {

[[gnu::constructor]] void registerAndStart() {
  static const std::string *const container = new std::string(tenure::writeContainer(
      {"", {{.target = tenure::Target::named("x86_64"), .code = "code", .kernels = {{"K", {}}}}}}));
  __sycl_register_lib(container->data(), container->size());
  std::ignore = tenure::Runtime::current().devices();
}

} // namespace
