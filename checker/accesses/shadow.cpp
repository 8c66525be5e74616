#include "shadow.h"

#include <algorithm>

namespace tenure::checker {
namespace {

/// Gives `visit` each word of a set of bits that has some of the `count` from `first` on, and a
/// mask of those.
template <class Visit> void forEachMask(std::size_t first, std::size_t count, const Visit &visit) {
  for (const std::size_t end = first + count; first < end;) {
    const std::size_t part = std::min(64 - (first % 64), end - first);
    visit(first / 64, (UINT64_MAX >> (64 - part)) << (first % 64));
    first += part;
  }
}

} // namespace

Stamp *ShadowPage::addLayer(std::size_t layer) {
  layers[layer] = std::make_unique<Stamp[]>(cells()); // NOLINT(modernize-avoid-c-arrays)
  return layers[layer].get();
}

void ShadowPage::split(unsigned finer, std::uint32_t floor) {
  const std::size_t before = cells();
  for (const auto &layer : layers)
    if (layer && layer[0].use >= floor && layer[0].phase >= Stamp::ofStream)
      finer = std::min(finer, layer[0].phase - Stamp::ofStream);
  const unsigned factor = shift - finer;
  shift = static_cast<std::uint8_t>(finer);
  auto old = std::move(layers);
  for (std::size_t layer = 0, next = 1; layer < mostLayers; ++layer) {
    if (!old[layer] || std::none_of(&old[layer][0], &old[layer][before],
                                    [&](Stamp each) { return each.use >= floor; }))
      continue;
    Stamp *stamps = addLayer(layer == 0 ? 0 : next++);
    for (std::size_t cell = 0; cell < cells(); ++cell) {
      const Stamp stamp = old[layer][cell >> factor];
      stamps[cell] = stamp.phase < Stamp::ofStream
                         ? stamp
                         : Stamp{stamp.use,
                                 stamp.item + static_cast<std::uint32_t>(
                                                  cell << finer >> (stamp.phase - Stamp::ofStream)),
                                 0};
    }
  }
}

std::size_t ShadowPage::countUnwritten(std::size_t offset, std::size_t count) const {
  if (unwritten == 0 || unwritten == size)
    return unwritten == 0 ? 0 : count;
  forEachMask(offset, count, [&](std::size_t word, std::uint64_t mask) {
    count -= static_cast<std::size_t>(std::popcount((*written)[word] & mask));
  });
  return count;
}

void ShadowPage::setWritten(std::size_t offset, std::size_t count, bool isWritten) {
  const std::size_t before = countUnwritten(offset, count), after = isWritten ? 0 : count;
  if (before == after)
    return;
  if (count != size) {
    if (!written)
      written = std::make_unique<decltype(written)::element_type>();
    if (unwritten == 0 || unwritten == size)
      written->fill(unwritten == 0 ? UINT64_MAX : 0);
    forEachMask(offset, count, [&](std::size_t word, std::uint64_t mask) {
      (*written)[word] = isWritten ? (*written)[word] | mask : (*written)[word] & ~mask;
    });
  }
  unwritten = static_cast<std::uint16_t>(unwritten - before + after);
}

Shadow::Shadow(std::size_t size, bool isWritten)
    : pages((size + ShadowPage::bytes - 1) / ShadowPage::bytes) {
  forEachPage(0, size, [&](ShadowPage &page, std::size_t, std::size_t part) {
    page.size = static_cast<std::uint16_t>(part);
    page.unwritten = isWritten ? 0 : page.size;
  });
}

void Shadow::reset() {
  for (ShadowPage &page : pages) {
    page.unwritten = page.size;
    for (const auto &layer : page.layers)
      if (layer)
        std::fill_n(layer.get(), page.cells(), Stamp{});
  }
}

std::size_t Shadow::countUnwritten(std::size_t offset, std::size_t count) {
  std::size_t sum = 0;
  forEachPage(offset, count, [&](const ShadowPage &page, std::size_t first, std::size_t part) {
    sum += page.countUnwritten(first, part);
  });
  return sum;
}

void Shadow::copyWritten(std::size_t offset, Shadow &from, std::size_t fromOffset,
                         std::size_t count) {
  const std::size_t missing = from.countUnwritten(fromOffset, count);
  if (missing == 0 || missing == count)
    return forEachPage(offset, count, [&](ShadowPage &page, std::size_t first, std::size_t part) {
      page.setWritten(first, part, missing == 0);
    });
  copyWritten(offset, from, fromOffset, count / 2);
  copyWritten(offset + (count / 2), from, fromOffset + (count / 2), count - (count / 2));
}

} // namespace tenure::checker
