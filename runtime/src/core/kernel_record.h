#pragma once

#include "tenure/snapshot.h"

#include <boost/intrusive/set.hpp>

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
  /// It is stored in its image, and is in a record only while that is registered.
  struct Definition
      : boost::intrusive::set_base_hook<boost::intrusive::link_mode<boost::intrusive::normal_link>,
                                        boost::intrusive::optimize_size<true>> {
    explicit Definition(Image &image) : image(&image) {}
    /// Into the image's kernels, which hold the metadata.
    std::size_t index() const;

    Image *image;
  };
  struct ByImage {
    using type = ImageId;
    ImageId operator()(const Definition &definition) const;
  };
  using Definitions = boost::intrusive::set<Definition, boost::intrusive::key_of_value<ByImage>,
                                            boost::intrusive::constant_time_size<false>>;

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
  Definitions definitions;

private:
  mutable std::mutex mutex_;
  /// Null until the first launch, which most kernels of a large library never have.
  std::unique_ptr<Entries> entries_;
};

} // namespace tenure::core
