// An auditor of the dynamic loader (rtld-audit(7)) that gives a program the checker wherever it
// asks for liboffload: by any soname or path, at start-up or through dlopen. Other processes get
// nothing loaded. It has a namespace of its own, so it keeps to the C library.
#include "environment.h"
#include "liboffload/version.h"

#include <bit>
#include <climits>
#include <cstdio>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>
#include <utility>

namespace {

namespace environment = tenure::checker::environment;
using namespace tenure::liboffload;

constexpr const char *stem = "libLLVMOffload.so";

/// Copies, because a program may change its environment before it opens liboffload.
const char *home, *folder, *behind, *api;
/// Trunk's checker once it is loaded, and the library behind it.
link_map *checker;
char realPath[PATH_MAX];

const char *setting(const char *name) {
  const char *value = std::getenv(name);
  return strdup(value != nullptr ? value : "");
}

/// The newest version that has a mark among these strings, or null.
const Version *newestMarkedIn(const void *strings, std::size_t size) {
  const Version *newest = nullptr;
  for (const Version &version : versions)
    for (const char *mark : version.marks)
      if (memmem(strings, size, mark, std::strlen(mark) + 1) != nullptr)
        newest = &version;
  return newest;
}

bool importsContexts(const link_map &library) {
  const char *strings = nullptr;
  std::size_t size = 0;
  for (const Elf64_Dyn *entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag == DT_STRSZ)
      size = entry->d_un.d_val;
    else if (entry->d_tag == DT_STRTAB && entry->d_un.d_ptr >= library.l_addr)
      std::memcpy(static_cast<void *>(&strings), &entry->d_un.d_ptr, sizeof entry->d_un.d_ptr);
  return strings != nullptr && newestMarkedIn(strings, size) == &versionOf(Api::Trunk);
}

const Version *versionOfFile(const char *path) {
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const auto size = static_cast<std::size_t>(lseek(file, 0, SEEK_END));
  void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED)
    return nullptr;
  const Version *version = newestMarkedIn(bytes, size);
  munmap(bytes, size);
  return version;
}

void refuse(unsigned major) {
  char path[PATH_MAX];
  std::snprintf(path, sizeof path, "%s/notes", folder);
  const int notes = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (dprintf(notes,
              "{\"problem\":\"the program asks for LLVM %u's liboffload, and tenure knows %s "
              "(see --api)\"}\n",
              major, knownVersions) < 0)
    unlink(path);
  close(notes);
}

using Word = std::uintptr_t;

/// A function that only the library behind the checker has.
struct Unknown {
  const char *name;
  Word address;
};
std::array<Unknown, 128> unknown;

template <std::size_t Index>
Word passOn(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) {
  const std::array words{a, b, c, d, e, f, g, h};
  // An auditor's dlsym cannot look into a dependency, so the checker has this as its entry point.
  const Word entry = checker->l_addr + std::bit_cast<const Elf64_Ehdr *>(checker->l_addr)->e_entry;
  return std::bit_cast<Word (*)(const char *, Word, const void *)>(entry)(
      unknown[Index].name, unknown[Index].address, &words);
}

template <std::size_t... Indexes>
Word passOnAt(std::size_t index, std::index_sequence<Indexes...> /*all*/) {
  static constexpr std::array all{passOn<Indexes>...};
  return reinterpret_cast<Word>(all[index]);
}

bool isBehind(const link_map &library) {
  return *realPath != '\0' && std::strcmp(library.l_name, realPath) == 0;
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
                                                             unsigned flag) {
  char *unchanged = const_cast<char *>(name);
  if (std::strcmp(name, environment::libraryBehind) == 0) {
    checker = reinterpret_cast<link_map *>(*cookie);
    if (std::strcmp(behind, "mock") == 0)
      std::snprintf(realPath, sizeof realPath, "%s/trunk/%s", home, stem);
    else if (*behind != '\0')
      std::snprintf(realPath, sizeof realPath, "%s", behind);
    return realPath;
  }
  if (std::strncmp(basename(name), stem, std::strlen(stem)) != 0 || *home == '\0' ||
      std::strncmp(name, environment::untouched, std::strlen(environment::untouched)) == 0)
    return unchanged;
  char found[PATH_MAX];
  const bool exists = std::strchr(name, '/') != nullptr && realpath(name, found) != nullptr;
  if (*behind == '\0' && !exists)
    return unchanged;

  const char *wanted = api;
  if (*wanted == '\0') {
    const unsigned major = majorIn(name) == 0 && exists ? majorIn(found) : majorIn(name);
    const Version *version = versionNumbered(major);
    if (major != 0 && version == nullptr) {
      refuse(major);
      return nullptr;
    }
    // Trunk's mock may be linked to any name.
    if (importsContexts(*reinterpret_cast<const link_map *>(*cookie)))
      version = &versionOf(Api::Trunk);
    if (version == nullptr && exists)
      version = versionOfFile(found);
    // There is no such file: the loader has tried its cache, or was given a whole path.
    if (!exists && version == nullptr &&
        (flag == LA_SER_DEFAULT || (flag == LA_SER_ORIG && std::strchr(name, '/') != nullptr)))
      version = std::strcmp(behind, "mock") == 0 ? &versionOf(Api::Llvm22) : versionOfFile(behind);
    if (version == nullptr) // The loader goes on to look for the file.
      return unchanged;
    wanted = version->name;
  }

  if (*behind == '\0') {
    char link[PATH_MAX];
    std::snprintf(link, sizeof link, "%s/%d", folder, getpid());
    unlink(link);
    if (symlink(found, link) != 0) { // The folder is full, or the run is over.
      std::snprintf(link, sizeof link, "%s/notes", folder);
      unlink(link);
      return unchanged;
    }
    std::snprintf(realPath, sizeof realPath, "%s", found);
  }
  static char checkerPath[PATH_MAX];
  std::snprintf(checkerPath, sizeof checkerPath, "%s/%s/libtenure-checker.so", home, wanted);
  return checkerPath;
}

/// The loader reports the bindings to a real library behind the checker, from anywhere else.
extern "C" [[gnu::visibility("default")]] unsigned la_objopen(link_map *library, Lmid_t /*space*/,
                                                              uintptr_t * /*cookie*/) {
  if (std::strcmp(behind, "mock") == 0)
    return 0;
  return isBehind(*library) ? LA_FLG_BINDTO : LA_FLG_BINDFROM;
}

extern "C" [[gnu::visibility("default")]] uintptr_t
la_symbind64(Elf64_Sym *symbol, unsigned /*index*/, uintptr_t *from, uintptr_t *to,
             unsigned * /*flags*/, const char *name) {
  const auto *asker = reinterpret_cast<const link_map *>(*from);
  if (checker == nullptr || asker == checker || isBehind(*asker) ||
      !isBehind(*reinterpret_cast<const link_map *>(*to)) || std::strncmp(name, "ol", 2) != 0)
    return symbol->st_value;
  for (std::size_t index = 0; index < unknown.size(); ++index) {
    Word taken = 0; // Threads may bind at the same time.
    if (__atomic_compare_exchange_n(&unknown[index].address, &taken, symbol->st_value, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) ||
        taken == symbol->st_value) {
      __atomic_store_n(&unknown[index].name, name, __ATOMIC_SEQ_CST);
      return passOnAt(index, std::make_index_sequence<unknown.size()>());
    }
  }
  return symbol->st_value;
}
// NOLINTEND(readability-identifier-naming,performance-no-int-to-ptr)
