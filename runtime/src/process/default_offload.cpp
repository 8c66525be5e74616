#include "process/default_offload.h"

#include "base/text.h"

#include <dlfcn.h>

namespace tenure::process {
namespace {

std::shared_ptr<Offload> startPlugin(const std::string &path) {
  void *plugin = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void *open = plugin != nullptr ? dlsym(plugin, "tenureOpenOffload") : nullptr;
  if (open == nullptr)
    fail(Errc::Unavailable, "cannot use the offload plugin: ", dlerror());
  const std::shared_ptr<Offload> offload(reinterpret_cast<decltype(&tenureOpenOffload)>(open)(),
                                         [](Offload *) {});
  check(offload->init(), "start the offload plugin");
  return offload;
}

/// The mock's plugin is installed beside this library.
std::string mockPath() {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&mockPath), &self);
  const std::string_view path = self.dli_fname;
  return concat(path.substr(0, path.rfind('/') + 1), "libtenure-mock.so");
}

} // namespace

std::shared_ptr<Offload> startOffload(const Settings &settings) {
  if (settings.offload == "liboffload")
    return startLiboffload(settings.liboffload);
  if (settings.offload.empty()) {
    try {
      return startLiboffload(settings.liboffload);
    } catch (const Error &error) {
      // A library that the user named is meant to be used.
      if (error.code() != Errc::Unavailable || !settings.liboffload.empty())
        throw;
    }
  }
  return startPlugin(settings.offload.find('/') != std::string::npos ? settings.offload
                                                                     : mockPath());
}

} // namespace tenure::process
