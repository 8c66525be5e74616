// x86-64 images, loaded by the dynamic loader. Each load has its own code and its own globals.
#include "code.h"
#include "tenure/mock/memory_file.h"
#include "work_items.h"

#include <algorithm>
#include <dlfcn.h>
#include <link.h>
#include <list>
#include <mutex>

namespace tenure::mock {
namespace {

constexpr std::size_t largestArguments = 4096;

/// A kernel takes its closure by value, on the stack. A larger block in its place does as well.
template <std::size_t Size>
std::function<void()> bind(void *entry, std::span<const std::byte> arguments) {
  struct Block {
    alignas(64) std::array<std::byte, Size> bytes;
  } block{};
  if constexpr (Size < largestArguments)
    if (arguments.size() > Size)
      return bind<Size * 4>(entry, arguments);
  std::ranges::copy(arguments, block.bytes.begin());
  return [entry, block] { reinterpret_cast<void (*)(Block)>(entry)(block); };
}

/// What code for the mock may call and does not name: math, and the conversions of `_Float16`.
void offerDeviceLibraries() {
  for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
    dlopen(library, RTLD_NOW | RTLD_GLOBAL);
}

class NativeCode final : public Code {
public:
  explicit NativeCode(std::string_view image)
      : file_(image), library_(dlopen(file_.path().c_str(), RTLD_NOW | RTLD_LOCAL), dlclose) {
    if (library_)
      return;
    std::string_view reason = dlerror();
    reason.remove_prefix(reason.starts_with(file_.path()) ? file_.path().size() + 2 : 0);
    throw Error(reason.starts_with("undefined symbol") ? Errc::LinkFailure : Errc::InvalidBinary,
                std::string(reason));
  }

  Kernel kernel(const char *name) override {
    void *entry = find(name, STT_FUNC).data();
    if (entry == nullptr)
      return {};
    const auto slot = reinterpret_cast<Slot>(find("tenureSharedItemSlot", STT_FUNC).data());
    return [this, entry, slot](const Launch &launch) -> Result<std::function<void()>> {
      const std::vector<std::byte> arguments = pack(launch.arguments);
      if (arguments.size() > largestArguments)
        return Status{Errc::InvalidSize, "the arguments are larger than 4096 bytes"};
      return std::function<void()>(
          [this, slot, launch, kernel = bind<64>(entry, arguments)] { run(launch, slot, kernel); });
    };
  }

  std::span<std::byte> global(const char *name) override { return find(name, STT_OBJECT); }

private:
  using Slot = on_device::MockItem **(*)();

  /// Queues may run one program's kernels at once, so each launch borrows fibers of its own.
  void run(const Launch &launch, Slot slot, const std::function<void()> &kernel) {
    std::list<WorkItems> borrowed;
    if (const std::scoped_lock lock(mutex_); !spare_.empty())
      borrowed.splice(borrowed.end(), spare_, spare_.begin());
    on_device::MockItem *unread = nullptr;
    (borrowed.empty() ? borrowed.emplace_back() : borrowed.front())
        .run(launch, slot != nullptr ? slot() : &unread, kernel);
    const std::scoped_lock lock(mutex_);
    spare_.splice(spare_.end(), borrowed);
  }

  std::span<std::byte> find(const char *name, int type) const {
    void *address = dlsym(library_.get(), name);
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

  MemoryFile file_;
  std::unique_ptr<void, int (*)(void *)> library_;
  std::mutex mutex_;
  std::list<WorkItems> spare_;
};

} // namespace

std::unique_ptr<Code> loadNative(std::string_view sharedObject) {
  offerDeviceLibraries();
  return std::make_unique<NativeCode>(sharedObject);
}

} // namespace tenure::mock
