#include "host_file.h"

#include "binary/reading.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELF.h>
#include <llvm/Support/MemoryBuffer.h>

namespace tenure::compiler {
namespace {

using binary::unwrap;
using File = llvm::object::ELF64LEFile;

void forEachSection(const std::string &path,
                    llvm::function_ref<void(const File &, const File::Elf_Shdr &)> visit) {
  const auto bytes =
      llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!bytes || !(*bytes)->getBuffer().starts_with(llvm::ELF::ElfMagic))
    return;
  const File file = unwrap(File::create((*bytes)->getBuffer()));
  for (const auto &section : unwrap(file.sections()))
    visit(file, section);
}

} // namespace

std::optional<std::string> sectionOf(const std::string &path, std::string_view name) {
  std::optional<std::string> found;
  forEachSection(path, [&](const File &file, const File::Elf_Shdr &section) {
    if (std::string_view(unwrap(file.getSectionName(section))) == name)
      found = llvm::toStringRef(unwrap(file.getSectionContents(section))).str();
  });
  return found;
}

Words weakExportsOf(const std::string &path) {
  Words names;
  forEachSection(path, [&](const File &file, const File::Elf_Shdr &section) {
    if (section.sh_type != llvm::ELF::SHT_DYNSYM)
      return;
    const llvm::StringRef strings = unwrap(file.getStringTableForSymtab(section));
    for (const auto &symbol : unwrap(file.symbols(&section)))
      if (symbol.isDefined() && symbol.getBinding() == llvm::ELF::STB_WEAK)
        names.push_back(unwrap(symbol.getName(strings)).str());
  });
  return names;
}

} // namespace tenure::compiler
