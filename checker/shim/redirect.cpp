// An auditor of the dynamic loader (rtld-audit(7)) that gives a program the checker wherever it
// asks for liboffload: by any soname or path, at start-up or through dlopen. Other processes get
// nothing loaded. It has a namespace of its own, so it keeps to the C library.
#include "environment.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <link.h>
#include <unistd.h>

namespace {

namespace environment = tenure::checker::environment;

constexpr const char *stem = "libLLVMOffload.so";

/// Copies, because a program may change its environment before it opens liboffload.
const char *home, *folder, *behind, *api;

const char *setting(const char *name) {
  const char *value = std::getenv(name);
  return strdup(value != nullptr ? value : "");
}

bool namesContexts(const link_map &library) {
  const char *strings = nullptr;
  std::size_t size = 0;
  for (const Elf64_Dyn *entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRSZ)
      size = entry->d_un.d_val;
    else if (entry->d_tag == DT_STRTAB && entry->d_un.d_ptr >= library.l_addr)
      std::memcpy(static_cast<void *>(&strings), &entry->d_un.d_ptr, sizeof entry->d_un.d_ptr);
  constexpr char function[] = "olCreateContext";
  return strings != nullptr && memmem(strings, size, function, sizeof function) != nullptr;
}

bool isNewerThan22(const char *path) {
  const char *name = std::strstr(path, "libLLVMOffload.so.");
  return name != nullptr && std::strtoul(name + std::strlen(stem) + 1, nullptr, 10) > 22;
}

const char *versionFor(const char *path, const link_map &asker) {
  char target[PATH_MAX];
  if (*api != '\0')
    return api;
  return namesContexts(asker) || isNewerThan22(path) ||
                 (realpath(path, target) != nullptr && isNewerThan22(target))
             ? "trunk"
             : "22";
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,performance-no-int-to-ptr): the loader's interface.
extern "C" [[gnu::visibility("default")]] unsigned la_version(unsigned /*version*/) {
  home = setting(environment::home);
  folder = setting(environment::folder);
  behind = setting(environment::behind);
  api = setting(environment::api);
  return LAV_CURRENT;
}

/// Called with the name that was asked for, and then with each path where the loader looks for it.
extern "C" [[gnu::visibility("default")]] char *la_objsearch(const char *name, uintptr_t *cookie,
                                                             unsigned /*flag*/) {
  static char path[PATH_MAX];
  char *unchanged = const_cast<char *>(name);
  if (std::strncmp(basename(name), stem, std::strlen(stem)) != 0 || *home == '\0' ||
      std::strncmp(name, environment::untouched, std::strlen(environment::untouched)) == 0)
    return unchanged;
  if (*behind == '\0') {
    char found[PATH_MAX];
    if (std::strchr(name, '/') == nullptr || realpath(name, found) == nullptr)
      return unchanged;
    std::snprintf(path, sizeof path, "%s/%d", folder, getpid());
    unlink(path);
    if (symlink(found, path) != 0) { // The folder is full, or the run is over.
      std::snprintf(path, sizeof path, "%s/notes", folder);
      unlink(path);
      return unchanged;
    }
  }
  std::snprintf(path, sizeof path, "%s/%s/libtenure-checker.so", home,
                versionFor(name, *reinterpret_cast<const link_map *>(*cookie)));
  return path;
}
// NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr)
