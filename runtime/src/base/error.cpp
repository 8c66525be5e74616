#include "tenure/error.h"

#include "base/text.h"

#include <array>

namespace tenure {

std::string_view name(Errc code) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"success", "unknown", "invalid-argument", "invalid-binary", "invalid-device",
       "invalid-handle", "invalid-size", "not-found", "out-of-resources", "compile-failure",
       "assemble-failure", "link-failure", "tool-not-found", "unsupported", "uninitialized",
       "device-lost", "assert-failed", "unavailable"});
  static_assert(names.size() == static_cast<std::size_t>(Errc::Unavailable) + 1);
  return names[static_cast<std::size_t>(code)];
}

void check(Status status, std::string_view action) {
  if (!status.ok())
    fail(status.code, "cannot ", action, ": ", status.details, " (", name(status.code), ")");
}

} // namespace tenure
