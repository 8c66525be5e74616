// Real GPU code, which loads and has its symbols, but does not run here.
#include "code.h"
#include "tenure/fat_binary.h"
#include "tenure/mock/mock.h"

#include <elf.h>
#include <map>
#include <set>

namespace tenure::mock {
namespace {

constexpr std::string_view cannotRunText = "the mock cannot run GPU code: ";

std::string_view sliceOf(std::string_view image, std::uint64_t offset, std::uint64_t size) {
  if (offset > image.size() || size > image.size() - offset)
    throw Error(Errc::InvalidBinary, "the image is cut short");
  return image.substr(offset, size);
}

template <class T> T itemAt(std::string_view table, std::uint64_t index) {
  T item;
  sliceOf(table, index * sizeof item, sizeof item)
      .copy(reinterpret_cast<char *>(&item), sizeof item);
  return item;
}

std::string upToNul(std::string_view text) { return std::string(text.substr(0, text.find('\0'))); }

class GpuCode final : public Code {
public:
  GpuCode(std::string_view image, std::string_view advice)
      : refusal_(std::string(cannotRunText).append(advice)) {
    const ImageFormat format = formatOf(image);
    if (format == ImageFormat::Elf)
      readElf(image);
    else if (format == ImageFormat::Ptx)
      readPtx(image);
    else
      kernels_ = spirVKernels(image);
  }

  Kernel kernel(const char *name) override {
    // An image with no symbol at all is a test's placeholder, and stands for any kernel.
    if (!kernels_.contains(name) && !(kernels_.empty() && globals_.empty()))
      return {};
    return [this](const Launch &) -> Result<std::function<void()>> {
      return Status{Errc::Unsupported, refusal_.c_str()};
    };
  }

  std::span<std::byte> global(const char *name) override {
    const auto found = globals_.find(name);
    return found == globals_.end() ? std::span<std::byte>() : found->second;
  }

private:
  void readPtx(std::string_view text) {
    constexpr std::string_view directive = ".entry ";
    for (std::size_t at = 0; (at = text.find(directive, at)) != std::string_view::npos;) {
      at += directive.size();
      kernels_.emplace(text.substr(at, text.find_first_of("( \t\r\n{", at) - at));
    }
  }

  void readElf(std::string_view image) {
    const auto header = itemAt<Elf64_Ehdr>(image, 0);
    const std::string_view sections =
        sliceOf(image, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    const auto bytesOf = [&](const Elf64_Shdr &section) {
      return sliceOf(image, section.sh_offset, section.sh_size);
    };
    for (std::size_t index = 0; index < header.e_shnum; ++index) {
      const auto table = itemAt<Elf64_Shdr>(sections, index);
      if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM)
        continue;
      const std::string_view names = bytesOf(itemAt<Elf64_Shdr>(sections, table.sh_link));
      for (std::size_t at = 0; at < table.sh_size / sizeof(Elf64_Sym); ++at) {
        const auto symbol = itemAt<Elf64_Sym>(bytesOf(table), at);
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx < header.e_shnum)
          add(upToNul(names.substr(std::min<std::size_t>(symbol.st_name, names.size()))), symbol,
              itemAt<Elf64_Shdr>(sections, symbol.st_shndx), image);
      }
    }
  }

  void add(const std::string &name, const Elf64_Sym &symbol, const Elf64_Shdr &section,
           std::string_view image) {
    // A cubin marks its kernels, and has a type of its own for data. AMD's kernels have
    // descriptors.
    constexpr unsigned cudaEntry = 0x10;
    constexpr unsigned cudaObject = 13;
    constexpr std::string_view descriptor = ".kd";
    constexpr std::size_t largestGlobal = std::size_t{1} << 30;
    const unsigned type = ELF64_ST_TYPE(symbol.st_info);
    if (type == STT_FUNC && (symbol.st_other & cudaEntry) != 0) {
      kernels_.insert(name);
    } else if (type == STT_OBJECT && name.ends_with(descriptor)) {
      kernels_.insert(name.substr(0, name.size() - descriptor.size()));
    } else if (type == STT_OBJECT || type == cudaObject) {
      if (symbol.st_size > largestGlobal)
        throw Error(Errc::OutOfResources, "the global " + name + " is too large for the mock");
      std::vector<std::byte> &storage = globals_[name];
      storage.resize(symbol.st_size);
      if (section.sh_type == SHT_PROGBITS)
        sliceOf(image, section.sh_offset + (symbol.st_value - section.sh_addr), symbol.st_size)
            .copy(reinterpret_cast<char *>(storage.data()), storage.size());
    }
  }

  std::string refusal_;
  std::set<std::string> kernels_;
  std::map<std::string, std::vector<std::byte>> globals_;
};

} // namespace

bool Mock::cannotRun(Status status) {
  return !status.ok() && std::string_view(status.details).starts_with(cannotRunText);
}

std::set<std::string> spirVKernels(std::string_view module) {
  constexpr std::size_t word = 4;
  constexpr std::uint32_t opEntryPoint = 15;
  std::set<std::string> names;
  for (std::size_t at = 5; at < module.size() / word;) {
    const auto head = itemAt<std::uint32_t>(module, at);
    const std::size_t words = std::max(head >> 16, 1U);
    if ((head & 0xFFFF) == opEntryPoint && words > 3)
      names.insert(upToNul(sliceOf(module, (at + 3) * word, (words - 3) * word)));
    at += words;
  }
  return names;
}

std::unique_ptr<Code> loadGpuCode(std::string_view image, std::string_view advice) {
  return std::make_unique<GpuCode>(image, advice);
}

} // namespace tenure::mock
