// For each part of some memory: whether it has been written, and the accesses that a later one
// could race with.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <vector>

namespace tenure::checker {

/// One access.
struct Stamp {
  /// The number of its `Use`, or 0 for none.
  std::uint32_t use;
  /// The work-item's number in its launch, and how many barriers and releases it has passed.
  std::uint32_t item, phase;

  /// With this bit in `phase`, it is the stamp of a whole page, each of whose elements had the next
  /// work-item. The other bits are the logarithm of an element's size.
  static constexpr std::uint32_t ofStream = 1U << 31;
};

/// A page has one stamp of each layer for each *cell*. Cells start as large as the page, and are
/// split when an access covers only part of one.
struct ShadowPage {
  static constexpr unsigned pageShift = 12;
  static constexpr std::size_t bytes = std::size_t{1} << pageShift;
  /// The latest plain write; and for the other accesses, which need not be ordered among
  /// themselves, four more.
  static constexpr std::size_t mostLayers = 5;

  std::size_t cells() const { return ((size - std::size_t{1}) >> shift) + 1; }
  /// Makes the cells at most `1 << finer` bytes. Layers with no use from `floor` on are dropped.
  void split(unsigned finer, std::uint32_t floor);
  Stamp *addLayer(std::size_t layer);

  /// How many of the `count` bytes from `offset` on are not written.
  std::size_t countUnwritten(std::size_t offset, std::size_t count) const;
  void setWritten(std::size_t offset, std::size_t count, bool isWritten = true);

  /// Null where there is no stamp. Of those after the first, the null ones come last.
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): a vector would make a page twice as large.
  std::array<std::unique_ptr<Stamp[]>, mostLayers> layers;
  /// A bit for each byte. Null until the page has both kinds.
  std::unique_ptr<std::array<std::uint64_t, bytes / 64>> written;
  std::uint16_t size = bytes, unwritten = 0;
  std::uint8_t shift = pageShift;
};

class Shadow {
public:
  Shadow(std::size_t size, bool isWritten);

  /// Forgets all accesses and all that was written.
  void reset();

  /// Gives `visit` each page of the `count` bytes from `offset` on, with its part of them.
  template <class Visit>
  void forEachPage(std::size_t offset, std::size_t count, const Visit &visit) {
    for (const std::size_t end = offset + count; offset < end;) {
      const std::size_t first = offset % ShadowPage::bytes,
                        part = std::min(ShadowPage::bytes - first, end - offset);
      visit(pages[offset / ShadowPage::bytes], first, part);
      offset += part;
    }
  }

  std::size_t countUnwritten(std::size_t offset, std::size_t count);
  /// Makes `count` bytes as written or not as those of `from`.
  void copyWritten(std::size_t offset, Shadow &from, std::size_t fromOffset, std::size_t count);

  std::vector<ShadowPage> pages;
};

} // namespace tenure::checker
