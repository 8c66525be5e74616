#include "sycl/byte_range.h"

#include "base/text.h"

#include <algorithm>

namespace sycl::detail {
namespace {

size_t byteAt(const Region &region, size_t plane, size_t row, size_t column) {
  return ((((plane * region.whole[1]) + row) * region.whole[2]) + column) * region.element;
}

} // namespace

size_t bytesIn(const Region &region) {
  if (std::ranges::count(region.part, 0U) != 0)
    return 0;
  size_t bytes = region.element;
  for (const size_t count : region.part)
    if (__builtin_mul_overflow(bytes, count, &bytes))
      raise(errc::invalid, "the range has more bytes than a size_t can count");
  return bytes;
}

ByteRange spanOf(const Region &region, size_t base) {
  const auto &[element, whole, part, offset] = region;
  for (size_t d = 0; d < 3; ++d)
    if (part[d] > whole[d] || offset[d] > whole[d] - part[d])
      raise(errc::invalid, tenure::concat("a range of ", part[d], " at an offset of ", offset[d],
                                          " does not fit in the buffer's ", whole[d]));
  const size_t begin = base + byteAt(region, offset[0], offset[1], offset[2]);
  if (bytesIn(region) == 0)
    return {begin, begin};
  return {begin, begin + byteAt(region, part[0] - 1, part[1] - 1, part[2])};
}

std::vector<ByteRange> runsOf(const Region &region) {
  const size_t bytes = bytesIn(region);
  if (bytes == spanOf(region, 0).size())
    return {{0, bytes}};
  std::vector<ByteRange> runs;
  for (size_t plane = 0; plane < region.part[0]; ++plane)
    for (size_t row = 0; row < region.part[1]; ++row) {
      const size_t begin = byteAt(region, plane, row, 0);
      if (runs.empty() || runs.back().end != begin)
        runs.push_back({begin, begin});
      runs.back().end += region.part[2] * region.element;
    }
  return runs;
}

} // namespace sycl::detail
