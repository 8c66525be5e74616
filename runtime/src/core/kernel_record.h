#pragma once

#include "tenure/snapshot.h"

#include <llvm/ADT/SmallVector.h>

#include <map>
#include <mutex>

namespace tenure::core {

struct Image;
struct BuiltKernel;

/// One device of one context.
struct Place {
  ContextId context;
  std::size_t device;

  friend auto operator<=>(const Place &, const Place &) = default;
};

/// Everything known about one kernel name: its definitions, and its own cache of built kernels.
class KernelRecord {
public:
  struct Definition {
    Image *image;                          ///< Registered: a definition leaves with its image.
    std::size_t index;                     ///< Into the image's kernels, which hold the metadata.
    std::unique_ptr<std::string> callSite; ///< Few have one, so it is kept apart.
  };

  using Entries = std::map<std::pair<Place, LibraryId>, std::shared_ptr<const BuiltKernel>>;

  KernelRecord(std::string name, std::size_t number) : name(std::move(name)), number(number) {}

  /// Looks in this record's own cache, without the runtime's lock. Null on a miss.
  std::shared_ptr<const BuiltKernel> cached(Place place, LibraryId library) const;

  // Callers also hold the runtime's lock, so that lock alone is enough to read `entries`.
  Entries::iterator cache(Place place, LibraryId library,
                          std::shared_ptr<const BuiltKernel> kernel);
  /// The caller still holds the entry's program, so that is not destroyed here.
  void forget(Entries::iterator entry) noexcept;
  const Entries &entries() const;

  const std::string name;
  /// Selects the kernel's slot in a queue's `InFlightKernels`. It need not be unique.
  const std::size_t number;
  /// Oldest first; empty if no registered image has the name. Guarded by the runtime's lock.
  llvm::SmallVector<Definition, 1> definitions;

private:
  mutable std::mutex mutex_;
  /// Null until the first launch, which most kernels of a large library never have.
  std::unique_ptr<Entries> entries_;
};

} // namespace tenure::core
