#include "liboffload/library.h"

#include "base/text.h"

#include <algorithm>
#include <dlfcn.h>

namespace tenure::liboffload {

Library::Library(const std::string &path) {
  const char *file = path.empty() ? "libLLVMOffload.so.22.1" : path.c_str();
  void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr)
    fail(Errc::Unavailable, "liboffload is missing (install liboffload-22, or name the library in ",
         "TENURE_LIBOFFLOAD): ", dlerror());
  const auto find = [&](const char *name) {
    void *function = dlsym(library, name);
    if (function == nullptr)
      fail(Errc::Unavailable, file, " is not liboffload: it has no ", name);
    return function;
  };
#define TENURE_FIND(Function) Function = reinterpret_cast<decltype(Function)>(find(#Function));
  TENURE_LIBOFFLOAD_FUNCTIONS(TENURE_FIND)
#undef TENURE_FIND
  if (dlsym(library, onlyOnTrunk) == nullptr)
    return;
  trunk.emplace();
#define TENURE_FIND(Function)                                                                      \
  trunk->Function = reinterpret_cast<decltype(trunk->Function)>(find(#Function));
  TENURE_TRUNK_FUNCTIONS(TENURE_FIND)
#undef TENURE_FIND
}

Status translate(ol_result_t result) {
  if (result == OL_SUCCESS)
    return {};
  const auto *known =
      std::ranges::find(errorCodes, result->Code, &std::pair<ol_errc_t, Errc>::first);
  return {known != errorCodes.end() ? known->second : Errc::Unknown,
          result->Details != nullptr ? result->Details : ""};
}

std::string cudaArch(int ordinal) {
  constexpr int computeCapabilityMajor = 75;
  constexpr int computeCapabilityMinor = 76;
  void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
  if (driver == nullptr)
    return "";
  const auto get = reinterpret_cast<int (*)(int *, int)>(dlsym(driver, "cuDeviceGet"));
  const auto attribute =
      reinterpret_cast<int (*)(int *, int, int)>(dlsym(driver, "cuDeviceGetAttribute"));
  int device = 0;
  int major = 0;
  int minor = 0;
  const bool known = get != nullptr && attribute != nullptr && get(&device, ordinal) == 0 &&
                     attribute(&major, computeCapabilityMajor, device) == 0 &&
                     attribute(&minor, computeCapabilityMinor, device) == 0;
  dlclose(driver);
  return known ? concat("sm_", major, minor) : "";
}

} // namespace tenure::liboffload
