// What <sycl/sycl.hpp>, `tenure-c++` and the runtime agree on about device code.
#pragma once

#include <cstdint>
#include <string>

namespace tenure::on_device {

/// The first bytes of a device global, by which `tenure-c++` finds and names it.
struct GlobalKey {
  static constexpr std::uint64_t marker = 0x316C'6267'6572'6E74;

  static constexpr GlobalKey at(std::uint64_t unit, const char *file, unsigned line,
                                unsigned column) noexcept {
    std::uint64_t place = (std::uint64_t{line} << 16) + column;
    for (; *file != '\0'; ++file)
      place = (place ^ static_cast<unsigned char>(*file)) * 0x100'0000'01B3;
    return {marker, place, unit};
  }

  std::string name() const { return "tenure_global_" + std::to_string(place); }

  std::uint64_t mark, place, unit;
};

/// The symbol of a kernel or a global that is private to one source file. A kernel has it only if
/// another file of the library has a different kernel of the same name.
inline std::string privateName(const std::string &name, std::uint64_t unit) {
  return name + "_" + std::to_string(unit);
}

/// The head of an ELF note in the section `tenure_needs`. Lines of text follow it:
///
///     kernel NAME UNIT TARGET DIMENSIONS X Y Z SUB-GROUP-SIZE ASPECTS
///     constant KEY
struct NeedsNote {
  std::uint32_t nameSize = 7, size = 0, type = 1;
  char name[8] = "tenure";
};

/// A kernel's function object of up to this many bytes is passed as an argument.
inline constexpr std::size_t largestClosure = 4032;
/// The same, with room for an offset and for the constants' address. A larger body is copied to the
/// device's memory, and the argument is its address.
inline constexpr std::size_t largestBody = largestClosure + 32;

} // namespace tenure::on_device
