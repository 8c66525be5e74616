#include "toolchain/entry_points.h"

#include "binary/reading.h"

#include <llvm/Object/ELF.h>

namespace tenure::toolchain {
namespace {

std::vector<std::string> spirVEntryPoints(std::string_view module) {
  constexpr std::size_t word = 4;
  constexpr std::uint32_t opEntryPoint = 15;
  std::vector<std::string> names;
  for (std::size_t at = 5 * word; at < module.size();) {
    const auto head = binary::load<std::uint32_t>(module, at, "an instruction");
    const std::size_t size = std::max(head >> 16, 1U) * word;
    if ((head & 0xFFFF) == opEntryPoint) {
      std::string_view operands =
          binary::slice(module, at, size, "an entry point").substr(3 * word);
      names.emplace_back(takeUntil(operands, '\0'));
    }
    at += size;
  }
  return names;
}

std::vector<std::string> elfEntryPoints(std::string_view object) {
  using binary::unwrap;
  const auto file = unwrap(llvm::object::ELF64LEFile::create(object));
  std::vector<std::string> names;
  for (const auto &section : unwrap(file.sections())) {
    if (section.sh_type != llvm::ELF::SHT_SYMTAB)
      continue;
    const llvm::StringRef strings = unwrap(file.getStringTableForSymtab(section));
    for (const auto &symbol : unwrap(file.symbols(&section))) {
      // clang names a kernel as it would the type information of its name type.
      const llvm::StringRef name = unwrap(symbol.getName(strings));
      if (symbol.getType() == llvm::ELF::STT_FUNC && symbol.isDefined() && name.starts_with("_ZTS"))
        names.push_back(name.str());
    }
  }
  return names;
}

} // namespace

std::vector<std::string> entryPoints(std::string_view object) {
  return formatOf(object) == ImageFormat::SpirV ? spirVEntryPoints(object) : elfEntryPoints(object);
}

} // namespace tenure::toolchain
