#include "tenure/offload.h"

#include <algorithm>

namespace tenure {

std::string_view name(HandleKind kind) {
  static constexpr auto names = std::to_array<std::string_view>(
      {"device", "context", "program", "symbol", "queue", "event", "memory"});
  return names[static_cast<std::size_t>(kind)];
}

std::vector<std::byte> pack(std::span<const Argument> arguments) {
  const auto place = [](std::size_t end, const Argument &argument) {
    return (end + argument.alignment - 1) / argument.alignment * argument.alignment;
  };
  std::size_t size = 0;
  Argument widest{nullptr, 0, 1};
  for (const Argument &argument : arguments) {
    size = place(size, argument) + argument.size;
    widest.alignment = std::max(widest.alignment, argument.alignment);
  }
  std::vector<std::byte> bytes(place(size, widest));
  std::size_t offset = 0;
  for (const Argument &argument : arguments) {
    offset = place(offset, argument);
    std::copy_n(static_cast<const std::byte *>(argument.data), argument.size,
                bytes.data() + offset);
    offset += argument.size;
  }
  return bytes;
}

} // namespace tenure
