// A step as a person writes it, with names for what it uses.
#pragma once

#include "tenure/models/step_table.h"

#include <memory>
#include <string>
#include <vector>

namespace tenure::model {

using Names = std::vector<std::string>;

/// What a declaration says of an image. The tables below give each field its word.
struct ImageSpec {
  Names kernels, exports, imports, globals;
  /// One image is made for each.
  Names targets;
  /// The support images that the library brings.
  Names brings;
  /// The kernels that have each of the `ProbeSignature`.
  Names asserts, local, eliminates, miscounts;
  bool unbuildable = false;
  /// The image has no code, so its library's registration is refused.
  bool empty = false;
  /// Its metadata names a kernel twice, so its library's registration is refused partway.
  bool listedTwice = false;
  /// Every device calls its code invalid, so another image must be chosen.
  bool badCode = false;
  /// The library registers in LLVM 22's form.
  bool descriptor = false;

  friend bool operator==(const ImageSpec &, const ImageSpec &) = default;
};

struct ImageListKeyword {
  std::string_view keyword;
  Names ImageSpec::*names;
};
struct ImageFlagKeyword {
  std::string_view keyword;
  bool ImageSpec::*flag;
};

inline constexpr auto imageLists = std::to_array<ImageListKeyword>({
    {"kernels", &ImageSpec::kernels},
    {"for", &ImageSpec::targets},
    {"exports", &ImageSpec::exports},
    {"imports", &ImageSpec::imports},
    {"globals", &ImageSpec::globals},
    {"brings", &ImageSpec::brings},
    {"asserts", &ImageSpec::asserts},
    {"local", &ImageSpec::local},
    {"eliminates", &ImageSpec::eliminates},
    {"miscounts", &ImageSpec::miscounts},
});

inline constexpr auto imageFlags = std::to_array<ImageFlagKeyword>({
    {"unbuildable", &ImageSpec::unbuildable},
    {"empty", &ImageSpec::empty},
    {"listed-twice", &ImageSpec::listedTwice},
    {"bad-code", &ImageSpec::badCode},
    {"descriptor", &ImageSpec::descriptor},
});

/// What the number of an `allocate` stands for.
inline constexpr auto memoryKinds =
    std::to_array<std::string_view>({"device", "host", "shared", "pageable"});
/// The host's own memory, which the subject knows nothing of.
inline constexpr std::uint32_t pageableMemory = 3;

/// What a buffer is made over. `backings` has their words.
enum class Backing : std::uint8_t { Memory, Constant, Nothing };
inline constexpr auto backings = std::to_array<std::string_view>({"memory", "constant", "nothing"});

/// A buffer has this many cells. A cell is as large as the start of a sub-buffer must be aligned,
/// and all its words have one value.
inline constexpr std::uint8_t bufferCells = 4;
inline constexpr std::size_t cellWords = 16;

/// Some cells of a buffer, counted from 0. In a step, none stands for all.
struct Cells {
  std::uint8_t first = 0, count = 0;

  std::size_t end() const { return std::size_t{first} + count; }
  bool has(std::size_t cell) const { return first <= cell && cell < end(); }
  bool covers(Cells other) const { return first <= other.first && other.end() <= end(); }
  bool overlaps(Cells other) const { return first < other.end() && other.first < end(); }
};

inline constexpr std::uint32_t noLimit = UINT32_MAX;

struct Step {
  Verb verb{};
  /// The object that the step makes.
  std::string made;
  /// The objects that it uses.
  Names uses;
  std::string symbol;
  std::string library;
  std::vector<std::uint8_t> devices;
  std::uint32_t number = 0;
  /// The one keyword of its row that has no operand, such as `failing` or `if-idle`.
  bool flag = false;
  Backing backing{};
  Cells cells;
  /// Shared between copies, because most steps have none and none changes.
  std::shared_ptr<const ImageSpec> image;

  bool is(StepInfo::Trait trait) const { return info(verb).is(trait); }
  bool needsGraph() const { return is(StepInfo::OfGraph) || (verb == Verb::Exit && !uses.empty()); }
  bool acts() const { return info(verb).acts(); }
};

} // namespace tenure::model
