// A step as a person writes it: with names. docs/scenarios.md says what each means.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace tenure::model {

enum class Verb : std::uint8_t {
  // Declarations and settings.
  Cache,
  Capacity,
  Library,
  Image,
  Support,
  // What the subject does.
  Load,
  Unload,
  Context,
  Queue,
  Launch,
  Wait,
  Drop,
  Id,
  Run,
  Bundle,
  Compile,
  Build,
  Link,
  Kernel,
  Adopt,
  Write,
  Read,
  Allocate,
  Free,
  Fill,
  Copy,
  Fetch,
  Call,
  Event,
  Poll,
  Await,
  Exit,
  Fork,
  // What the harness does.
  Recover,
  ExpectRan,
  ExpectError,
  ExpectPrograms,
  ExpectValue,
};

constexpr bool isDeclaration(Verb verb) { return verb <= Verb::Support; }
/// Whether every runtime has the step.
constexpr bool isBasic(Verb verb) {
  return (verb >= Verb::Library && verb <= Verb::Drop && verb != Verb::Support) ||
         verb >= Verb::Recover;
}
constexpr bool isExpectation(Verb verb) { return verb >= Verb::ExpectRan; }

/// Whether the step gives up the scenario's handle to the object that it names.
constexpr bool letsGo(Verb verb) { return verb == Verb::Drop || verb == Verb::Free; }
constexpr bool endsWithWait(Verb verb) {
  return verb == Verb::Wait || verb == Verb::Write || verb == Verb::Read || verb == Verb::Fetch;
}

using Names = std::vector<std::string>;

/// What a declaration says of an image. The tables below give each field its word.
struct ImageSpec {
  Names kernels, exports, imports, globals;
  /// One image is made for each.
  Names targets;
  /// The support images that the library brings.
  Names brings;
  /// The kernels that have each of the `ProbeTraits`.
  Names asserts, local, eliminates, miscounts;
  bool unbuildable = false;
  /// The image has no code, so its library's registration is refused.
  bool empty = false;
  /// The library registers in LLVM 22's form.
  bool descriptor = false;

  friend bool operator==(const ImageSpec &, const ImageSpec &) = default;
};

struct ImageList {
  std::string_view keyword;
  Names ImageSpec::*names;
};
struct ImageFlag {
  std::string_view keyword;
  bool ImageSpec::*flag;
};

inline constexpr auto imageLists = std::to_array<ImageList>({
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

inline constexpr auto imageFlags = std::to_array<ImageFlag>({
    {"unbuildable", &ImageSpec::unbuildable},
    {"empty", &ImageSpec::empty},
    {"descriptor", &ImageSpec::descriptor},
});

/// What the number of an `allocate` stands for.
inline constexpr auto memoryKinds = std::to_array<std::string_view>({"device", "host", "shared"});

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
  /// `failing`, `borrowed` or `if-idle`.
  bool flag = false;
  /// Shared between copies, because most steps have none and none changes.
  std::shared_ptr<const ImageSpec> image;
};

} // namespace tenure::model
