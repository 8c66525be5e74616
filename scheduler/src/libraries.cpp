#include "tenure/scheduler/libraries.h"

#include "tenure/scheduler/caller.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <dlfcn.h>
#include <sys/mman.h>
#include <utility>

namespace tenure::scheduler {
namespace {

using Names = std::initializer_list<std::string_view>;

bool beginsWithAny(std::string_view name, Names prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return name.starts_with(prefix); });
}

/// Whether a function of the system's may order threads in a way that no hook sees: through a file,
/// a signal, the loader's lock, or an atomic inside the C++ library.
bool mayOrderThreads(std::string_view name) {
  const Names ofCxx{"__cxa_guard", "exception_ptr", "future",       "assoc_sub_state",
                    "futex",       "atomic",        "shared_count", "shared_weak_count"};
  return std::ranges::any_of(ofCxx, [&](auto part) { return name.find(part) != name.npos; }) ||
         beginsWithAny(name, {"read",        "__read_chk",   "write",  "recv",         "send",
                              "poll",        "ppoll",        "select", "epoll",        "eventfd",
                              "accept",      "connect",      "close",  "dl",           "sig",
                              "kill",        "pthread_kill", "wait",   "flock",        "msg",
                              "funlockfile", "mq_",          "semop",  "__cxa_atexit", "atexit"});
}

const link_map *libraryOf(std::uintptr_t address) {
  dl_find_object found; // NOLINT(*-member-init): it is large, and this is called for each access.
  return _dl_find_object(std::bit_cast<void *>(address), &found) == 0 ? found.dlfo_link_map
                                                                      : nullptr;
}

/// The functions that a library calls through its procedure linkage table.
class Imports {
public:
  explicit Imports(const link_map &library) : base_(library.l_addr) {
    std::array<std::uintptr_t, DT_NUM> table{};
    for (const Elf64_Dyn *entry = library.l_ld; entry != nullptr && entry->d_tag != DT_NULL;
         ++entry)
      if (entry->d_tag < DT_NUM)
        table[static_cast<std::size_t>(entry->d_tag)] = entry->d_un.d_ptr;
    // The loader has added the base, unless the table is read-only.
    const auto at = [&](std::size_t tag) { return table[tag] + (table[tag] < base_ ? base_ : 0); };
    relocations_ = {std::bit_cast<const Elf64_Rela *>(at(DT_JMPREL)),
                    table[DT_PLTRELSZ] / sizeof(Elf64_Rela)};
    symbols_ = std::bit_cast<const Elf64_Sym *>(at(DT_SYMTAB));
    names_ = std::bit_cast<const char *>(at(DT_STRTAB));
  }

  /// `visit` takes a function's name, and the word that holds its address.
  template <class Visit> void forEach(const Visit &visit) const {
    for (const Elf64_Rela &each : relocations_)
      if (ELF64_R_TYPE(each.r_info) == R_X86_64_JUMP_SLOT)
        visit(std::string_view(names_ + symbols_[ELF64_R_SYM(each.r_info)].st_name),
              *std::bit_cast<std::uintptr_t *>(base_ + each.r_offset));
  }

  /// Every instrumented source calls this function from a constructor. Null if none does.
  std::uintptr_t *initialiser() const {
    std::uintptr_t *found = nullptr;
    forEach([&](std::string_view name, std::uintptr_t &word) {
      found = name == "__tsan_init" ? &word : found;
    });
    return found;
  }

private:
  std::uintptr_t base_;
  std::span<const Elf64_Rela> relocations_;
  const Elf64_Sym *symbols_;
  const char *names_;
};

CodeKind kindOf(const link_map &library) {
  std::string_view name = library.l_name;
  name.remove_prefix(name.rfind('/') + 1);
  if (&library == libraryOf(std::bit_cast<std::uintptr_t>(&codeAt)) ||
      beginsWithAny(name, {"libc.so", "libm.so", "ld-linux", "linux-vdso", "libgcc_s.",
                           "libstdc++.", "libc++", "libLLVMOffload.", "libtenure-instrument."}))
    return CodeKind::System;
  return Imports(library).initialiser() != nullptr ? CodeKind::Instrumented : CodeKind::Prebuilt;
}

