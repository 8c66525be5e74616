// What a step asks of buffers, as far as the script alone says.
#pragma once

#include "tenure/models/script.h"

namespace tenure::model {

/// One accessor. Its cells count from the start of the buffer, even if it was made for a slice.
struct BufferUse {
  /// The `buffer` step.
  Index buffer;
  /// Those of the buffer or slice, by which commands are ordered; and those that it reaches.
  Cells whole, cells;
  bool writes;

  bool conflictsWith(const BufferUse &other) const {
    return buffer == other.buffer && whole.overlaps(other.whole) && (writes || other.writes);
  }
};

/// The buffer that `object` is, or is a slice or a host accessor of.
Index bufferOf(const Script &script, Index object);
/// A `move` has two, its source first. Most steps have none.
std::vector<BufferUse> bufferUsesOf(const Script &script, Index step);
/// Why the step must be refused in any state, or nothing.
std::string_view whyInvalid(const Script &script, Index step);

/// Whether the last copy of the buffer that this step makes waits for its commands.
inline bool waitsAtItsEnd(const Step &buffer) {
  return buffer.backing != Backing::Nothing || buffer.flag;
}
/// The value that a cell starts with.
inline std::uint32_t initialValue(const Step &buffer, std::size_t cell) {
  return buffer.number + static_cast<std::uint32_t>(cell) + 1;
}

} // namespace tenure::model
