// Finds the fat binaries in a file, without running any of it.
#include "binary/reading.h"

#include <llvm/Object/Archive.h>
#include <llvm/Object/ELF.h>

#include <cstring>
#include <span>

namespace tenure {
namespace {

namespace elf = llvm::ELF;
using binary::unwrap;
using Elf = llvm::object::ELF64LEFile;
using Layout = llvm::object::ELF64LE;

/// A copy at an 8-byte boundary, which an archive's members and an ELF file's sections lack.
std::string_view keep(FileContents &contents, std::string_view bytes) {
  const auto &copy = contents.storage.emplace_back(bytes.begin(), bytes.end());
  return {copy.data(), copy.size()};
}

/// An ELF file's data as the loader would relocate it, with file offsets for addresses.
class Relocated final : public binary::AddressSpace {
public:
  Relocated(const Elf &file, std::vector<char> &copy) : file_(file), memory_(copy) {
    for (const Layout::Shdr &section : unwrap(file.sections()))
      if (section.sh_type == elf::SHT_RELA)
        for (const Layout::Rela &relocation : unwrap(file.relas(section)))
          apply(section, relocation);
  }

  std::string_view all() const { return {memory_.data(), memory_.size()}; }

  std::string_view bytes(std::uint64_t address, std::uint64_t size) const override {
    return binary::slice(all(), address, size, "a descriptor's data");
  }

  std::string_view string(std::uint64_t address) const override {
    bytes(address, 1);
    const std::string_view text = all().substr(address, limits::symbolName + 1);
    return text.substr(0, text.find('\0'));
  }

private:
  void apply(const Layout::Shdr &table, const Layout::Rela &relocation) {
    const auto addend = static_cast<std::uint64_t>(relocation.r_addend);
    if (relocation.getType(false) == elf::R_X86_64_RELATIVE) {
      store(offsetOf(relocation.r_offset), offsetOf(addend));
    } else if (relocation.getType(false) == elf::R_X86_64_64 &&
               file_.getHeader().e_type == elf::ET_REL) {
      const Layout::Shdr &target = *unwrap(file_.getSection(table.sh_info));
      const Layout::Sym *symbol =
          unwrap(file_.getRelocationSymbol(relocation, unwrap(file_.getSection(table.sh_link))));
      if (symbol != nullptr && symbol->isDefined() && !symbol->isReserved())
        store(target.sh_offset + relocation.r_offset,
              unwrap(file_.getSection(symbol->st_shndx))->sh_offset + symbol->st_value + addend);
    }
  }

  /// Where the file has `address`; past its end if nowhere.
  std::uint64_t offsetOf(std::uint64_t address) const {
    for (const Layout::Phdr &segment : unwrap(file_.program_headers()))
      if (segment.p_type == elf::PT_LOAD && address - segment.p_vaddr <= segment.p_filesz)
        return address - segment.p_vaddr + segment.p_offset;
    return memory_.size();
  }

  void store(std::uint64_t offset, std::uint64_t value) {
    if (offset <= memory_.size() - sizeof(value))
      std::memcpy(memory_.data() + offset, &value, sizeof(value));
  }

  const Elf &file_;
  std::span<char> memory_;
};

void readElf(FileContents &contents, std::string_view unaligned) {
  const std::string_view bytes = keep(contents, unaligned);
  const Elf file = unwrap(Elf::create(bytes));
  const Layout::Ehdr &header = file.getHeader();
  if (header.getFileClass() != elf::ELFCLASS64 || header.getDataEncoding() != elf::ELFDATA2LSB)
    fail(Errc::InvalidBinary, "only 64-bit little-endian ELF files can be read");
  if ((header.e_phoff | header.e_shoff) % alignof(Layout::Shdr) != 0)
    fail(Errc::InvalidBinary, "bad object file: a header table is not at a multiple of 8");
  for (const Layout::Shdr &section : unwrap(file.sections())) {
    if (section.sh_type == elf::SHT_NOBITS || section.sh_type == elf::SHT_NULL)
      continue;
    const auto data = binary::slice(bytes, section.sh_offset, section.sh_size, "a section");
    const bool table = section.sh_type == elf::SHT_RELA || section.sh_type == elf::SHT_SYMTAB;
    if (table && section.sh_offset % alignof(Layout::Rela) != 0)
      fail(Errc::InvalidBinary, "bad object file: a table is not at a multiple of 8");
    const llvm::StringRef name = unwrap(file.getSectionName(section));
    const bool holdsImages = name.starts_with(".llvm.offloading") || name == ".sycl_fatbin";
    if (holdsImages && data.starts_with(binary::containerMagic))
      contents.binaries.push_back(readContainer(keep(contents, data)));
  }
  const Relocated memory(file, contents.storage.emplace_back(bytes.begin(), bytes.end()));
  for (std::uint64_t offset = 0; offset < bytes.size(); offset += sizeof(std::uint64_t))
    if (binary::isDescriptor(memory.all(), offset))
      contents.binaries.push_back(binary::readDescriptor(memory, offset));
}

void readArchive(FileContents &contents, std::string_view bytes) {
  const auto archive = unwrap(llvm::object::Archive::create(llvm::MemoryBufferRef(bytes, "")));
  llvm::Error error = llvm::Error::success();
  std::vector<llvm::object::Archive::Child> members;
  for (const auto &member : archive->children(error))
    members.push_back(member);
  if (error)
    fail(Errc::InvalidBinary, "bad archive: ", llvm::toString(std::move(error)));
  for (const auto &member : members)
    if (const std::string_view data = unwrap(member.getBuffer());
        formatOf(data) == ImageFormat::Elf)
      readElf(contents, data);
}

} // namespace

FileContents readFile(std::string_view bytes) {
  FileContents contents;
  if (bytes.starts_with(binary::containerMagic))
    contents.binaries.push_back(readContainer(keep(contents, bytes)));
  else if (bytes.starts_with("\177ELF"))
    readElf(contents, bytes);
  else if (bytes.starts_with(llvm::object::ArchiveMagic))
    readArchive(contents, bytes);
  else
    fail(Errc::InvalidBinary,
         bytes.empty() ? "the file is empty" : "not a fat binary, an ELF file or an archive");
  return contents;
}

} // namespace tenure
