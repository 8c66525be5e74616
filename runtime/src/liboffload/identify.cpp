#include "liboffload/identify.h"

#include "base/text.h"

#include <algorithm>
#include <bit>
#include <dlfcn.h>
#include <link.h>

namespace tenure::liboffload {
namespace {

const char *sonameOf(void *library) {
  const link_map *loaded = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void *>(&loaded));
  Elf64_Addr strings = 0;
  std::size_t offset = 0; // A table of strings starts with an empty one.
  for (const Elf64_Dyn *entry = loaded->l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_SONAME)
      offset = entry->d_un.d_val;
    else if (entry->d_tag == DT_STRTAB)
      strings = entry->d_un.d_ptr;
  if (strings < loaded->l_addr) // The loader does not relocate a read-only dynamic section.
    strings += loaded->l_addr;
  return std::bit_cast<const char *>(strings + offset);
}

} // namespace

Api identify(void *library, const std::string &file, std::optional<Api> named) {
  const auto has = [&](const char *function) {
    const bool found = dlsym(library, function) != nullptr;
    dlerror(); // Clears the error, so that the program does not see it.
    return found;
  };
  if (!has("olInit"))
    fail(Errc::Unavailable, file, " is not liboffload: it has no olInit");
  const Version *newest = versions.data();
  for (const Version &version : versions)
    if (std::ranges::any_of(version.marks, has))
      newest = &version;
  const unsigned major = majorIn(sonameOf(library));
  if (major != 0 && versionNumbered(major) == nullptr && named != newest->api)
    fail(Errc::Unsupported, file, " is LLVM ", major, "'s liboffload, and tenure knows ",
         knownVersions);
  for (const Version *version = versions.data(); version <= newest; ++version)
    for (const char *function : version->marks)
      if (!has(function))
        fail(Errc::Unsupported, file, " is a liboffload that tenure does not know: it would be ",
             newest->title, ", but has no ", function);
  if (major != 0 && major != newest->major && named != newest->api)
    fail(Errc::Unsupported, file, " is a liboffload that tenure does not know: its name says LLVM ",
         major, ", but its functions are ", newest->title);
  return newest->api;
}

} // namespace tenure::liboffload
