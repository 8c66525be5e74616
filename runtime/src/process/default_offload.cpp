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

/// The path of a file that is installed beside this library.
std::string beside(std::string_view file) {
  Dl_info self{};
  dladdr(reinterpret_cast<void *>(&beside), &self);
  const std::string_view path = self.dli_fname;
  return concat(path.substr(0, path.rfind('/') + 1), file);
}

std::shared_ptr<Offload> startDriver(const Settings &settings) {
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
                                                                     : beside("libtenure-mock.so"));
}

} // namespace

std::shared_ptr<Offload> startOffload(const Settings &settings, void (*atExit)()) {
  void *library = dlopen(beside("libtenure-exit.so").c_str(), RTLD_NOW | RTLD_LOCAL);
  void *add = library != nullptr ? dlsym(library, "tenureAtExit") : nullptr;
  if (add == nullptr)
    fail(Errc::Unavailable, "a part of the runtime is missing: ", dlerror());
  std::shared_ptr<Offload> offload = startDriver(settings);
  // Exit handlers run last to first, so this runs before those that the driver has just added.
  reinterpret_cast<int (*)(void (*)())>(add)(atExit);
  return offload;
}

} // namespace tenure::process
