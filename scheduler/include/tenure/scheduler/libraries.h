// The loaded libraries, the program itself among them, as instrumented code sees them.
#pragma once

#include <cstdint>
#include <link.h>
#include <span>
#include <string_view>
#include <vector>

namespace tenure::scheduler {

enum class CodeKind : std::uint8_t {
  /// It was compiled with `-fsanitize=thread`, and `adoptInstrumented` has seen it.
  Instrumented,
  /// The C and C++ libraries, liboffload and tenure, whose synchronisation is known.
  System,
  /// Any other library. It may synchronise unseen.
  Prebuilt,
  /// The address is in no library.
  None,
};

CodeKind codeAt(std::uintptr_t address);

/// A function that instrumented code is to call in place of another library's.
struct Replacement {
  std::string_view name;
  const void *function;
};

/// Finds the instrumented libraries that are new, and changes their tables of imports: a call into
/// other code then sets `caller`, or goes to its replacement. Returns those libraries.
std::vector<const link_map *> adoptInstrumented(std::span<const Replacement> replacements);

} // namespace tenure::scheduler
