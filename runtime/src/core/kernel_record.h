#pragma once

#include "tenure/snapshot.h"

#include <map>
#include <mutex>

namespace tenure::core {

struct Image;
struct BuiltKernel;

/// Where code runs.
struct Place {
  ContextId context;
  std::size_t device;

  friend auto operator<=>(const Place &, const Place &) = default;
};

/// Everything known about one kernel name: its definitions, and its own cache of built kernels.
class KernelRecord {
public:
  struct Definition {
    Image *image;      ///< Registered: a definition leaves with its image.
    std::size_t index; ///< Into the image's kernels, which hold the metadata.
    std::string callSite;
  };

  explicit KernelRecord(std::string name) : name(std::move(name)) {}

  /// The whole of a warm lookup. Null on a miss.
  std::shared_ptr<const BuiltKernel> cached(Place place, LibraryId library) const;

  // The cache changes only under the runtime's lock as well, so a snapshot needs that one alone.
  void cache(Place place, LibraryId library, std::shared_ptr<const BuiltKernel> kernel);
  /// Drops the entries for `program`, which the caller still holds, so none is destroyed here.
  void forget(Place place, ProgramId program) noexcept;
  const auto &entries() const { return entries_; }

  const std::string name;
  /// Oldest first; empty if no registered image has the name. Guarded by the runtime's lock.
  std::vector<Definition> definitions;

private:
  mutable std::mutex mutex_;
  std::map<std::pair<Place, LibraryId>, std::shared_ptr<const BuiltKernel>> entries_;
};

} // namespace tenure::core
