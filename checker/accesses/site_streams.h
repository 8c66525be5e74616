// The streams of a kernel that runs rows (`AccessSite::Stream`). Nothing orders its work-items, so
// its races do not depend on when an access is looked at.
#pragma once

#include "site_notes.h"

namespace tenure::checker {

class SiteStreams {
public:
  explicit SiteStreams(Actor &actor) : actor_(actor) {}
  SiteStreams(const SiteStreams &) = delete;
  SiteStreams &operator=(const SiteStreams &) = delete;
  ~SiteStreams() { closeAll(); }

  /// Begins a stream with a valid access, which the site's notes are about. Returns false if it
  /// cannot.
  bool open(on_device::AccessSite &site, Address address, Address base, std::size_t size);
  /// Checks and records the accesses of the site's stream, and ends it.
  void close(on_device::AccessSite &site);
  /// Returns whether any was open.
  bool closeAll();

private:
  struct Open {
    on_device::AccessSite *site;
    Address first;
    unsigned shift;
  };

  Actor &actor_;
  std::vector<Open> open_;
};

} // namespace tenure::checker
