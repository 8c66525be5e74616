#include "tenure/mock/light_image.h"

#include <fmt/core.h>

#include <charconv>
#include <cstring>
#include <elf.h>

namespace tenure::mock {
namespace {

constexpr std::string_view marker = "posed by tenure\n";

std::string_view take(std::string_view &text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

std::uint32_t takeNumber(std::string_view &text) {
  const std::string_view word = take(text, ' ');
  std::uint32_t number = 0;
  std::from_chars(word.begin(), word.end(), number);
  return number;
}

Elf64_Ehdr headerOf(const Target &target) {
  constexpr unsigned char cudaAbi = 8;
  constexpr Elf64_Word gfx90a = 0x3f;
  constexpr Elf64_Word gfx1100 = 0x41;
  Elf64_Ehdr header{};
  std::memcpy(header.e_ident, target.family() == Family::SpirV ? "\x03\x02\x23\x07" : ELFMAG,
              SELFMAG);
  header.e_machine = EM_X86_64;
  if (target.family() == Family::Nvidia) {
    header.e_machine = EM_CUDA;
    header.e_ident[EI_ABIVERSION] = cudaAbi;
    header.e_flags = target.computeCapability() << 8;
  } else if (target.family() == Family::Amd) {
    header.e_machine = EM_AMDGPU;
    header.e_flags = target.arch == "gfx90a" ? gfx90a : gfx1100;
  }
  return header;
}

} // namespace

std::optional<ProbeArguments> unpack(std::span<const Argument> given,
                                     model::ProbeSignature traits) {
  // No kernel takes just one, so that is all of them as a struct, as liboffload passes them.
  const bool packed = given.size() == 1;
  std::size_t at = 0;
  const auto next = [&]<class T>(T &value) {
    constexpr std::size_t size = sizeof(T); // NOLINT(bugprone-sizeof-expression)
    at = packed ? (at + size - 1) / size * size : 0;
    if (given.empty() || (packed ? given.front().size < at + size : given.front().size != size))
      return false;
    std::memcpy(static_cast<void *>(&value), static_cast<const char *>(given.front().data) + at,
                size);
    at += size;
    given = given.subspan(packed ? 0 : 1);
    return true;
  };
  ProbeArguments taken;
  const bool fits = next(taken.result) && (!traits.local || next(taken.local)) &&
                    (traits.eliminates || next(taken.spare)) && next(taken.input) &&
                    (!traits.asserts || next(taken.asserts)) &&
                    (packed ? given.front().size < at + sizeof(void *) : given.empty());
  return fits ? std::optional(taken) : std::nullopt;
}

// A line for each fact, with a letter that says which.
std::string writeUnit(const LightObjectFile &unit) {
  std::string text = fmt::format("U{} {:d}\n", unit.tag, unit.unbuildable);
  for (const auto &[symbol, tag, traits] : unit.kernels)
    text += fmt::format("K{} {:d} {:d} {:d} {}\n", tag, traits.asserts, traits.local,
                        traits.eliminates, symbol);
  const auto list = [&](char letter, const std::vector<std::string> &names) {
    for (const std::string &name : names)
      ((text += letter) += name) += '\n';
  };
  list('E', unit.exports);
  list('I', unit.imports);
  list('G', unit.globals);
  return text;
}

std::vector<LightObjectFile> readUnits(std::string_view text) {
  std::vector<LightObjectFile> units;
  while (!text.empty()) {
    const char letter = text.front();
    std::string_view line = take(text, '\n');
    line.remove_prefix(line.empty() ? 0 : 1);
    if (letter == 'U' || units.empty()) {
      units.emplace_back().tag = takeNumber(line);
      units.back().unbuildable = letter != 'U' || takeNumber(line) != 0;
    } else if (letter == 'K') {
      const std::uint32_t tag = takeNumber(line);
      const model::ProbeSignature traits{takeNumber(line) != 0, takeNumber(line) != 0,
                                         takeNumber(line) != 0};
      units.back().kernels.push_back({std::string(line), tag, traits});
    } else if (letter == 'E') {
      units.back().exports.emplace_back(line);
    } else {
      (letter == 'I' ? units.back().imports : units.back().globals).emplace_back(line);
    }
  }
  return units;
}

std::string poseAs(const Target &target, std::string_view body, bool objectFile) {
  Elf64_Ehdr header = headerOf(target);
  header.e_type = objectFile ? ET_REL : ET_DYN;
  std::string image;
  image.reserve(sizeof header + marker.size() + body.size());
  image.append(reinterpret_cast<const char *>(&header), sizeof header).append(marker).append(body);
  return image;
}

std::optional<std::string_view> posedBody(std::string_view image) {
  if (image.size() < sizeof(Elf64_Ehdr) || !image.substr(sizeof(Elf64_Ehdr)).starts_with(marker))
    return std::nullopt;
  return image.substr(sizeof(Elf64_Ehdr) + marker.size());
}

} // namespace tenure::mock
