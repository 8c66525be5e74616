// A step as a person writes it: with names. docs/scenarios.md says what each means.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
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
  Exit,
  // What the harness does.
  Recover,
  ExpectRan,
  ExpectError,
  ExpectPrograms,
  ExpectValue,
};

constexpr bool isDeclaration(Verb verb) { return verb <= Verb::Support; }
constexpr bool isExpectation(Verb verb) { return verb >= Verb::ExpectRan; }

using Names = std::vector<std::string>;

/// What a declaration says of an image. Each field is a word of the text format.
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
  /// `failing` or `borrowed`.
  bool flag = false;
  /// Shared between copies, because most steps have none and none changes.
  std::shared_ptr<const ImageSpec> image;
};

} // namespace tenure::model
