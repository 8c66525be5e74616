#pragma once

#include "tenure/offload.h"

namespace tenure {

/// `pack`, into any kind of vector.
template <class Bytes> Bytes packAs(std::span<const Argument> arguments) {
  const auto place = [](std::size_t end, const Argument &argument) {
    return (end + argument.alignment - 1) & -argument.alignment;
  };
  std::size_t size = 0;
  Argument widest{nullptr, 0, 1};
  for (const Argument &argument : arguments) {
    size = place(size, argument) + argument.size;
    widest.alignment = std::max(widest.alignment, argument.alignment);
  }
  Bytes bytes(place(size, widest));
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
