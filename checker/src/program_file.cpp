#include "program_file.h"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>

#include <algorithm>

namespace tenure::checker {
namespace {

namespace fs = llvm::sys::fs;

/// The bytes of that section, or none.
llvm::StringRef sectionOf(const llvm::object::ObjectFile &file, llvm::StringRef name) {
  for (const llvm::object::SectionRef section : file.sections())
    if (llvm::expectedToOptional(section.getName()) == name)
      return llvm::expectedToOptional(section.getContents()).value_or("");
  return "";
}

} // namespace

ProgramFile::ProgramFile(const std::string &command) {
  const llvm::ErrorOr<std::string> path = llvm::sys::findProgramByName(command);
  fs::file_status status;
  if (!path || fs::status(*path, status) || !fs::is_regular_file(status))
    return;
  changesUser = (status.permissions() & (fs::set_uid_on_exe | fs::set_gid_on_exe)) != 0;
  auto file = llvm::expectedToOptional(llvm::object::ObjectFile::createObjectFile(*path));
  const auto *elf =
      file ? llvm::dyn_cast<llvm::object::ELF64LEObjectFile>(file->getBinary()) : nullptr;
  if (elf == nullptr)
    return;
  const auto segments = llvm::expectedToOptional(elf->getELFFile().program_headers());
  isStatic = segments && std::ranges::none_of(*segments, [](const auto &segment) {
               return segment.p_type == llvm::ELF::PT_INTERP;
             });
  const llvm::StringRef linked = sectionOf(*elf, ".dynstr");
  isInstrumented = linked.contains("libtenure-instrument.so");
  usesRuntime = linked.contains("libtenure.so");
  namesLiboffload =
      linked.contains("libLLVMOffload") || sectionOf(*elf, ".rodata").contains("libLLVMOffload");
  // Instrumented code calls `__tsan_init` too, but has it from a library of tenure's.
  const bool tsanIsTenures = isInstrumented && !linked.contains("libtsan.so");
  isSanitized =
      llvm::any_of(elf->getDynamicSymbolIterators(), [&](const llvm::object::ELFSymbolRef &symbol) {
        const auto name = llvm::expectedToOptional(symbol.getName());
        return name == "__asan_init" || name == "__msan_init" ||
               (name == "__tsan_init" && !(tsanIsTenures && symbol.getSize() == 0));
      });
}

} // namespace tenure::checker
