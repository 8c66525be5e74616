// x86-64 images, loaded by the dynamic loader. Each load has its own code and its own globals.
#include "code.h"
#include "tenure/mock/memory_file.h"

#include <algorithm>
#include <dlfcn.h>
#include <link.h>

namespace tenure::mock {
namespace {

/// A kernel takes its closure by value, on the stack. A larger block in its place does as well.
struct ArgumentBlock {
  alignas(16) std::array<std::byte, 4096> bytes;
};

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
    const auto entry = reinterpret_cast<void (*)(ArgumentBlock)>(find(name, STT_FUNC).data());
    if (entry == nullptr)
      return {};
    return [entry](const Launch &launch) -> Result<std::function<void()>> {
      std::vector<std::byte> arguments = pack(launch.arguments);
      if (arguments.size() > sizeof(ArgumentBlock))
        return Status{Errc::InvalidSize, "the arguments are larger than 4096 bytes"};
      std::uint64_t items = 1;
      for (std::size_t axis = 0; axis < 3; ++axis)
        items *= std::uint64_t{launch.groups[axis]} * launch.groupSize[axis];
      return std::function<void()>([entry, items, arguments = std::move(arguments)] {
        ArgumentBlock block{};
        std::ranges::copy(arguments, block.bytes.begin());
        for (std::uint64_t item = 0; item < items; ++item)
          entry(block);
      });
    };
  }

  std::span<std::byte> global(const char *name) override { return find(name, STT_OBJECT); }

private:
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
};

} // namespace

std::unique_ptr<Code> loadNative(std::string_view sharedObject) {
  return std::make_unique<NativeCode>(sharedObject);
}

} // namespace tenure::mock
