#include "site_streams.h"

#include <algorithm>

namespace tenure::checker {

using on_device::AccessSite;

bool SiteStreams::open(AccessSite &site, Address address, Address base, std::size_t size) {
  // A stream that nothing continues must cost little.
  constexpr std::size_t mostPages = 16, largestElement = 64;
  const SiteNotes &notes = notesOf(site);
  const std::size_t offset = address - notes.begin;
  // Local memory's shadow does not outlast its group.
  if (!notes.region->owner || !std::has_single_bit(size) || size > largestElement ||
      offset % size != 0)
    return false;
  std::size_t page = offset / ShadowPage::bytes;
  for (const std::size_t last = std::min(page + mostPages, notes.region->shadow->pages.size());
       page < last && (site.kind == AccessSite::Kind::Write || notes.pages[page].unwritten == 0);)
    ++page;
  const std::size_t end = std::min(page * ShadowPage::bytes, notes.size / size * size);
  if (end <= offset)
    return false;
  site.stream = {address + size, notes.begin + end, base, address - (size * actor_.order.item)};
  open_.push_back({&site, address, static_cast<unsigned>(std::countr_zero(size))});
  return true;
}

void SiteStreams::close(AccessSite &site) {
  const auto found = std::ranges::find(open_, &site, &Open::site);
  const SiteNotes &notes = notesOf(site);
  const std::uint32_t running = std::exchange(
      actor_.order.item,
      static_cast<std::uint32_t>((found->first - site.stream.origin) >> found->shift));
  actor_.accessStream(*notes.region, found->first - notes.begin, site.stream.next - found->first,
                      found->shift, notes.use);
  actor_.order.item = running;
  site.stream.end = 0;
  open_.erase(found);
}

bool SiteStreams::closeAll() {
  const bool any = !open_.empty();
  while (!open_.empty())
    close(*open_.front().site);
  return any;
}

} // namespace tenure::checker
