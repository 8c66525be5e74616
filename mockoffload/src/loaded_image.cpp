#include "loaded_image.h"

#include "shared_file.h"
#include "tenure/mock/watcher.h"

#include <dlfcn.h>
#include <link.h>
#include <mutex>
#include <set>

namespace tenure::mock {
namespace {

/// The loader maps a file only once, so two loads of one image need two files.
class PathsInUse {
public:
  static PathsInUse &get() {
    static auto *const paths = new PathsInUse;
    return *paths;
  }

  std::string take(const std::string &stem) {
    const std::scoped_lock lock(mutex_);
    for (std::size_t copy = 0;; ++copy)
      if (const auto [path, added] = paths_.insert(stem + "-" + std::to_string(copy) + ".so");
          added)
        return *path;
  }

  void giveBack(const std::string &path) {
    const std::scoped_lock lock(mutex_);
    paths_.erase(path);
  }

private:
  std::mutex mutex_;
  std::set<std::string> paths_;
};

} // namespace

LoadedImage::LoadedImage(std::string_view image) {
  // What code for the mock may call and does not name: math, and the conversions of `_Float16`.
  for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
    dlopen(library, RTLD_NOW | RTLD_GLOBAL);
  if (watcher != nullptr) { // A report is written after the process, and its memory, have gone.
    path_ = PathsInUse::get().take(watcher->imagePrefix() +
                                   std::to_string(std::hash<std::string_view>()(image)));
    if (access(path_.c_str(), F_OK) != 0) // The runs of one command share the files.
      writeSharedFile(path_, image);
    library_ = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library_ != nullptr)
      return;
    PathsInUse::get().giveBack(path_); // The folder may be full, or allow no programs.
  }
  const std::string path = memory_.emplace(image).path();
  library_ = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library_ != nullptr)
    return;
  std::string_view reason = dlerror();
  reason.remove_prefix(reason.starts_with(path) ? path.size() + 2 : 0);
  throw Error(reason.starts_with("undefined symbol") ? Errc::LinkFailure : Errc::InvalidBinary,
              std::string(reason));
}

LoadedImage::~LoadedImage() {
  if (keptMapped_ && !memory_)
    return;
  dlclose(library_);
  if (!memory_)
    PathsInUse::get().giveBack(path_);
}

std::span<std::byte> LoadedImage::find(const char *name, int type) const {
  void *address = dlsym(library_, name);
  Dl_info info;
  void *entry = nullptr;
  if (address == nullptr || dladdr1(address, &info, &entry, RTLD_DL_SYMENT) == 0 ||
      entry == nullptr)
    return {};
  const auto &symbol = *static_cast<const Elf64_Sym *>(entry);
  if (ELF64_ST_TYPE(symbol.st_info) != type)
    return {};
  return {static_cast<std::byte *>(address), symbol.st_size};
}

} // namespace tenure::mock
