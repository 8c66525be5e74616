#include "tenure/offload.h"

#include "base/packing.h"

namespace tenure {

std::string_view name(HandleKind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"device", "context", "program", "symbol", "queue", "event", "memory"});
  return names[static_cast<std::size_t>(kind)];
}

std::vector<std::byte> pack(std::span<const Argument> arguments) {
  return packAs<std::vector<std::byte>>(arguments);
}

} // namespace tenure