/// By a hash of the library's place. Another library may later be loaded at the same one.
struct KnownLibrary {
  const link_map *library;
  const Elf64_Dyn *dynamic;
  CodeKind kind;
};
constinit std::array<KnownLibrary, 61> knownLibraries{};

/// Machine code that sets `caller`, and jumps to `target`. Without room for it, `target` itself.
std::uintptr_t thunkFor(std::uintptr_t target, bool unseen) {
  constexpr std::size_t poolSize = std::size_t{1} << 16, longest = 48;
  static constinit std::span<char> pool;
  if (pool.size() < longest) {
    void *room = mmap(nullptr, poolSize, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
      return target;
    pool = {static_cast<char *>(room), poolSize};
  }
  const auto start = std::bit_cast<std::uintptr_t>(pool.data());
  const auto put = [](const auto &...parts) {
    ((std::memcpy(pool.data(), &parts, sizeof parts), pool = pool.subspan(sizeof parts)), ...);
  };
  const auto bytes = [](auto... each) { return std::array{static_cast<std::uint8_t>(each)...}; };
  const auto offsetOf = [](const void *variable) {
    return static_cast<std::int32_t>(static_cast<const char *>(variable) -
                                     static_cast<const char *>(__builtin_thread_pointer()));
  };
  put(bytes(0x4C, 0x8B, 0x1C, 0x24));                               // mov (%rsp), %r11
  put(bytes(0x64, 0x4C, 0x89, 0x1C, 0x25), offsetOf(&caller.site)); // mov %r11, %fs:site
  if (unseen)
    put(bytes(0x64, 0xC6, 0x04, 0x25), offsetOf(&caller.unseen), bytes(1)); // movb $1, %fs:unseen
  put(bytes(0xFF, 0x25, 0, 0, 0, 0), target);                               // jmp *0(%rip)
  return start;
}

void doNothing() {}

void redirect(std::uintptr_t &word, std::uintptr_t target) {
  constexpr std::uintptr_t page = 4096;
  const std::uintptr_t start = std::bit_cast<std::uintptr_t>(&word) / page * page;
  if (mprotect(std::bit_cast<void *>(start), page, PROT_READ | PROT_WRITE) == 0)
    word = target;
}

} // namespace

CodeKind codeAt(std::uintptr_t address) {
  const link_map *library = libraryOf(address);
  if (library == nullptr)
    return CodeKind::None;
  KnownLibrary &known = knownLibraries[library->l_addr / 4096 % knownLibraries.size()];
  if (known.library != library || known.dynamic != library->l_ld)
    known = {library, library->l_ld, kindOf(*library)};
  return known.kind;
}

std::vector<const link_map *> adoptInstrumented(std::span<const Replacement> replacements) {
  const auto adopted = std::bit_cast<std::uintptr_t>(&doNothing);
  const link_map *library = libraryOf(adopted);
  while (library->l_prev != nullptr)
    library = library->l_prev;
  std::vector<const link_map *> found;
  for (knownLibraries = {}; library != nullptr; library = library->l_next) {
    const Imports imports(*library);
    std::uintptr_t *initialiser = imports.initialiser();
    if (initialiser == nullptr || *initialiser == adopted)
      continue;
    found.push_back(library);
    redirect(*initialiser, adopted);
    imports.forEach([&](std::string_view name, std::uintptr_t &word) {
      const auto replacement = std::ranges::find(replacements, name, &Replacement::name);
      const CodeKind callee = codeAt(word);
      if (replacement != replacements.end())
        redirect(word, thunkFor(std::bit_cast<std::uintptr_t>(replacement->function), false));
      else if (callee != CodeKind::Instrumented && !name.starts_with("__tsan_"))
        redirect(word, thunkFor(word, callee == CodeKind::Prebuilt || mayOrderThreads(name)));
    });
  }
  return found;
}

} // namespace tenure::scheduler
