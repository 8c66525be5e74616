#pragma once

#include "actor.h"
#include "tenure/mock_code.h"

namespace tenure::checker {

/// What a place in a kernel has learnt, so that its next access needs no search.
struct SiteNotes {
  /// They hold only while this is the checker's.
  std::uint64_t generation;
  /// The region of its latest access, and the pointer that this was derived from.
  Address begin, size, base;
  const Region *region;
  ShadowPage *pages;
  std::uint32_t use;
  Scope scope;
  /// The rule of its first access outside all regions, which those after it share.
  std::optional<model::Rule> strayed;
};
static_assert(sizeof(SiteNotes) <= sizeof(on_device::AccessSite::notes));

inline SiteNotes &notesOf(on_device::AccessSite &site) {
  return *reinterpret_cast<SiteNotes *>(site.notes);
}

} // namespace tenure::checker
