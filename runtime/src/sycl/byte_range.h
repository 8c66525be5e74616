// Parts of a buffer's storage, in bytes.
#pragma once

#include "sycl/tenure/buffer_state.h"

#include <vector>

namespace sycl::detail {

struct ByteRange {
  size_t size() const { return end - begin; }
  bool covers(const ByteRange &other) const { return begin <= other.begin && other.end <= end; }
  /// An empty buffer still orders the commands that use it.
  bool overlaps(const ByteRange &other) const {
    return (begin < other.end && other.begin < end) || *this == other;
  }
  friend bool operator==(const ByteRange &, const ByteRange &) = default;

  size_t begin = 0, end = 0;
};

/// The bytes of the part's elements. Throws if a `size_t` cannot hold the number.
size_t bytesIn(const Region &region);
/// From the part's first byte to its last, where the whole starts at `base`. Throws unless the part
/// is inside the whole.
ByteRange spanOf(const Region &region, size_t base);
/// The runs of bytes that make up the part, in order and counted from its first byte.
std::vector<ByteRange> runsOf(const Region &region);

} // namespace sycl::detail
