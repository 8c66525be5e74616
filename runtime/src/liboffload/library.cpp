#include "liboffload/library.h"

#include "base/text.h"
#include "liboffload/identify.h"

#include <algorithm>
#include <dlfcn.h>

namespace tenure::liboffload {

namespace {

/// Sets `file` if it is empty.
void *openLibrary(std::string &file) {
  void *library = file.empty() ? nullptr : dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  std::string reason = file.empty() || library != nullptr ? "" : dlerror();
  if (file.empty())
    for (const Version &version : versions) {
      file = version.soname;
      library = dlopen(version.soname, RTLD_NOW | RTLD_LOCAL);
      if (library != nullptr)
        break;
      reason = reason.empty() ? dlerror() : reason;
    }
  if (library == nullptr)
    fail(Errc::Unavailable, "liboffload is missing (install liboffload-22, or name the library in ",
         "TENURE_LIBOFFLOAD): ", reason);
  return library;
}

} // namespace

Library::Library(const std::string &path) {
  std::string file = path;
  void *library = openLibrary(file);
  api = identify(library, file);
  const auto find = [&](const char *name) {
    void *function = dlsym(library, name);
    if (function == nullptr)
      fail(Errc::Unavailable, file, " is not liboffload: it has no ", name);
    return function;
  };
  // NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name.
#define TENURE_FIND(Function)                                                                      \
  to.Function = reinterpret_cast<decltype(to.Function)>(find(#Function));
  // NOLINTEND(bugprone-macro-parentheses)
  Library &to = *this;
  TENURE_LLVM22_FUNCTIONS(TENURE_FIND)
  if (api >= Api::Llvm23) {
    Since23 &to = since23.emplace();
    TENURE_LLVM23_FUNCTIONS(TENURE_FIND)
  }
  if (api == Api::Trunk) {
    Trunk &to = trunk.emplace();
    TENURE_TRUNK_FUNCTIONS(TENURE_FIND)
  }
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

} // namespace tenure::liboffload
