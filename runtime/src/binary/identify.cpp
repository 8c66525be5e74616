// What an image's own bytes say about it.
#include "binary/reading.h"

#include <llvm/BinaryFormat/ELF.h>

#include <array>

namespace tenure {
namespace {

namespace elf = llvm::ELF;

/// LLVM's own mapping is undefined for a number that it does not know.
std::string amdArch(unsigned flags) {
#define TENURE_GFX(Suffix)                                                                         \
  {                                                                                                \
    elf::EF_AMDGPU_MACH_AMDGCN_GFX##Suffix, "gfx" #Suffix                                          \
  }
  static constexpr auto known = std::to_array<std::pair<unsigned, std::string_view>>(
      {TENURE_GFX(900),  TENURE_GFX(902),  TENURE_GFX(904),  TENURE_GFX(906),  TENURE_GFX(908),
       TENURE_GFX(909),  TENURE_GFX(90A),  TENURE_GFX(90C),  TENURE_GFX(942),  TENURE_GFX(950),
       TENURE_GFX(1010), TENURE_GFX(1011), TENURE_GFX(1012), TENURE_GFX(1030), TENURE_GFX(1031),
       TENURE_GFX(1032), TENURE_GFX(1033), TENURE_GFX(1034), TENURE_GFX(1035), TENURE_GFX(1036),
       TENURE_GFX(1100), TENURE_GFX(1101), TENURE_GFX(1102), TENURE_GFX(1103), TENURE_GFX(1150),
       TENURE_GFX(1151), TENURE_GFX(1152), TENURE_GFX(1153), TENURE_GFX(1200), TENURE_GFX(1201)});
#undef TENURE_GFX
  for (const auto &[machine, name] : known)
    if (machine == (flags & elf::EF_AMDGPU_MACH))
      return llvm::StringRef(name).lower();
  return "";
}

Target elfTarget(std::string_view code) {
  const auto header = binary::load<elf::Elf64_Ehdr>(code, 0, "the ELF header");
  switch (header.e_machine) {
  case elf::EM_X86_64:
    return Target::named("x86_64");
  case elf::EM_AMDGPU:
    return {"amdgcn-amd-amdhsa", amdArch(header.e_flags)};
  case elf::EM_CUDA:
    return Target::named(
        concat("sm_", header.e_ident[elf::EI_ABIVERSION] == elf::ELFABIVERSION_CUDA_V1
                          ? header.e_flags & elf::EF_CUDA_SM
                          : (header.e_flags & elf::EF_CUDA_SM_MASK) >> elf::EF_CUDA_SM_OFFSET));
  default:
    return {};
  }
}

/// What follows `.target` near the top of PTX text, or nothing.
std::string_view ptxArch(std::string_view code) {
  constexpr std::string_view directive = "\n.target ";
  code = code.substr(0, 4096);
  const std::size_t at = code.find(directive);
  if (at == std::string_view::npos)
    return {};
  code.remove_prefix(at + directive.size());
  return code.substr(0, code.find_first_of(", \r\n"));
}

} // namespace

std::string_view name(ImageFormat format) {
  static constexpr auto names =
      std::to_array<std::string_view>({"other", "ELF", "PTX", "SPIR-V", "bitcode"});
  return names[static_cast<std::size_t>(format)];
}

ImageFormat formatOf(std::string_view code) {
  if (code.starts_with("\177ELF") && code.size() >= sizeof(elf::Elf64_Ehdr))
    return ImageFormat::Elf;
  if (code.starts_with("\x03\x02\x23\x07"))
    return ImageFormat::SpirV;
  if (code.starts_with("BC\xC0\xDE"))
    return ImageFormat::Bitcode;
  return ptxArch(code).empty() ? ImageFormat::Other : ImageFormat::Ptx;
}

Target targetOf(std::string_view code) {
  switch (formatOf(code)) {
  case ImageFormat::Elf:
    return elfTarget(code);
  case ImageFormat::SpirV:
    return Target::named("spirv64");
  case ImageFormat::Ptx:
    return {"nvptx64-nvidia-cuda", std::string(ptxArch(code))};
  default:
    return {};
  }
}

} // namespace tenure
